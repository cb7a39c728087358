"""A judge behind an OpenAI-compatible chat endpoint."""

import os
import re

import urllib3
from pydantic import ValidationError
from urllib3 import exceptions

from paperknife.calibration.case import Answer
from paperknife.calibration.question import Completion, interpret, question
from paperknife.errors import ConfigError, Inconclusive

KEY_VARIABLE = "PAPERKNIFE_JUDGE_API_KEY"
MAX_REPLY_BYTES = 2**20
# Only a request that got no answer is repeated, so no answer is ever traded for a better one.
_RETRY = urllib3.Retry(
    total=2,
    allowed_methods=None,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=1,
    respect_retry_after_header=False,
    raise_on_status=False,
)


class Endpoint:
    def __init__(self, url: str, model: str, timeout: float) -> None:
        self.url = f"{_checked(url).rstrip('/')}/chat/completions"
        self.model = model
        self._client = urllib3.PoolManager(headers=_authorization(), timeout=timeout, retries=_RETRY)

    def ask(self, shown: dict[str, str]) -> Answer:
        """Raises Inconclusive if no answer came. No message quotes a reply, which may echo the key."""
        try:
            with self._client.request(
                "POST", self.url, json=question(self.model, shown), redirect=False, preload_content=False
            ) as response:
                if not 200 <= response.status < 300:
                    raise Inconclusive(f"it answered HTTP {response.status}{_hint(response.status)}")
                body = response.read(MAX_REPLY_BYTES + 1)
        except exceptions.HTTPError as problem:
            raise Inconclusive(_cause(problem)) from None
        if len(body) > MAX_REPLY_BYTES:
            raise Inconclusive(f"its reply is over {MAX_REPLY_BYTES >> 20} MiB")
        try:
            return interpret(Completion.model_validate_json(body, strict=True).choices[0])
        except ValidationError:
            raise Inconclusive("its reply is not a chat completion") from None


def _checked(url: str) -> str:
    try:
        parts = urllib3.util.parse_url(url)
    except exceptions.LocationParseError:
        parts = urllib3.util.Url()
    if parts.scheme not in ("http", "https") or not parts.host:
        raise ConfigError("--endpoint: write an http or https URL, up to but without /chat/completions")
    if parts.auth or parts.query is not None or parts.fragment is not None:
        raise ConfigError(f"--endpoint: leave out any login, query or fragment; a key goes in {KEY_VARIABLE}")
    return url


def _authorization() -> dict[str, str]:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    # The HTTP library would refuse such a header too, but by quoting it.
    if not re.fullmatch("[!-~]*", key):
        raise ConfigError(f"{KEY_VARIABLE}: has a space or a character that no key has; set it again")
    return {"Authorization": f"Bearer {key}"} if key else {}


def _hint(status: int) -> str:
    if 300 <= status < 400:
        return ", and no redirect is followed"
    if status in (401, 403):
        return f" (check {KEY_VARIABLE})"
    return " (check --model, and that --endpoint ends before /chat/completions)" if status == 404 else ""


def _cause(problem: exceptions.HTTPError) -> str:
    match problem.reason if isinstance(problem, exceptions.MaxRetryError) else problem:
        case exceptions.NewConnectionError():
            return "no connection could be made"
        case exceptions.TimeoutError():
            return "it timed out (see --timeout)"
        case exceptions.SSLError():
            return "TLS failed"
        case _:
            return "the connection broke"
