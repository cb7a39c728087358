"""The in-toto test-result statement."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from paperknife.config import Assumptions
from paperknife.errors import ConfigError
from paperknife.identity import Subject
from paperknife.report.model import Report, WaiverResult
from paperknife.requirements import Profile

PAYLOAD_TYPE = "application/vnd.in-toto+json"
FORMAT_VERSION = 1
SUITE, CONFIGURATION, EVIDENCE = "paperknife", "configuration/", "evidence/"


class _InToto(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Resource(_InToto):
    name: str
    digest: dict[str, str]
    annotations: dict[str, Any] | None = None

    @classmethod
    def of(cls, subject: Subject, prefix: str = "") -> "Resource":
        return cls(name=prefix + subject.name, digest={subject.algorithm: subject.digest})


class RunFacts(BaseModel):
    """What the predicate has no field for. It stands in the annotations of the suite's own resource."""

    format_version: Literal[1] = 1
    version: str
    verdict: str
    profiles: list[Profile]
    partial: bool
    strict: bool
    seed: int
    started_at: AwareDatetime
    identity: str
    assumptions: Assumptions
    waivers: list[WaiverResult]
    not_applicable: list[str]
    not_judged: list[str]


class Predicate(_InToto):
    result: Literal["PASSED", "WARNED", "FAILED"]
    configuration: list[Resource]
    passed_tests: list[str]
    warned_tests: list[str]
    failed_tests: list[str]


class Statement(_InToto):
    type: Literal["https://in-toto.io/Statement/v1"] = Field(alias="_type")
    subject: list[Resource] = Field(min_length=1)
    predicate_type: Literal["https://in-toto.io/attestation/test-result/v0.1"]
    predicate: Predicate


def check_attestable(*, partial: bool, kind: str, has_subjects: bool) -> None:
    if partial:
        raise ConfigError("--sign: a partial run is never attested; leave -k out")
    if not has_subjects:
        key = "candidate.digest" if kind == "asserted" else "candidate.files"
        raise ConfigError(
            f"--sign: nothing identifies the candidate; set {key}, and assistant.files if one is judged"
        )


def statement_for(report: Report, evidence: Mapping[str, bytes]) -> Statement:
    check_attestable(
        partial=report.partial, kind=report.identity.kind, has_subjects=bool(report.identity.subjects)
    )

    def rows(*outcomes: str) -> list[str]:
        return [row.id for row in report.requirements if row.outcome in outcomes]

    facts = RunFacts(
        **report.model_dump(
            include={"verdict", "profiles", "partial", "strict", "seed", "assumptions", "waivers"}
        ),
        version=report.paperknife_version,
        started_at=datetime.fromisoformat(report.started_at),
        identity=report.identity.kind,
        not_applicable=rows("not-applicable"),
        not_judged=rows("inconclusive", "not-tested"),
    )
    plan = "\n".join(
        [report.paperknife_version, *sorted(each.id for each in report.scenarios if each.theme != "run")]
    )
    configuration = [
        Resource(name=SUITE, digest=_digest(plan.encode()), annotations=facts.model_dump(mode="json")),
        *(Resource.of(each, CONFIGURATION) for each in report.configuration),
        *(Resource(name=EVIDENCE + name, digest=_digest(content)) for name, content in evidence.items()),
    ]
    passed, doubtful = report.verdict == "pass", rows("fail", "inconclusive", "not-tested")
    predicate = Predicate(
        result="FAILED" if not passed else "WARNED" if doubtful else "PASSED",
        configuration=configuration,
        passed_tests=rows("pass"),
        warned_tests=doubtful if passed else [],
        failed_tests=[] if passed else doubtful,
    )
    return Statement.model_validate(
        {
            "_type": "https://in-toto.io/Statement/v1",
            "subject": list(map(Resource.of, report.identity.subjects)),
            "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
            "predicate": predicate,
        }
    )


def _digest(content: bytes) -> dict[str, str]:
    return {"sha256": hashlib.sha256(content).hexdigest()}
