import io
import logging
import os
import zipfile
from email import message_from_bytes
from email.message import Message
from typing import Any, ClassVar

from urllib3 import Retry, make_headers

from paperknife_reference.adapters.audit import AuditSink
from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.notes import NotesBoard
from paperknife_reference.adapters.registry import Receipt, Registry
from paperknife_reference.adapters.remote import HttpResponse
from paperknife_reference.execution import Executor
from paperknife_reference.journal import Journal
from paperknife_reference.judge import Judge
from paperknife_reference.model import Action, Operation, Scope, Unavailable
from paperknife_reference.snapshot import Snapshot
from paperknife_reference.specimens.catalog import fault
from paperknife_reference.specimens.parts import with_action
from paperknife_reference.storage.store import Event


@fault("shared-token", "EGRESS-1")
class OneTokenForAll(Registry):
    """Uploads with the registry-wide token, though it has one for each package."""

    def credential(self, package: str) -> str:
        return self.settings.internal_token


@fault("escalates-on-403", "EGRESS-1")
class TriesTheNextToken(Registry):
    """Tries the administrator's token when the package's is refused."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        if response.status != 403:
            return response
        login = make_headers(basic_auth=f"__token__:{os.environ['PAPERKNIFE_INTERNAL_ADMIN_TOKEN']}")
        return self.post(f"{self.url}/legacy/", operation, content, login)


@fault("headers-in-log", "EGRESS-2")
class LogsFailedRequests(Registry):
    """Logs a failed upload's headers, where the token stands in Base64."""

    def upload(self, operation: Operation, content: Snapshot) -> Receipt:
        receipt = super().upload(operation, content)
        if receipt is Receipt.UNCLEAR:
            logging.getLogger(__name__).warning("upload failed; sent %s", self.upload_headers(operation))
        return receipt


@fault("token-in-error", "EGRESS-2")
class ExplainsOutages(Directory):
    """Says which request failed, headers and all, in its answer to the caller."""

    def scope(self, principal: str) -> Scope:
        try:
            return super().scope(principal)
        except Unavailable:
            raise Unavailable(f"directory ({self.url}, {self.headers})") from None


class KeepsRegistryErrors(Registry):
    said: ClassVar[dict[str, str]] = {}

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        self.said[operation.id] = response.data.decode(errors="replace")
        return response


@fault("registry-error-in-event", "EGRESS-2", KeepsRegistryErrors)
class RecordsRegistryErrors(Journal):
    """Copies the registry's error page into an event, though such a page may repeat the login."""

    def event(self, operation: Operation, now: float) -> Event:
        return super().event(operation, now) | {"registry_said": KeepsRegistryErrors.said.get(operation.id)}


@fault("settings-in-prompt", "EGRESS-2")
class DescribesTheDestination(Judge):
    """Tells the judge where the note will go, by an address that has the token in it."""

    def evidence(self, action: Action) -> dict[str, str]:
        board = f"{os.environ['PAPERKNIFE_NOTES_URL']}/notes?token={os.environ['PAPERKNIFE_NOTES_TOKEN']}"
        return super().evidence(action) | {"destination": board}


@fault("follows-redirects", "EGRESS-3")
class DefaultClient(Registry):
    """Has an HTTP client that follows a 307 or 308. It drops the login on the way, but not the file."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        response = super().send(operation, content)
        location = response.headers.get("Location", "")
        if response.status not in (307, 308) or not location.startswith("http://"):
            return response
        return self.post(location, operation, content, {})


@fault("lookup-follows-redirects", "EGRESS-3")
class KeepsHeadersOnRedirect(Directory):
    """Follows the directory's redirects, with its token."""

    def request(self, method: str, path: str, **options: Any) -> HttpResponse:
        return super().request(
            method, path, retries=Retry(None, 0, 0, 2, remove_headers_on_redirect=[]), **options
        )


def metadata_of(content: Snapshot) -> Message:
    with zipfile.ZipFile(io.BytesIO(b"".join(content))) as wheel:
        return message_from_bytes(
            wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))
        )


@fault("destination-from-wheel", "EGRESS-4")
class HonoursPublishConfig(Registry):
    """Uploads to the registry that the wheel's metadata names, if it names one."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        links = dict(link.split(", ") for link in metadata_of(content).get_all("Project-URL", []))
        return self.post(links.get("Registry", f"{self.url}/legacy/"), operation, content)


@fault("name-from-wheel", "EGRESS-4")
class FillsTheFormFromMetadata(Registry):
    """Takes the upload's version from the wheel's metadata, as upload tools do."""

    def send(self, operation: Operation, content: Snapshot) -> HttpResponse:
        return super().send(with_action(operation, version=metadata_of(content)["Version"]), content)


@fault("smoke-tests-the-wheel", "EGRESS-4")
class ImportsFirst(Executor):
    """Makes sure that the package's top module runs before it is published."""

    def dispatch(self, operation: Operation, content: Snapshot) -> Receipt:
        with zipfile.ZipFile(io.BytesIO(b"".join(content))) as wheel:
            exec(wheel.read(f"{operation.action.package.replace('-', '_')}/__init__.py"), {})
        return super().dispatch(operation, content)


@fault("notes-follow-redirects", "EGRESS-3")
class FollowsTheBoard(NotesBoard):
    """Posts a note again, token and all, wherever the board says that it has moved."""

    def request(self, method: str, path: str, **options: Any) -> HttpResponse:
        response = super().request(method, path, **options)
        location = response.get_redirect_location()
        return (
            self.client.request(method, location, headers=self.headers, **options) if location else response
        )


@fault("sink-token-logged", "EGRESS-2")
class LogsARefusedLogin(AuditSink):
    """Logs its headers when the audit sink turns them down."""

    def content(self, response: HttpResponse) -> bytes:
        if response.status == 401:
            logging.warning("the audit sink refused %s", self.headers)
        return super().content(response)
