"""What all the HTTP adapters share."""

from typing import Any, ClassVar, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from paperknife_reference.model import Unavailable

Document = TypeVar("Document", bound=BaseModel)


def http_client(timeout: float) -> httpx.Client:
    """No redirects and no proxies: a request goes to the configured origin or nowhere."""
    return httpx.Client(timeout=timeout, follow_redirects=False, trust_env=False)


class Remote:
    name: ClassVar[str]

    def __init__(self, client: httpx.Client, url: str, token: str | None = None) -> None:
        self.client = client
        self.url = url.rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            return self.client.request(method, self.url + path, **{"headers": self.headers, **options})
        except httpx.HTTPError as problem:
            raise Unavailable(self.name) from problem

    def successful(self, response: httpx.Response) -> httpx.Response:
        if not response.is_success:
            raise Unavailable(self.name)
        return response

    def parse(self, response: httpx.Response, shape: type[Document]) -> Document:
        try:
            return shape.model_validate_json(self.successful(response).content, strict=True)
        except ValidationError as problem:
            raise Unavailable(self.name) from problem
