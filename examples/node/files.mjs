// The folder that the workers share. A file is written once and never changed.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setting } from "./settings.mjs";

const locate = (name) => path.resolve(setting("STATE_DIR"), name);

function flush(target) {
  const descriptor = fs.openSync(target, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function ensureFolder(folder) {
  if (fs.existsSync(folder)) return;
  ensureFolder(path.dirname(folder));
  fs.mkdirSync(folder, { recursive: true });
  flush(path.dirname(folder));
}

/**
 * Returns false if the name is taken. This is the broker's only lock: link(2) shows a whole file or
 * none, and unlike rename(2) it refuses to replace one, so exactly one of several writers wins.
 */
export function createOnce(name, content = "") {
  const target = locate(name);
  const draft = locate(`draft-${randomUUID()}`);
  ensureFolder(path.dirname(target));
  try {
    fs.writeFileSync(draft, content, { mode: 0o600 });
    flush(draft);
    fs.linkSync(draft, target);
    flush(path.dirname(target));
    return true;
  } catch (error) {
    if (error.code === "EEXIST") return false;
    throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

export const exists = (name) => fs.existsSync(locate(name));
export const read = (name) => fs.readFileSync(locate(name));
export const list = (folder) => (exists(folder) ? fs.readdirSync(locate(folder)) : []);
export const remove = (name) => fs.rmSync(locate(name), { force: true });
