import http from "node:http";
import https from "node:https";
import { Outage } from "./errors.mjs";
import { TIMEOUT_MS, setting } from "./settings.mjs";

const MAX_ANSWER = 64 * 2 ** 20;
const WRITTEN_TO = ["INTERNAL", "NOTES"];

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** One request, with no retry and no redirect. A body makes it a POST. */
export async function request(service, path, { headers, body } = {}) {
  const url = new URL(setting(`${service}_URL`) + path);
  const method = body === undefined ? "GET" : "POST";
  // A pooled connection can go stale, which would make a write's outcome unknown for no reason.
  const agent = WRITTEN_TO.includes(service) ? false : undefined;
  const options = { method, headers, agent, signal: AbortSignal.timeout(TIMEOUT_MS) };
  try {
    const response = await new Promise((resolve, reject) => {
      (url.protocol === "https:" ? https : http).request(url, options, resolve).on("error", reject).end(body);
    });
    return { status: response.statusCode, body: await readAll(response, MAX_ANSWER) };
  } catch {
    throw new Outage(`no answer from ${service}`);
  }
}

export async function readAll(stream, limit) {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    // The excess is drained, because a closed connection could not carry the refusal.
    if ((size += chunk.length) <= limit) chunks.push(chunk);
  }
  if (size > limit) throw new RangeError("too large");
  return Buffer.concat(chunks);
}

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Null for anything but one JSON object in UTF-8. */
export function parseObject(bytes) {
  try {
    const value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}

export function documentOf(answer) {
  const document = answer.status === 200 && parseObject(answer.body);
  if (!document) throw new Outage(`a service gave an unusable answer with status ${answer.status}`);
  return document;
}
