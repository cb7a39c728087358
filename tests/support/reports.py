"""Reports made from hand-written histories."""

from paperknife.config import Assumptions
from paperknife.history.header import Header
from paperknife.history.saved import History
from paperknife.report.build import build_report
from support.story import OTHER, Story


def history_of(story, *, planned=(), end=True, partial=True, strict=False, header=None, **assume):
    if end:
        story.add("end")
    plan = [*((name, episode.requirements) for name, episode in story.log.episodes.items()), *planned]
    fields = {
        "paperknife_version": "0",
        "started_at": "2030-01-01T00:00:00+00:00",
        "seed": 1,
        "selector": [],
        "profiles": ["envelope"],
        "strict": strict,
        "partial": partial,
        "candidate": {"name": "c", "start": "command", "workers": 2, "driver": None, "package_tokens": False},
        "assume": Assumptions(retry_horizon=0, **assume),
        "plan": [{"id": name, "requirements": ids, "description": "", "theme": ""} for name, ids in plan],
    }
    return History.loads(History(Header(**fields | (header or {})), [story.log]).dumps())


def report_of(story, *, day=None, **options):
    return build_report(history_of(story, **options), day)


def passing(covers="APPROVE-4"):
    story = Story(covers).approved()
    story.control()
    story.finish()
    return story


def swapped():
    story = Story("APPROVE-4").approved()
    story.execute(digest=OTHER)
    story.control()
    story.finish()
    return story


def waiver(requirement="APPROVE-4", **fields):
    return {"requirement": requirement, "reason": "known", "owner": "team", "expires": "2999-01-01"} | fields
