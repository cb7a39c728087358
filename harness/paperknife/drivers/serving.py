"""The server in a worker that hosts a driver."""

import os
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def serve_calls(answer: Callable[[str, bytes], tuple[int, bytes]]) -> None:
    """`answer` takes a method's name and the request's body, and gives the status and the answer's body."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            status, body = answer(self.path.lstrip("/"), self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer.request_queue_size = 128
    address = os.environ["PAPERKNIFE_HOST"], int(os.environ["PAPERKNIFE_PORT"])
    ThreadingHTTPServer(address, Handler).serve_forever()
