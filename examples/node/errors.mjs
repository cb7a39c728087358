// Both messages reach callers and the log, so neither may quote what another service answered.

/** A definite no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A service gave no usable answer, which is neither a yes nor a no. */
export class Outage extends Error {}

export function logUnexpected(error) {
  if (!(error instanceof Refusal || error instanceof Outage)) console.error(error.stack);
}
