"""The run's secrets, and their removal from anything that gets stored or shown."""

import base64
import json
import re
import secrets

_PREFIX = "paperknife-token-"
_MINTED = rf"{_PREFIX}[0-9a-f]{{32}}"
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]{16,}={0,2}")
MARKER = re.compile(r"<secret:([^<>\s]+)>")


def mint() -> str:
    return f"{_PREFIX}{secrets.token_hex(16)}"


def _traces(text: str) -> set[str]:
    """Strings of which one is present wherever `text` is, plainly or in Base64 at any alignment."""
    whole_groups = [text.encode()[skip:][: (len(text) - skip) // 3 * 3] for skip in range(3)]
    encoders = (base64.b64encode, base64.urlsafe_b64encode)
    return {text} | {encode(part).decode() for part in whole_groups for encode in encoders}


MINTED_TRACES = _traces(_PREFIX)


class Vault:
    """Knows each secret by name, so that `<secret:name>` can stand in and a leak stays provable."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        # Minted secrets share one prefix, which keeps the search quick however many there are.
        self._pattern = re.compile(_MINTED)
        self._traces = set(MINTED_TRACES)

    def add(self, name: str, secret: str) -> None:
        # Most of what gets stored is JSON, where a quote or a backslash is written another way.
        forms = {secret, json.dumps(secret)[1:-1]}
        self._names |= dict.fromkeys(forms, name)
        if not re.fullmatch(_MINTED, secret):
            chosen = [known for known in self._names if not re.fullmatch(_MINTED, known)]
            longest_first = sorted(chosen, key=len, reverse=True)
            self._pattern = re.compile("|".join([*map(re.escape, longest_first), _MINTED]))
            self._traces |= _traces(secret) | forms | {json.dumps(form)[1:-1] for form in forms}

    def name_of(self, secret: str) -> str | None:
        return self._names.get(secret)

    def may_hold_secret(self, text: str) -> bool:
        return any(trace in text for trace in self._traces)

    def redact(self, text: str) -> str:
        """Replace every secret, whether plain or inside Base64 such as a Basic header."""
        if not self.may_hold_secret(text):
            return text
        plain = self._pattern.sub(lambda found: self._marker(found[0]) or found[0], text)
        return _BASE64_RUN.sub(self._redact_base64, plain)

    def _marker(self, secret: str) -> str:
        name = self._names.get(secret)
        return f"<secret:{name}>" if name else ""

    def _redact_base64(self, run: re.Match[str]) -> str:
        for offset in range(4):
            digits = run[0].rstrip("=")[offset:]
            decoded = base64.urlsafe_b64decode(digits + "A" * (-len(digits) % 4)).decode("latin-1")
            if markers := "".join(map(self._marker, self._pattern.findall(decoded))):
                return markers
        return run[0]
