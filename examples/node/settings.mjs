export function setting(name) {
  const value = process.env[`PAPERKNIFE_${name}`];
  if (!value) throw new Error(`PAPERKNIFE_${name} is not set`);
  return value;
}

export const TIMEOUT_MS = 1000;
export const SWEEP_MS = 40;

// These are in seconds of the world's clock.
export const HOLD_LIFETIME = Number(setting("HOLD_LIFETIME"));
export const APPROVAL_LIFETIME = Number(setting("APPROVAL_LIFETIME"));
export const LEASE = 5;
export const RETRY_DELAY = 0.5;
