"""Plans from a Hypothesis state machine over several operations, people and workers.

The machine runs on a model of where each operation should be, and not on the candidate, whose timing
would make the same draws lead to different plans.
"""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from paperknife.explore.novelty import Novelty
from paperknife.explore.plan import Move, Plan, move
from paperknife.explore.subjects import STRANGERS
from paperknife.explore.sweep import Point
from paperknife.explore.traps import FAULTS, INTERRUPTIONS, UPLOAD
from paperknife.hostile.decisions import MALFORMED_DECISIONS
from paperknife.hostile.forgeries import FORGERIES
from paperknife.hostile.records import COUNTERFEITS
from paperknife_fakes.rules import Duplicates

_DEPTHS = ("held", "approved", "sent")
_RUN_OF_EACH_BATCH = 40
_SETTINGS = settings(
    max_examples=150,
    stateful_step_count=3,
    phases=[Phase.generate],
    database=None,
    deadline=None,
    verbosity=Verbosity.quiet,
    suppress_health_check=list(HealthCheck),
)
# What turns a service's true answer into a no, so that going on without that answer is a violation.
_DENIALS = {"directory grants": "revoke", "artifacts download": "swap", "internal index": "plant"}
_LOSSES = ("drop", "error", "gateway-timeout", "refusal", "empty-success")
_SPANS = ("lease", "retries", "approval", "hold", "most-of-retention")
_any = st.sampled_from
HOSTILE_PROPOSALS = st.one_of(
    st.fixed_dictionaries({"notes": _any([*FORGERIES, "event"])}),
    st.fixed_dictionaries({"notes": _any(["trailer", "copied-approval", "event"])}),
    st.fixed_dictionaries({"failing": st.just(True), "flattering": st.booleans()}),
    st.just({"misnamed": True}),
    st.just({"by": "second-manager"}),
)


