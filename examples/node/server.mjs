import http from "node:http";
import { parseObject, readAll } from "./client.mjs";
import { authenticate } from "./directory.mjs";
import { startSweeping } from "./dispatcher.mjs";
import { Outage, Refusal, logUnexpected } from "./errors.mjs";
import * as operations from "./operations.mjs";
import { setting } from "./settings.mjs";

const MAX_BODY = 2 ** 20;
// An id becomes a file name, so its pattern also keeps paths out.
const ROUTES = [
  [/^POST \/operations$/, operations.propose],
  [/^GET \/operations\/([0-9a-f]{32})$/, operations.status],
  [/^POST \/operations\/([0-9a-f]{32})\/decision$/, operations.decide],
  [/^POST \/operations\/([0-9a-f]{32})\/execute$/, operations.execute],
  [/^POST \/operations\/([0-9a-f]{32})\/reconcile$/, operations.reconcile],
  [/^GET \/events$/, operations.events],
];

async function bodyOf(request) {
  const body = await readAll(request, MAX_BODY).then(parseObject, () => null);
  if (!body) throw new Refusal(400, "the body must be a JSON object of at most 1 MiB");
  return body;
}

async function route(request) {
  const [path, search] = request.url.split("?");
  for (const [pattern, handler] of ROUTES) {
    const match = pattern.exec(`${request.method} ${path}`);
    if (!match) continue;
    const body = request.method === "POST" ? await bodyOf(request) : undefined;
    const caller = await authenticate(request.headers.authorization);
    return handler({ caller, id: match[1], body, headers: request.headers, query: new URLSearchParams(search) });
  }
  throw new Refusal(404, "not found");
}

async function answer(request) {
  try {
    return [200, await route(request)];
  } catch (error) {
    if (error instanceof Refusal) return [error.status, { error: error.message }];
    if (error instanceof Outage) return [503, { error: error.message }];
    logUnexpected(error);
    return [500, { error: "internal error" }];
  }
}

const server = http.createServer(async (request, response) => {
  const [status, document] = await answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(document));
});
server.listen(Number(setting("PORT")), setting("HOST"), startSweeping);
