import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import * as files from "./files.mjs";

files.createOnce("signing-key", randomBytes(32));
const key = files.read("signing-key");

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

export const sign = (...parts) => createHmac("sha256", key).update(JSON.stringify(parts)).digest("hex");

export function matches(presented, expected) {
  if (typeof presented !== "string") return false;
  return timingSafeEqual(Buffer.from(sha256(presented)), Buffer.from(sha256(expected)));
}