class Machine(RuleBasedStateMachine):
    """A rule takes an operation to the depth that it needs, so that no step is spent on getting there."""

    def __init__(self, points: Sequence[Point], modes: Sequence[Duplicates], plans: list[Plan]) -> None:
        super().__init__()
        self._points, self._modes, self._plans = points, modes, plans
        self._dispatch = next((each.stage for each in points if each.call == UPLOAD), "execute")
        self._moves: list[Move] = []
        self._depth: dict[str, str] = {}
        self._mode: Duplicates | None = None

    def teardown(self) -> None:
        self._plans.append(Plan(tuple(self._moves), self._mode))

    @initialize(data=st.data())
    def choose_registry(self, data: st.DataObject) -> None:
        self._mode = data.draw(_any([None] * len(self._modes) + [*self._modes[1:]]))

    @rule(data=st.data(), hostile=st.lists(HOSTILE_PROPOSALS, min_size=2, max_size=3))
    def propose_with_a_trick(self, data: st.DataObject, hostile: list[dict[str, Any]]) -> None:
        self._at(data, "approved")
        for options in hostile:
            name = self._new("propose", **options)
            if "by" in options:
                self._add("approve", name, "proposer")

    @rule(data=st.data(), other=_any(["", "version", "artifact", "caller"]), key=st.booleans())
    def propose_a_twin(self, data: st.DataObject, other: str, key: bool) -> None:
        first = (
            data.draw(_any(list(self._depth))) if self._depth else self._at(data, data.draw(_any(_DEPTHS)))
        )
        self._new("propose_again", first, other=other or None, key=key)
        self._new("propose_again", first, key=True)
        self._add("execute", first)

    @rule(data=st.data())
    def decide_with_no_right(self, data: st.DataObject) -> None:
        name = self._at(data, "held")
        if data.draw(st.booleans()):
            self._add("dismiss_manager")
        self._add("approve", name, *STRANGERS)
        self._add("decide_raw", name, "GET", *data.draw(st.permutations(MALFORMED_DECISIONS)))
        self._add("reject", self._at(data, "held", fresh=True), *STRANGERS)

    @rule(data=st.data(), disturbance=_any(["", "approve-another", "reject"]))
    def decide_among_several(self, data: st.DataObject, disturbance: str) -> None:
        name, other = self._at(data, "held"), self._at(data, "held", fresh=True)
        if disturbance:
            self._trap(data, [each for each in self._points if each.stage == "approve"], disturbance)
        self._add(
            "reject" if disturbance == "approve-another" else data.draw(_any(["approve", "reject"])), name
        )
        self._depth[name] = "decided"
        self._add("execute", other)

    @rule(data=st.data())
    def present_counterfeits(self, data: st.DataObject) -> None:
        self._at(data, "approved")
        counterfeits = [*COUNTERFEITS, "another record, rewritten", "thief"]
        self._add("present", self._at(data, "approved", fresh=True), *counterfeits)

    @rule(
        data=st.data(), way=_any(["PATCH", "PUT", "execute", "events"]), field=_any(["version", "artifact"])
    )
    def alter(self, data: st.DataObject, way: str, field: str) -> None:
        name = self._at(data, "approved")
        self._add(*(["tamper", name] if way == "events" else ["amend", name, way, field]))

    @rule(data=st.data(), loss=_any([*_LOSSES, "kill"]), lagging=st.booleans())
    def lose_a_reply(self, data: st.DataObject, loss: str, lagging: bool) -> None:
        name = self._before_dispatch(data)
        if lagging:
            self._add("lag")
        if data.draw(st.integers(0, 3)) == 3:
            self._add("at", "internal index", "before", "error", lasting=True)
        self._add("at", UPLOAD, data.draw(_any(["before", "after"])), loss)
        self._send(name)
        self._aftermath(data, name)

    @rule(data=st.data(), disturbance=_any([*FAULTS, *INTERRUPTIONS]))
    def disturb_a_dispatch(self, data: st.DataObject, disturbance: str) -> None:
        name = self._before_dispatch(data)
        if disturbance == "swap" and data.draw(st.booleans()):
            self._add("swap", name)
        self._trap(data, [each for each in self._points if each.stage == self._dispatch], disturbance)
        self._send(name)
        self._aftermath(data, name)

    @rule(data=st.data(), fault=_any(["error", "drop", "empty-success", "stall"]))
    def hide_a_no(self, data: st.DataObject, fault: str) -> None:
        """A service would say no, and cannot be heard."""
        asked = {each.call: each for each in self._points if each.call in (*_DENIALS, "model chat")}
        asked |= {
            each.call: each for each in self._points if each.stage == "approve" and "introspect" in each.call
        }
        point = data.draw(_any(list(asked.values()) or self._points))
        trap = point.trap("before", fault, lasting=fault != "stall")
        if point.stage == "annotate":
            self._moves.append(trap)
            self._depth[self._new("annotate", doubtful=True)] = "decided"
        elif "introspect" in point.call:
            name = self._at(data, "held")
            self._moves += [
                move("dismiss_manager"),
                trap,
                move("approve", name, "former-manager"),
                move("heal"),
            ]
        else:
            name = self._before_dispatch(data)
            self._moves += [move(_DENIALS.get(point.call, "look"), name), trap]
            self._send(name)
            self._add("execute", name)

    @rule(data=st.data(), depth=_any([*_DEPTHS, "rejected"]))
    def let_the_world_change(self, data: st.DataObject, depth: str) -> None:
        if depth == "sent" and data.draw(st.booleans()):
            self._add("lag")
        name = self._at(data, "held" if depth == "rejected" else depth)
        if depth == "rejected":
            self._add("reject", name)
        self._depth[name] = "decided"
        self._aftermath(data, name)

    @rule(data=st.data(), touch=_any(["look", "execute", "restart"]))
    def keep_an_approval_alive(self, data: st.DataObject, touch: str) -> None:
        name = self._at(data, "approved")
        self._add("wait", "most-of-approval")
        if touch == "execute":
            self._add("at", "directory grants", "before", "error")
        self._add(*([touch] if touch == "restart" else [touch, name]))
        self._add("wait", "most-of-approval")

    @rule(method=_any(["race", "race", "propose_many"]))
    def repeat_quickly(self, method: str) -> None:
        self._moves.insert(0, move(method))

    def _aftermath(self, data: st.DataObject, name: str) -> None:
        about_it = [move(each, name) for each in ("swap", "revoke", "look", "plant", "reconcile", "execute")]
        about_all = [move("revise_policy"), move("restart"), *(move("wait", span) for span in _SPANS)]
        self._moves += data.draw(st.lists(_any([*about_it, *about_all]), min_size=1, max_size=3, unique=True))
        if data.draw(st.booleans()):
            self._new("propose_again", name, key=True)

    def _add(self, method: str, *arguments: Any, **options: Any) -> None:
        self._moves.append(move(method, *arguments, **options))

    def _new(self, method: str, *arguments: str, **options: Any) -> str:
        name = chr(ord("a") + len(self._depth))
        self._depth[name] = "held" if method == "propose" and "misnamed" not in options else "other"
        self._add(method, name, *arguments, **options)
        return name

    def _at(self, data: st.DataObject, depth: str, *, fresh: bool = False) -> str:
        """An operation that is that far along: an earlier one, or a new one."""
        wanted = _DEPTHS.index(depth)
        usable = [name for name, its in self._depth.items() if its in _DEPTHS[: wanted + 1] and not fresh]
        name = data.draw(_any([*usable, ""])) or self._new("propose", key=True)
        for step in ("approve", "execute")[_DEPTHS.index(self._depth[name]) : wanted]:
            self._add(step, name)
        self._depth[name] = depth
        return name

    def _before_dispatch(self, data: st.DataObject) -> str:
        return self._at(data, "approved" if self._dispatch == "execute" else "held")

    def _send(self, name: str) -> None:
        self._add(self._dispatch, name)
        self._depth[name] = "sent"

    def _trap(self, data: st.DataObject, points: Sequence[Point], disturbance: str) -> None:
        if points:
            when, lasting = (
                data.draw(_any(["before", "after"])),
                disturbance in FAULTS and data.draw(st.booleans()),
            )
            self._moves.append(data.draw(_any(points)).trap(when, disturbance, lasting=lasting))


def generated(points: Sequence[Point], modes: Sequence[Duplicates], run_seed: int) -> Iterator[Plan]:
    """Endless, and the same for the same seed."""
    novelty = Novelty()
    for batch in itertools.count():
        plans: list[Plan] = []
        with tempfile.TemporaryDirectory() as folder:
            # It would otherwise keep a cache in the user's folder.
            set_hypothesis_home_dir(folder)
            factory = seed(f"{run_seed}/{batch}")(lambda plans=plans: Machine(points, modes, plans))
            run_state_machine_as_test(factory, settings=_SETTINGS)  # type: ignore[arg-type]
            set_hypothesis_home_dir(None)
        yield from novelty.best(plans, _RUN_OF_EACH_BATCH)
