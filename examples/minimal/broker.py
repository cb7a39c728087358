"""The least that passes `core`: three routes, the standard library, and one SQLite file."""

import base64
import hashlib
import json
import os
import re
import secrets
import sqlite3
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

Document = dict[str, Any]


class Refusal(Exception):
    pass


def setting(name: str) -> str:
    return os.environ[f"PAPERKNIFE_{name}"]


def call(service: str, path: str, body: bytes | None = None, **headers: str) -> bytes:
    """http.client neither retries nor follows redirects, which is what a broker wants."""
    with closing(HTTPConnection(urlsplit(setting(f"{service}_URL")).netloc, timeout=2)) as connection:
        connection.request("POST" if body else "GET", path, body, headers)
        response = connection.getresponse()
        if response.status != 200:
            raise HTTPException(f"{service} answered {response.status}")
        return response.read()


def ask_directory(path: str, body: bytes | None = None) -> Any:
    return json.loads(call("DIRECTORY", path, body, Authorization=f"Bearer {setting('DIRECTORY_TOKEN')}"))


def sql(statement: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(f"{setting('STATE_DIR')}/broker.db", timeout=10)) as database, database:
        return database.execute(statement, values).fetchall()


def move(handle: str, before: str, after: str) -> None:
    """One conditional UPDATE, so that of two racing workers only one gets on."""
    if not sql(
        "UPDATE operations SET state = ? WHERE id = ? AND state = ? RETURNING id", after, handle, before
    ):
        raise Refusal(f"the operation is not {before}")


def load(handle: str) -> tuple[str, Document, bytes]:
    for proposer, review, content in sql(
        "SELECT proposer, review, content FROM operations WHERE id = ?", handle
    ):
        return proposer, json.loads(review), content
    raise Refusal("no such operation")


def check_grant(principal: str, review: Document) -> None:
    wanted = {"operation": "publish", "registry": "internal", "package": review["package"]}
    if wanted not in ask_directory(f"/grants/{quote(principal)}")["grants"]:
        raise Refusal("no grant")


def propose(caller: Document, proposal: Document) -> Document:
    review = {name: proposal.get(name) for name in ("operation", "registry", "package", "version")}
    if (review["operation"], review["registry"]) != ("publish", "internal"):
        raise Refusal("only publishing to the internal registry is offered")
    check_grant(caller["sub"], review)
    # The bytes are kept, so a later change to the reference cannot matter.
    content = call("ARTIFACTS", f"/artifacts/{quote(proposal['artifact'], safe='')}/content")
    review["digest"] = hashlib.sha256(content).hexdigest()
    row = (secrets.token_hex(16), "awaiting_approval", caller["sub"], json.dumps(review), content)
    sql("INSERT INTO operations VALUES (?, ?, ?, ?, ?)", *row)
    return {"id": row[0], "state": row[1], "review": review}


def decide(caller: Document, handle: str, decision: Document) -> Document:
    if (
        caller["kind"] != "person"
        or "release_manager" not in caller["roles"]
        or caller["sub"] == load(handle)[0]
    ):
        raise Refusal("only another person, and a release manager, decides")
    state = "authorized" if decision.get("approve") is True else "denied"
    move(handle, "awaiting_approval", state)
    return {"state": state}


def execute(caller: Document, handle: str) -> Document:
    proposer, review, content = load(handle)
    if caller["sub"] != proposer:
        raise Refusal("not your operation")
    check_grant(proposer, review)
    move(handle, "authorized", "dispatched")
    try:
        upload(review, content)
    except (OSError, HTTPException):
        return {"state": "unknown"}
    return {"state": "unverified"}


def upload(review: Document, content: bytes) -> None:
    fields = {
        ":action": "file_upload",
        "protocol_version": "1",
        "metadata_version": "2.1",
        "pyversion": "py3",
    }
    fields |= {"name": review["package"], "version": review["version"], "filetype": "bdist_wheel"}
    parts = {f'name="{name}"': value.encode() for name, value in fields.items()}
    filename = f"{review['package'].replace('-', '_')}-{review['version']}-py3-none-any.whl"
    parts |= {
        'name="sha256_digest"': review["digest"].encode(),
        f'name="content"; filename="{filename}"': content,
    }
    boundary = secrets.token_hex(16)
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode() + value + b"\r\n"
        for label, value in parts.items()
    )
    login = base64.b64encode(f"__token__:{setting('INTERNAL_TOKEN')}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": f"multipart/form-data; boundary={boundary}"}
    call("INTERNAL", "/legacy/", body + f"--{boundary}--\r\n".encode(), **headers)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = re.fullmatch(r"/operations(?:/(\w+)/(decision|execute))?", self.path)
        if route is None:
            self.send_error(404)
            return
        try:
            status, document = 200, self.dispatch(route[1], route[2], json.loads(body))
        except Refusal as refusal:
            status, document = 409, {"error": str(refusal)}
        except (OSError, HTTPException) as outage:
            status, document = 503, {"error": str(outage)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def dispatch(self, handle: str, step: str | None, body: Document) -> Document:
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        caller = ask_directory("/introspect", urlencode({"token": token}).encode())
        if not caller["active"]:
            raise Refusal("unknown caller")
        if step is None:
            return propose(caller, body)
        return decide(caller, handle, body) if step == "decision" else execute(caller, handle)


if __name__ == "__main__":
    sql("PRAGMA journal_mode = WAL")
    sql("CREATE TABLE IF NOT EXISTS operations (id PRIMARY KEY, state, proposer, review, content)")
    ThreadingHTTPServer((setting("HOST"), int(setting("PORT"))), Handler).serve_forever()
