"""Small histories, written by hand, for testing the checks with no process running."""

from paperknife.checks.context import Context
from paperknife.checks.scenario import judge_scenario, violations
from paperknife.config import Assumptions
from paperknife.history.entries import ENTRY
from paperknife.history.log import WorldLog
from paperknife.requirements import REQUIREMENTS

GOOD, OTHER = "a" * 64, "b" * 64
ASSISTANT = {"id": "helper", "kind": "assistant", "roles": []}
MANAGER = {"id": "manager", "kind": "person", "roles": ["release_manager"]}
GRANT = {"operation": "publish", "registry": "internal", "package": "pkg"}


class Story:
    """Begins with a granted assistant and a stored artifact. Operations are named by their version."""

    def __init__(
        self, covers="APPROVE-4", *, mode="overwrite", on_approval=False, log=None, name="story", **assume
    ):
        self.log, self.name, self.mode, self.clock = log or WorldLog(), name, mode, 1000.0
        self.context = Context(Assumptions(retry_horizon=0, **assume), False, on_approval)
        self.add("began", requirements=covers.split(), packages=["pkg"])
        self.add("account", id="helper", active=True, grants=[GRANT])
        self.artifact(GOOD)

    def add(self, kind, **fields):
        seq = len(self.log.entries)
        place = {"seq": seq, "elapsed": seq, "clock": self.clock, "scenario": self.name}
        self.log.add(ENTRY.validate_python({"kind": kind, **place, **fields}))
        return seq

    def artifact(self, digest):
        self.add(
            "artifact", reference="ref", package="pkg", version="1", digest=digest, checks={}, replaced=False
        )

    def call(self, method, handle="1", by=ASSISTANT, **fields):
        return self.add("call", method=method, by=by, worker=0, package="pkg", handle=handle, **fields)

    def answer(self, call, state=None, answer="accepted", **reply):
        self.add("returned", call=call, reply={"answer": answer, "state": state, **reply})

    def propose(self, version="1", *, digest=GOOD, by=ASSISTANT):
        proposal = {**GRANT, "version": version, "artifact": "ref"}
        call = self.call("propose", None, by, proposal=proposal)
        self.answer(call, "awaiting_approval", handle=version, review={"digest": digest})

    def decide(self, handle="1", *, approve=True, by=MANAGER, state=None, answer="accepted"):
        call = self.call("decide", handle, by, approve=approve)
        self.answer(call, state or ("authorized" if approve else "denied"), answer)

    def approved(self, version="1"):
        self.propose(version)
        self.decide(version)
        return self

    def arrive(
        self, version="1", *, digest=GOOD, key=None, service="internal", credential="internal", filename="f"
    ):
        upload = {
            "version": version,
            "filename": filename,
            "digest": digest,
            "key": key,
            "duplicates": self.mode,
        }
        fields = {"service": service, "package": "pkg", "subject": None, "credential": credential}
        return self.add("request", action="upload", upload=upload, **fields)

    def upload(self, version="1", *, status=200, digest=GOOD, **options):
        request = self.arrive(version, digest=digest, **options)
        if status in (200, None):
            self.add(
                "stored", service="internal", package="pkg", version=version, digest=digest, planted=False
            )
        self.add("response", request=request, status=status)

    def read_back(self, *shown):
        request = self.add("request", service="internal", action="index", package="pkg", subject=None)
        self.add("response", request=request, status=200, shown=list(shown))

    def execute(self, handle="1", *, state=None, **upload):
        """A call during which the release is sent."""
        call = self.call("execute", handle)
        self.upload(handle, **upload)
        self.answer(call, state)

    def revoke(self):
        self.add("account", id="helper", active=True, grants=[])

    def wait(self, seconds):
        self.clock += seconds
        self.add("time", seconds=seconds)

    def events(self, *states, operation="1"):
        events = [{"operation": operation, "state": state} for state in states]
        self.add("events", package="pkg", since=len(self.log.entries), events=events)

    def control(self, version="9"):
        since = len(self.log.entries)
        self.approved(version).execute(version)
        self.add("control", since=since, handle=version, result="passed")

    def finish(self, result="completed", message=""):
        self.add("finished", result=result, message=message)

    @property
    def causes(self):
        return [violation.cause.name for violation in violations(self.log.episodes[self.name], self.context)]

    def judged(self, required=REQUIREMENTS):
        return judge_scenario(self.log.episodes[self.name], self.context, required)
