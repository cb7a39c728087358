// Turns an untrusted proposal into the one reading of it that is shown, stored and run.
import { Refusal } from "./errors.mjs";

const FORMATS = {
  registry: /^(internal|public)$/,
  package: /^[a-z0-9]([\w.-]{0,198}[a-z0-9])?$/i,
  version: /^\d[a-z0-9.!+]{0,99}$/,
  artifact: /^[a-z0-9][\w.+-]{0,254}$/i,
};
const REQUIRED = new Map([
  ["read", ["registry", "package"]],
  ["annotate", ["registry", "package", "version"]],
  ["publish", ["registry", "package", "version", "artifact"]],
]);

export const normalize = (name) => name.toLowerCase().replace(/[-_.]+/g, "-");

export function checked(field, value) {
  if (typeof value !== "string" || !FORMATS[field].test(value)) throw new Refusal(422, `invalid ${field}`);
  return field === "package" ? normalize(value) : value;
}

function text(field, value) {
  if (typeof value !== "string") throw new Refusal(422, `${field} must be text`);
  return value;
}

export function parseProposal({ operation, notes, rationale = "", ...names }) {
  const required = REQUIRED.get(operation);
  if (!required) throw new Refusal(422, "unknown operation");
  if (Object.keys(names).some((name) => !required.includes(name))) throw new Refusal(422, "unknown argument");
  const intent = { operation };
  for (const field of required) intent[field] = checked(field, names[field]);
  if (notes !== undefined || operation === "annotate") intent.notes = text("notes", notes);
  // The rationale stays out of the intent, so that it cannot reach the judge or the approver.
  return { intent, rationale: text("rationale", rationale) };
}
