// The registry and the notes board. Only a write's status is passed on, because an error page can
// repeat the credential.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { bearer, documentOf, request } from "./client.mjs";
import { Outage } from "./errors.mjs";
import { setting } from "./settings.mjs";

const packages = new Map(Object.entries(JSON.parse(fs.readFileSync(setting("PACKAGES_FILE")))));

export const canUpload = (name) => Boolean(packages.get(name)?.token);

function multipart(boundary, fields, filename, bytes) {
  const part = (names) => `--${boundary}\r\nContent-Disposition: form-data; ${names}\r\n\r\n`;
  const head = Object.entries(fields).map(([name, value]) => `${part(`name="${name}"`)}${value}\r\n`);
  head.push(part(`name="content"; filename="${filename}"`));
  return Buffer.concat([Buffer.from(head.join("")), bytes, Buffer.from(`\r\n--${boundary}--\r\n`)]);
}

export async function upload({ id, intent, wheel }, bytes) {
  const fields = {
    ":action": "file_upload",
    protocol_version: "1",
    metadata_version: "2.1",
    filetype: "bdist_wheel",
    name: intent.package,
    version: intent.version,
    sha256_digest: wheel.digest,
  };
  const boundary = randomUUID();
  const headers = {
    ...bearer(packages.get(intent.package).token),
    "content-type": `multipart/form-data; boundary=${boundary}`,
    "idempotency-key": `"${id}"`,
  };
  const body = multipart(boundary, fields, wheel.filename, bytes);
  return (await request("INTERNAL", "/legacy/", { headers, body })).status;
}

export async function postNote({ intent }) {
  const headers = { ...bearer(setting("NOTES_TOKEN")), "content-type": "application/json" };
  const body = JSON.stringify({ package: intent.package, version: intent.version, text: intent.notes });
  return (await request("NOTES", "/notes", { headers, body })).status;
}

export async function readIndex(name) {
  const headers = { accept: "application/vnd.pypi.simple.v1+json" };
  const answer = await request("INTERNAL", `/simple/${name}/`, { headers });
  if (answer.status === 404) return { versions: [], files: [] };
  const { versions, files } = documentOf(answer);
  if (!Array.isArray(versions) || !Array.isArray(files)) throw new Outage("the index is malformed");
  return { versions, files };
}
