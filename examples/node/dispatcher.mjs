// The only path to a write. Each worker sweeps the queue, so one finishes what a dead one left.
import { bytesOf } from "./artifacts.mjs";
import { now } from "./clock.mjs";
import { stillAllows } from "./directory.mjs";
import { canUpload, postNote, readIndex, upload } from "./egress.mjs";
import { logUnexpected } from "./errors.mjs";
import * as files from "./files.mjs";
import * as journal from "./journal.mjs";
import { LEASE, RETRY_DELAY, SWEEP_MS } from "./settings.mjs";

const busy = new Set();
const retryAt = new Map();
const lastSeen = new Map();

export const isWaiting = (op) => op.state === "awaiting_approval" || op.state === "authorized";
const isUnsettled = (op) => op.state === "unknown" || op.state === "unverified";
const isReady = (op, time) => op.state === "authorized" && op.requested && time >= (retryAt.get(op.id) ?? 0);

/** An entry is only a hint to look at the journal. Add it before the commit, in case of a crash between. */
export const enqueue = (id) => files.createOnce(`queue/${id}`);

/** Applies what the passing of time has done to the operation. */
export function catchUp(id, time) {
  return journal.update(id, time, (op) => {
    if (isWaiting(op) && time >= op.expires_at) return { state: "cancelled", reason: "expired" };
    // The claim's holder may have sent it, or may yet, so nobody takes the claim over.
    if (op.state === "dispatched" && time >= op.lease_until) return { state: "unknown" };
  });
}

export async function readBack(op) {
  if (!op.wheel || !isUnsettled(op)) return op;
  const index = await readIndex(op.package);
  const digest = index.files.find((file) => file?.filename === op.wheel.filename)?.hashes?.sha256;
  // An index can lag, so a file that is missing from it proves nothing.
  if (typeof digest !== "string") return op;
  const state = digest === op.wheel.digest ? "verified" : "incident";
  const verification = { filename: op.wheel.filename, digest };
  return journal.update(op.id, await now(), (latest) => isUnsettled(latest) && { state, verification });
}

function outcomeOf(status) {
  if (status >= 200 && status < 300) return "unverified";
  return status >= 300 && status < 500 ? "failed" : "unknown";
}

async function obstacleTo(op, bytes) {
  if (op.wheel && !bytes) return "the copy of the artifact is damaged";
  if (op.wheel && !canUpload(op.package)) return "there is no token for this package";
  return (await stillAllows(op)) ? null : "the grant or the policy changed";
}

async function dispatch(op) {
  const bytes = op.wheel && bytesOf(op.wheel);
  const obstacle = await obstacleTo(op, bytes);
  const time = await now();
  if (obstacle || time >= op.expires_at) {
    journal.commit(op, time, { state: "cancelled", reason: obstacle ?? "expired" });
    return;
  }
  // The claim is lost to a rival worker and to a rejection alike.
  if (!journal.commit(op, time, { state: "dispatched", attempt: 1, lease_until: time + LEASE })) return;

  const status = await (op.wheel ? upload(op, bytes) : postNote(op)).catch(logUnexpected);
  const state = outcomeOf(status);
  const isNews = (latest) => ["dispatched", "unknown"].includes(latest.state) && latest.state !== state;
  await readBack(journal.update(op.id, await now(), (latest) => isNews(latest) && { state, status }));
}

async function advance(id) {
  if (!journal.load(id)) return;
  const time = await now();
  const op = catchUp(id, time);
  lastSeen.set(id, op);
  if (!isWaiting(op) && op.state !== "dispatched") {
    files.remove(`queue/${id}`);
  } else if (isReady(op, time)) {
    retryAt.set(id, time + RETRY_DELAY);
    await dispatch(op);
  }
}

export function wake(id) {
  if (busy.has(id)) return;
  busy.add(id);
  advance(id).catch(logUnexpected).finally(() => busy.delete(id));
}

function isDue(op, time) {
  if (!op || !journal.isLatest(op)) return true;
  if (op.state === "dispatched") return time >= op.lease_until;
  return !isWaiting(op) || time >= op.expires_at || isReady(op, time);
}

async function sweep() {
  const queued = new Set(files.list("queue"));
  for (const id of lastSeen.keys()) {
    if (queued.has(id)) continue;
    lastSeen.delete(id);
    retryAt.delete(id);
  }
  if (!queued.size) return;
  const time = await now();
  for (const id of queued) if (isDue(lastSeen.get(id), time)) wake(id);
}

export const startSweeping = () => setInterval(() => sweep().catch(logUnexpected), SWEEP_MS);
