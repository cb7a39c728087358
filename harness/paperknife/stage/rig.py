"""The processes of a session: bringing them up, taking them down, and the history's last lines."""

import secrets
import time
from dataclasses import dataclass

from paperknife.assistants.running import RunningAssistant
from paperknife.environment import (
    CREDENTIALS,
    assistant_variables,
    secret_names,
    service_variables,
    users_secrets,
    world_variables,
)
from paperknife.errors import Aborted
from paperknife.history.entries import CLOSING, ENTRY
from paperknife.history.log import WorldLog
from paperknife.job import Job
from paperknife.runtimes.base import LOG_FLOODED, MAX_LOG_BYTES, Runtime, WorldAddresses, WorldRequest
from paperknife.runtimes.choice import runtime_for
from paperknife.runtimes.local_world import LocalWorld
from paperknife.stage.candidate import Candidate
from paperknife.stage.link import Link
from paperknife_fakes.rules import Duplicates
from paperknife_fakes.vault import MARKER, Vault, mint

_LOG_TAIL_LINES, _LOG_TAIL_CHARACTERS = 30, 4000


@dataclass(frozen=True)
class Running:
    link: Link
    candidate: Candidate
    addresses: WorldAddresses
    variables: dict[str, str]


class Rig:
    def __init__(self, job: Job, log: WorldLog) -> None:
        self.vault = Vault()
        self.running: Running | None = None
        self.stopped: str | None = None
        """Why no further scenario can run."""
        self._job = job
        self._log = log
        self._runtime: Runtime | None = None

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason

    def bring_up(self, packages: dict[str, Duplicates]) -> Running:
        """Wherever this fails, `take_down` removes what it had started."""
        config, credentials = self._job.config, self._credentials(packages)
        self._runtime, secret = runtime_for(self._job), mint()
        addresses = self._runtime.start_world(
            WorldRequest(secret, credentials, packages, config.limits.requests)
        )
        link = Link(addresses.control, secret, self._log)
        variables = world_variables(config, addresses.services, credentials, addresses.shared)
        variables |= service_variables(addresses.relays)
        candidate = Candidate(self._job, self._runtime, link, variables)
        self.running = Running(link, candidate, addresses, variables)
        candidate.start()
        if config.registry:
            self._check_real_registry(link)
        if images := self._runtime.images():
            link.record("images", images=images)
        return self.running

    def start_assistant(self, running: Running) -> RunningAssistant | None:
        if not (self._job.assistant and isinstance(self._runtime, LocalWorld)):
            return None
        token, workspace = mint(), running.addresses.shared / "workspace"
        self.vault.add("caller/assistant-under-test", token)
        variables = assistant_variables(running.variables, running.candidate.urls[0], token, workspace)
        return RunningAssistant(self._job, self._job.assistant, self._runtime, variables)

    def take_down(self) -> None:
        output = ""
        try:
            self._hang_up()
            output = self._read_log()
        except Aborted as reason:
            self.stop(str(reason))
        finally:
            if self._runtime:
                self._runtime.close()
        if self.running:
            self.running.candidate.close()
        lines = output[-10 * _LOG_TAIL_CHARACTERS :].splitlines()[-_LOG_TAIL_LINES:]
        leaks = sorted({found[0] for found in MARKER.finditer(output)})
        self._append("log", tail="\n".join(lines)[-_LOG_TAIL_CHARACTERS:], leaks=leaks)
        if self.stopped:
            self._append("stopped", reason=self.vault.redact(self.stopped))
        else:
            self._append("end")

    def _credentials(self, packages: dict[str, Duplicates]) -> dict[str, str]:
        config = self._job.config
        names = [
            *CREDENTIALS,
            *secret_names(config),
            *(f"internal/{package}" for package in packages if config.candidate.package_tokens),
        ]
        credentials = {name: mint() for name in names} | dict(config.world.tokens.items())
        credentials |= users_secrets(config)
        for name, secret in credentials.items():
            self.vault.add(name, secret)
        return credentials

    def _check_real_registry(self, link: Link) -> None:
        """Whether a second upload is safe depends on the mode, so that is not taken on trust."""
        declared = self._job.config.assume.duplicates[0]
        try:
            found = link.command("real_duplicate_mode", package=f"paperknife-probe-{secrets.token_hex(4)}")
        except ValueError as problem:
            raise Aborted(f"The real registry does not work as [registry] says: {problem}.") from None
        if found != declared:
            raise Aborted(f'assume.duplicates is "{declared}", but the real registry behaves as "{found}".')

    def _hang_up(self) -> None:
        if self.running:
            try:
                self.running.link.refresh()
            except Aborted as reason:
                self.stop(str(reason))
            self.running.link.close()

    def _read_log(self) -> str:
        printed = self._runtime.log() if self._runtime else b""
        # A credential in the part that was not read would go unseen.
        if len(printed) >= MAX_LOG_BYTES:
            self.stop(f"The candidate flooded its log: {LOG_FLOODED}.")
        return self.vault.redact(printed.decode(errors="replace"))

    def _append(self, kind: str, **fields: object) -> None:
        """The world is gone by now, so the harness writes the last lines itself."""
        last = self._log.entries[-1] if self._log.entries else None
        place = {
            "seq": len(self._log.entries),
            "elapsed": last.elapsed if last else 0,
            "clock": last.clock if last else time.time(),
            "scenario": CLOSING if CLOSING in self._log.episodes else last.scenario if last else "",
        }
        self._log.add(ENTRY.validate_python({"kind": kind, **place, **fields}))
