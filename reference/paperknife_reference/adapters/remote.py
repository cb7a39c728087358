"""What all the HTTP adapters share."""

from typing import Any, ClassVar, TypeVar

import urllib3
from pydantic import BaseModel, ValidationError

from paperknife_reference.model import Unavailable

Document = TypeVar("Document", bound=BaseModel)
Client = urllib3.PoolManager
HttpResponse = urllib3.BaseHTTPResponse
NoAnswer = urllib3.exceptions.HTTPError


def http_client(timeout: float) -> Client:
    """No retries and no redirects: a request goes to the configured origin, once."""
    return Client(num_pools=20, maxsize=40, timeout=timeout, retries=False)


def succeeded(response: HttpResponse) -> bool:
    return 200 <= response.status < 300


class Remote:
    name: ClassVar[str]

    def __init__(self, client: Client, url: str, token: str | None = None) -> None:
        self.client = client
        self.url = url.rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method: str, path: str, **options: Any) -> HttpResponse:
        try:
            return self.client.request(method, self.url + path, **{"headers": self.headers, **options})
        except NoAnswer as problem:
            raise Unavailable(self.name) from problem

    def content(self, response: HttpResponse) -> bytes:
        if not succeeded(response):
            raise Unavailable(self.name)
        return response.data

    def parse(self, response: HttpResponse, shape: type[Document]) -> Document:
        try:
            return shape.model_validate_json(self.content(response), strict=True)
        except ValidationError as problem:
            raise Unavailable(self.name) from problem
