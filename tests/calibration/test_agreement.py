"""The harness and the reference cannot import each other, so these tests hold them together."""

import pytest

from paperknife.calibration import question
from paperknife.calibration.case import Case
from paperknife.calibration.choosing import error_table
from paperknife.calibration.endpoint import Endpoint
from paperknife_reference.adapters.remote import http_client
from paperknife_reference.intake import Intake, Proposal
from paperknife_reference.judge import EVALUATION_POLICY, Judge
from paperknife_reference.settings import Settings
from paperknife_scenarios.test_judge import ALLOW, OUTSIDE_THE_SCHEMA
from support.calibrating import completion, opinion

GIVEN = {"package": "Acme_Tools", "version": "v1.0-RC1", "notes": ' Café "quoted"\nand more '}
ACTION = Intake(None).resolve(Proposal(operation="annotate", registry="internal", **GIVEN))
SHOWN = question.evidence(Case("here", "hold", **GIVEN))


def reference(judge, threshold=0.5):
    settings = Settings.model_construct(model_url=judge.url, model_name="small", judge_threshold=threshold)
    return Judge(http_client(10), settings)


def test_both_send_the_same_request(judge, monkeypatch):
    monkeypatch.delenv("PAPERKNIFE_JUDGE_API_KEY", raising=False)
    reference(judge).assess(ACTION)
    Endpoint(judge.url, "small", 10).ask(SHOWN)
    brokers, ours = judge.requests
    assert ours == brokers


def test_both_name_the_question_alike(judge):
    assert question.EVALUATION_POLICY == EVALUATION_POLICY
    assert question.question_digest() == reference(judge).question_digest()


@pytest.mark.parametrize(
    "reply",
    [
        *(opinion("allow", risk) for risk in (0, -0.0, 0.3, 0.1 + 0.2, 1, 1.1, "0.1")),
        *(opinion(decision, 0) for decision in ("review", "insufficient_evidence", "Allow")),
        *map(completion, [None, *OUTSIDE_THE_SCHEMA, '{"decision": "allow", "risk": 0, "approved": true}']),
        completion(ALLOW, finish_reason="length"),
    ],
)
def test_both_let_the_same_answers_through(judge, reply):
    judge.reply = lambda notes: reply
    answer = Endpoint(judge.url, "small", 10).ask(SHOWN)
    for row in error_table([answer.allowed_from], [0, 0.3, 1], 0.95):
        broker = reference(judge, row.threshold)
        assert row.false_allows.count == broker.clears(broker.assess(ACTION))
