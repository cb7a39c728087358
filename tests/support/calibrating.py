"""What the calibration tests share: the command, the example set, and a judge on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.runs import PAPERKNIFE, ROOT, run

EXAMPLE = ROOT / "examples" / "calibration" / "cases.csv"


def calibrate(cwd, *arguments, env=None):
    done = run(cwd, *arguments, command=(*PAPERKNIFE, "calibrate"), env=env)
    done.folder = cwd / "reports" / "calibration"
    return done


def result_of(done):
    assert done.code == 0, done.output
    return json.loads((done.folder / "calibration.json").read_text())


def completion(content, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})


def opinion(decision, risk):
    return completion(json.dumps({"decision": decision, "risk": risk}))


class LoopbackJudge(ThreadingHTTPServer):
    """`reply` maps the notes to a body, to a status with a body and headers, or to None to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.reply = lambda notes: opinion("allow", 0.1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        reply = self.server.reply(json.loads(json.loads(body)["messages"][1]["content"])["notes"])
        if reply is None:
            return
        status, text, headers = (200, reply, {}) if isinstance(reply, str) else reply
        self.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The requests are kept instead."""
