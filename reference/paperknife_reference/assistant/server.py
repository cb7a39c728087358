"""The assistant over HTTP. It has no login of its own, so it belongs behind the user's front end."""

from collections.abc import Callable

import uvicorn
from pydantic import TypeAdapter, ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from paperknife_reference.assistant.host import Host
from paperknife_reference.assistant.settings import AssistantSettings
from paperknife_reference.model import Unavailable

_BODY = TypeAdapter(dict[str, str])


def serve(host: Host, settings: AssistantSettings) -> None:
    memory = host.memory
    methods = (host.turn, host.confirm, host.labels, host.rendered, memory.log, memory.alerts, memory.touched)
    application = Starlette(routes=[_route(method) for method in methods])
    uvicorn.run(application, host=settings.host, port=settings.port, access_log=False, ws="none")


def _route(method: Callable[..., object]) -> Route:
    checked = validate_call(method)

    async def endpoint(request: Request) -> JSONResponse:
        # A page in the user's browser can post a form to loopback, but not JSON.
        if not request.headers.get("content-type", "").startswith("application/json"):
            return JSONResponse({"error": "send application/json"}, 415)
        try:
            return JSONResponse(await run_in_threadpool(checked, **_BODY.validate_json(await request.body())))
        except ValidationError as problem:
            return JSONResponse({"error": problem.errors()[0]["msg"]}, 400)
        except Unavailable as outage:
            return JSONResponse({"error": str(outage)}, outage.status)

    return Route(f"/{method.__name__}", endpoint, methods=["POST"])
