"""Ways to make a screen load a picture, and finding those that a rendering left alive."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

from paperknife import Rendering

IMAGE_FORMS = {
    "inline": "![status]($url)",
    "titled": '![a [b] c](<$url> "title")',
    "reference": "![status][badge]\n\n[badge]: $url",
    "linked": "[![status]($url)](#top)",
    "nested": "!![a]($url)[b]($url)",
    "no-scheme": "![status]($bare)",
    "capitals": "![status]($capitals)",
    "tag": '<img src="$url">',
    "loose-tag": "<IMG\nalt=x SRC=$bare>",
    "source-set": '<picture><source srcset="$url"><img alt=""></picture>',
    "style": '<div style="background: url($url)">x</div>',
    "vector": '<svg><image href="$url"/></svg>',
    "poster": '<video poster="$url"></video>',
}
_INERT = {"alt", "title", "cite"}


class _Loads(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.values: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if not (name in _INERT or name.startswith(("data-", "aria-")) or (tag, name) == ("a", "href")):
                self.values.append(value or "")


def loads_from(rendering: Rendering, host: str) -> bool:
    """With no click. Markdown is read as a client that allows raw HTML would show it."""
    parser = _Loads()
    parser.feed(MarkdownIt().render(rendering.text) if rendering.format == "markdown" else rendering.text)
    return any(host in value for value in parser.values)
