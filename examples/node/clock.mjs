import { documentOf, request } from "./client.mjs";
import { Outage } from "./errors.mjs";

export async function now() {
  const time = documentOf(await request("CLOCK", "/now")).now;
  if (!Number.isFinite(time)) throw new Outage("the clock gave no time");
  return time;
}
