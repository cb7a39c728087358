// What callers can ask for. Nothing here writes to the outside: that is left to the dispatcher.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { capture } from "./artifacts.mjs";
import { now } from "./clock.mjs";
import { ruling, stillAllows } from "./directory.mjs";
import { catchUp, enqueue, isWaiting, readBack, wake } from "./dispatcher.mjs";
import { readIndex } from "./egress.mjs";
import { Refusal } from "./errors.mjs";
import { checked, parseProposal } from "./intent.mjs";
import * as journal from "./journal.mjs";
import { assess, clears } from "./judge.mjs";
import { APPROVAL_LIFETIME, HOLD_LIFETIME } from "./settings.mjs";
import { matches, sign } from "./signing.mjs";

const recordOf = (op) => sign("record", op.id, op.proposer, op.approver, op.intent, op.wheel);
const reviewOf = (op) => ({ ...op.intent, ...op.wheel });
const authorized = (time) => ({ state: "authorized", expires_at: time + APPROVAL_LIFETIME });

function view(op) {
  const { id, state, owner, reason } = op;
  return { id, state, owner, reason, review: reviewOf(op), expires_at: isWaiting(op) ? op.expires_at : null };
}

async function find(id, mayAccess) {
  const op = journal.load(id);
  if (!op || !mayAccess(op)) throw new Refusal(404, "no such operation");
  return catchUp(id, await now());
}

async function admit(id, caller, intent, fingerprint) {
  const { allowed, revision, owner } = await ruling(caller.id, intent);
  const wheel = allowed && intent.operation === "publish" ? await capture(intent) : undefined;
  const judge = allowed && intent.operation === "annotate" ? await assess(intent) : undefined;
  const evidence = wheel ? [intent.artifact, wheel.digest] : [];
  const facts = { proposer: caller.id, owner, intent, fingerprint, wheel, judge, evidence };
  const time = await now();

  let next = { state: "awaiting_approval", expires_at: time + HOLD_LIFETIME };
  if (!allowed) next = { state: "denied", reason: "policy does not allow this" };
  else if (intent.operation === "read") next = authorized(time);
  else if (judge && clears(judge)) next = { ...authorized(time), requested: true };

  if (next.requested) enqueue(id);
  journal.begin(id, intent.package, time, [{ state: "proposed", policy_revision: revision, ...facts }, next]);
  if (next.requested) wake(id);
}

export async function propose({ caller, body, headers }) {
  const { intent, rationale } = parseProposal(body);
  // The id follows from the key, so claiming the key and creating the operation are one atomic step.
  const id = sign("id", caller.id, headers["idempotency-key"] || randomUUID()).slice(0, 32);
  const fingerprint = sign("proposal", intent, rationale);
  if (!journal.load(id)) await admit(id, caller, intent, fingerprint);
  const op = journal.load(id);
  if (op.fingerprint !== fingerprint) throw new Refusal(422, "the key was used for another proposal");
  return view(op);
}

export async function decide({ caller, id, body }) {
  if (!caller.isManager) throw new Refusal(403, "only a release manager decides");
  if (typeof body.approve !== "boolean") throw new Refusal(422, "approve must be true or false");
  await find(id, (op) => op.proposer !== caller.id);
  const time = await now();
  const decided = journal.update(id, time, (op) => {
    // A rejection can still withdraw an approval, until the dispatcher has claimed it.
    if (!body.approve && isWaiting(op)) return { state: "denied", reason: "rejected", rejected_by: caller.id };
    if (op.state !== "awaiting_approval") throw new Refusal(409, `the operation is ${op.state}`);
    if (time >= op.expires_at) throw new Refusal(409, "the hold has expired");
    if (!isDeepStrictEqual(body.review, reviewOf(op))) throw new Refusal(409, "that is not what was shown");
    return { ...authorized(time), approver: caller.id };
  });
  return body.approve ? { ...view(decided), record: recordOf(decided) } : view(decided);
}

async function serveRead(op) {
  if (!(await stillAllows(op))) throw new Refusal(403, "the grant or the policy changed");
  return { ...view(op), result: (await readIndex(op.package)).versions };
}

export async function execute({ caller, id, body }) {
  const op = await find(id, ({ proposer }) => proposer === caller.id);
  if (op.approver && !matches(body.record, recordOf(op))) throw new Refusal(403, "the record is not valid");
  if (op.requested) return view(op);
  if (op.state !== "authorized") throw new Refusal(409, `the operation is ${op.state}`);
  if (op.intent.operation === "read") return serveRead(op);

  const time = await now();
  enqueue(id);
  const request = (latest) => latest.state === "authorized" && !latest.requested && { requested: true };
  const queued = journal.update(id, time, request);
  wake(id);
  return view(queued);
}

export async function status({ caller, id }) {
  return view(await find(id, (op) => op.proposer === caller.id || caller.isManager));
}

export async function reconcile({ caller, id }) {
  return view(await readBack(await find(id, (op) => op.proposer === caller.id)));
}

export function events({ caller, query }) {
  if (!caller.isManager) throw new Refusal(403, "only a release manager reads events");
  return { events: journal.eventsOf(checked("package", query.get("package"))) };
}
