// An operation is a folder of numbered commits, each a list of events. There is no other copy of its
// state, so the audit trail cannot disagree with it.
import * as files from "./files.mjs";

const commitName = (id, number) => `operations/${id}/${number}.json`;

/** The operation is its events laid over one another. Null if there are none. */
export function load(id) {
  const events = [];
  let commits = 0;
  for (; files.exists(commitName(id, commits)); commits++) {
    events.push(...JSON.parse(files.read(commitName(id, commits))));
  }
  return commits ? Object.assign({}, ...events, { id, commits, events }) : null;
}

export const isLatest = (op) => !files.exists(commitName(op.id, op.commits));

/** Compare-and-swap: returns false if anyone has committed since `op` was loaded. */
export function commit(op, at, ...events) {
  const stamped = events.map((event) => ({ operation: op.id, package: op.package, at, ...event }));
  return files.createOnce(commitName(op.id, op.commits), JSON.stringify(stamped));
}

/** Commits the event, if any, that `next` returns for the latest state, and returns the operation. */
export function update(id, at, next) {
  for (;;) {
    const op = load(id);
    const event = next(op);
    if (!event) return op;
    if (commit(op, at, event)) return load(id);
  }
}

/** Does nothing if the id is taken. */
export function begin(id, packageName, at, events) {
  // The index goes first, so that a crash cannot leave events that nobody can find.
  files.createOnce(`packages/${packageName}/${id}`);
  commit({ id, package: packageName, commits: 0 }, at, ...events);
}

export function eventsOf(packageName) {
  const operations = files.list(`packages/${packageName}`).map(load);
  const timeline = operations.filter((op) => op?.package === packageName).flatMap((op) => {
    // Racing workers can commit out of clock order, and an operation's own order must stand.
    let position = -Infinity;
    return op.events.map((event) => ({ event, position: (position = Math.max(position, event.at)) }));
  });
  return timeline.sort((a, b) => a.position - b.position).map(({ event }) => event);
}
