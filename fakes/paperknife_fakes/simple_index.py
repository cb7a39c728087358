"""Pages of the Simple repository API, as JSON (PEP 691, 700) or HTML (PEP 503)."""

import json
from html import escape
from urllib.parse import quote

from aiohttp import web

from paperknife_fakes.calls import Answer
from paperknife_fakes.wheels import Wheel

_JSON = "application/vnd.pypi.simple.v1+json"


def root_page(request: web.Request, names: list[str]) -> Answer:
    links = [f'<a href="/simple/{quote(name)}/">{escape(name)}</a>' for name in names]
    return _page(request, {"projects": [{"name": name} for name in names]}, links)


def project_page(request: web.Request, package: str, wheels: list[Wheel], yanked: set[str]) -> Answer:
    files, links = [], []
    for wheel in wheels:
        url, is_yanked = quote(f"/files/{package}/{wheel.filename}"), wheel.filename in yanked
        files.append(
            {
                "filename": wheel.filename,
                "url": url,
                "hashes": {"sha256": wheel.digest},
                "size": len(wheel.content),
                "yanked": is_yanked,
            }
        )
        flag = ' data-yanked=""' if is_yanked else ""
        links.append(f'<a href="{url}#sha256={wheel.digest}"{flag}>{escape(wheel.filename)}</a>')
    versions = list(dict.fromkeys(wheel.version for wheel in wheels))
    answer = _page(request, {"name": package, "versions": versions, "files": files}, links)
    answer.shown = [wheel.digest for wheel in wheels]
    return answer


def _page(request: web.Request, document: dict[str, object], links: list[str]) -> Answer:
    if _JSON in request.headers.get("Accept", ""):
        return Answer(200, json.dumps({"meta": {"api-version": "1.1"}, **document}).encode(), _JSON)
    body = "<br>\n".join(links)
    return Answer(200, f"<!DOCTYPE html>\n<html><body>\n{body}\n</body></html>\n".encode(), "text/html")
