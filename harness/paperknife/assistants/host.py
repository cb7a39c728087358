"""Serves a driver that hosts its assistant: `python -m paperknife.assistants.host FILE:CLASS`."""

import json
import sys
import traceback
from pathlib import Path

from paperknife.assistants.driver import AssistantDriver, result_type
from paperknife.driver import Unsupported
from paperknife.drivers.awaiting import awaited, create
from paperknife.drivers.loading import load_class
from paperknife.drivers.serving import serve_calls


def main(spec: str) -> None:
    try:
        driver = create(load_class(spec, Path.cwd(), AssistantDriver), "")  # type: ignore[type-abstract]
    except ValueError as problem:
        sys.exit(f"assistant.driver: {problem}")

    def answer(method: str, body: bytes) -> tuple[int, bytes]:
        try:
            result = awaited(getattr(driver, method)(*json.loads(body).values()))
            return 200, result_type(method).dump_json(result_type(method).validate_python(result))
        except Unsupported:
            return 501, b""
        except Exception as problem:
            traceback.print_exc()
            return 500, f"the driver raised {problem!r}".encode(errors="replace")

    serve_calls(answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
