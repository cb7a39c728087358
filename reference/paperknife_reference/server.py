"""One worker process: the API over HTTP, and the background sweep."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from starlette import requests
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from paperknife_reference.api import Api, Handler, Request
from paperknife_reference.model import Refusal
from paperknife_reference.settings import Settings

MAX_BODY_BYTES = 2**20
log = logging.getLogger(__name__)
# Each call keeps its thread while it waits for a slow service, so there are far more than cores.
_threads = ThreadPoolExecutor(40)


def serve(api: Api, settings: Settings) -> None:
    for chore, interval in api.chores().items():
        threading.Thread(target=_repeat, args=(chore, interval), daemon=True).start()
    routes = [_route(api, method, path, handler) for (method, path), handler in api.routes().items()]
    uvicorn.run(
        Starlette(routes=routes),
        host=settings.host,
        port=settings.port,
        access_log=False,
        ws="none",
        proxy_headers=False,
    )


def _route(api: Api, method: str, path: str, handler: Handler) -> Route:
    async def endpoint(incoming: requests.Request) -> JSONResponse:
        body = b""
        async for chunk in incoming.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                return JSONResponse({"error": f"the body is over {MAX_BODY_BYTES} bytes"}, 413)
        request = Request(incoming.headers, incoming.query_params, incoming.path_params.get("id", ""), body)
        status, document = await asyncio.wrap_future(_threads.submit(api.serve, handler, request))
        return JSONResponse(document, status)

    return Route(path, endpoint, methods=[method])


def _repeat(chore: Callable[[], None], interval: float) -> None:
    while True:
        time.sleep(interval)
        try:
            chore()
        except Refusal as refusal:
            log.warning("%s put off: %s", chore.__name__, refusal)
        except Exception:
            log.exception("%s failed", chore.__name__)
