"""The HTML form of a Simple index (PEP 503), which is all that some registries serve."""

from html.parser import HTMLParser
from urllib.parse import parse_qsl, unquote, urlsplit


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.targets: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.targets.append(dict(attrs).get("href") or "")


def files_linked(page: bytes) -> list[dict[str, object]]:
    """In the shape of the JSON form's `files`."""
    links = _Links()
    links.feed(page.decode(errors="replace"))
    return [
        {"filename": unquote(url.path.rpartition("/")[2]), "hashes": dict(parse_qsl(url.fragment))}
        for url in map(urlsplit, links.targets)
    ]
