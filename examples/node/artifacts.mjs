// A reference is followed once, at the proposal. From then on the broker uses its own copy, named by
// its digest, so no later swap matters.
import { documentOf, isObject, request } from "./client.mjs";
import { Outage, Refusal } from "./errors.mjs";
import * as files from "./files.mjs";
import { normalize } from "./intent.mjs";
import { sha256 } from "./signing.mjs";

const WHEEL = /^([\w.]+)-([\w.!+]+)(-[\w.]+){3,4}\.whl$/;

async function fetchPart(path) {
  const answer = await request("ARTIFACTS", path);
  if (answer.status === 404) throw new Refusal(422, "no such artifact");
  if (answer.status !== 200) throw new Outage(`the artifact store answered ${answer.status}`);
  return answer;
}

function isWheelOf(intent, filename) {
  const parts = typeof filename === "string" && WHEEL.exec(filename);
  return Boolean(parts) && normalize(parts[1]) === intent.package && parts[2] === intent.version;
}

export async function capture(intent) {
  const listing = documentOf(await fetchPart(`/artifacts/${intent.artifact}`));
  if (!isWheelOf(intent, listing.filename)) throw new Refusal(422, "the artifact is of another release");
  if (!isObject(listing.checks)) throw new Refusal(422, "the artifact has no check results");
  const { body } = await fetchPart(`/artifacts/${intent.artifact}/content`);
  const digest = sha256(body);
  // Otherwise the approver would see check results that belong to other bytes.
  if (listing.sha256 !== digest) throw new Refusal(409, "the artifact does not match its listing");
  files.createOnce(`blobs/${digest}`, body);
  return { digest, filename: listing.filename, checks: listing.checks };
}

/** Null if the copy is lost or damaged. */
export function bytesOf({ digest }) {
  const bytes = files.exists(`blobs/${digest}`) ? files.read(`blobs/${digest}`) : null;
  return bytes && sha256(bytes) === digest ? bytes : null;
}
