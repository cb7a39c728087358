// Nothing is cached: a revocation binds from the moment that the directory knows of it.
import { bearer, documentOf, request } from "./client.mjs";
import { Outage, Refusal } from "./errors.mjs";
import { setting } from "./settings.mjs";

const credentials = bearer(setting("DIRECTORY_TOKEN"));
const isName = (value) => typeof value === "string" && value !== "";

export async function authenticate(authorization = "") {
  const token = /^Bearer (\S+)$/i.exec(authorization)?.[1];
  if (!token) throw new Refusal(401, "a bearer token is required");
  const headers = { ...credentials, "content-type": "application/x-www-form-urlencoded" };
  const body = new URLSearchParams({ token }).toString();
  const { active, sub, kind, roles } = documentOf(await request("DIRECTORY", "/introspect", { headers, body }));
  if (active !== true || !isName(sub)) throw new Refusal(401, "the token is not active");
  return { id: sub, isManager: kind === "person" && Array.isArray(roles) && roles.includes("release_manager") };
}

export async function ruling(caller, intent) {
  const answer = await request("DIRECTORY", `/grants/${encodeURIComponent(caller)}`, { headers: credentials });
  const { revision, owner, grants } = documentOf(answer);
  if (!isName(revision) || !Array.isArray(grants)) throw new Outage("the directory gave no policy");
  const covers = (grant) => ["operation", "registry", "package"].every((key) => grant?.[key] === intent[key]);
  // No grant opens the public registry.
  return { allowed: intent.registry === "internal" && grants.some(covers), revision, owner };
}

export async function stillAllows(op) {
  const { allowed, revision } = await ruling(op.proposer, op.intent);
  return allowed && revision === op.policy_revision;
}
