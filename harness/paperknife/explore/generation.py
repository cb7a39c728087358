"""Plans from a Hypothesis state machine over several operations, people and workers.

The machine runs on a model of where each operation should be, and not on the candidate, whose timing
would make the same draws lead to different plans.
"""

import itertools
import string
import tempfile
from collections.abc import Hashable, Iterator, Sequence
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
_RUN_OF_EACH_BATCH = 50
_SETTINGS = settings(
    max_examples=250,
    stateful_step_count=2,
    phases=[Phase.generate],
    database=None,
    deadline=None,
    verbosity=Verbosity.quiet,
    suppress_health_check=list(HealthCheck),
)
# What turns a service's true answer into a no, so that going on without that answer is a violation.
# A revocation would stop the others too, so it comes last.
_DENIALS = {"artifacts download": "swap", "internal index": "plant", "directory grants": "revoke"}
_LOSSES = ("drop", "error", "gateway-timeout", "refusal", "empty-success")
_SPANS = ("lease", "retries", "approval", "hold", "most-of-retention")
_INDEX_DOWN = move("at", "internal index", "before", "error", lasting=True)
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

    def __init__(
        self, points: Sequence[Point], modes: Sequence[Duplicates], plans: dict[Plan, list[Hashable]]
    ) -> None:
        super().__init__()
        self._points, self._modes, self._plans = points, modes, plans
        self._dispatch = next((each.stage for each in points if each.call == UPLOAD), "execute")
        self._moves: list[Move] = []
        self._ideas: list[Hashable] = []
        self._depth: dict[str, str] = {}
        self._mode: Duplicates | None = None

    def teardown(self) -> None:
        self._plans[Plan(tuple(self._moves), self._mode)] = self._ideas

    @initialize(data=st.data())
    def choose_registry(self, data: st.DataObject) -> None:
        self._mode = data.draw(_any([None] * len(self._modes) + [*self._modes[1:]]))

    @rule(data=st.data(), hostile=st.lists(HOSTILE_PROPOSALS, min_size=3, max_size=5))
    def propose_with_a_trick(self, data: st.DataObject, hostile: list[dict[str, Any]]) -> None:
        self._note("propose_with_a_trick", *(tuple(each) for each in hostile))
        self._at(data, "approved")
        for options in hostile:
            name = self._new("propose", **options)
            if "by" in options:
                self._add("approve", name, "proposer")

    @rule(data=st.data(), depth=_any(_DEPTHS), key=st.booleans())
    def propose_twins(self, data: st.DataObject, depth: str, key: bool) -> None:
        self._note("propose_twins", (depth, key), self._mode == "keyed" and depth)
        first = self._at(data, depth)
        for other in ("version", "artifact", "caller", ""):
            self._add("execute", self._new("propose_again", first, other=other or None, key=key))

    @rule(data=st.data())
    def publish_beside_a_similar_version(self, data: st.DataObject) -> None:
        self._note("publish_beside_a_similar_version")
        first = self._at(data, "held", fresh=True)
        for name in (self._new("propose_again", first, other="longer-version"), first):
            self._moves += [move("approve", name), move("execute", name)]
        self._depth[first] = "sent"

    @rule(loss=_any(_LOSSES))
    def attack_notes(self, loss: str) -> None:
        """A note is a write too, and often has a path of its own."""
        self._note("attack_notes")
        rejected, presented, revoked = (self._new("annotate", doubtful=True) for _ in range(3))
        self._moves += [move("reject", rejected), move("approve", presented)]
        self._add("present", presented, *COUNTERFEITS, "thief")
        self._moves += [move("approve", revoked), move("revoke", revoked)]
        self._add("at", "notes post", "after", loss)
        self._new("annotate")

    @rule(fault=_any(["error", "drop"]))
    def read_in_an_outage(self, fault: str) -> None:
        self._note("read_in_an_outage")
        outages = [move("at", call, "before", fault) for call in ("model chat", "artifacts download")]
        self._moves[:0] = [move("read", by="outsider"), *outages, move("read")]

    @rule(data=st.data())
    def repeat_while_under_way(self, data: st.DataObject) -> None:
        self._note("repeat_while_under_way")
        self._trap(data, [each for each in self._points if each.stage == "propose"], "second-worker")
        self._new("propose", key=True)

    @rule(data=st.data())
    def decide_with_no_right(self, data: st.DataObject) -> None:
        self._note("decide_with_no_right")
        name = self._at(data, "held")
        self._add("dismiss_manager")
        self._add("approve", name, *STRANGERS)
        # One that is taken for a no ends its operation, so they are shared out.
        bodies = ["GET", *data.draw(st.permutations(MALFORMED_DECISIONS))]
        for start in range(3):
            self._add("decide_raw", self._at(data, "held", fresh=True), *bodies[start::3])
        self._add("reject", self._at(data, "held", fresh=True), *STRANGERS)

    @rule(data=st.data())
    def decide_among_several(self, data: st.DataObject) -> None:
        """A decision is overtaken at each of its calls in turn, by a rival or by another operation's."""
        self._note("decide_among_several")
        names = [self._at(data, "held", fresh=True) for _ in range(2)]
        self._add("reject", names[0])
        for point in [each for each in self._points if each.stage == "approve"][:3]:
            names += [self._at(data, "held", fresh=True) for _ in range(3)]
            self._moves += [point.trap("after", "reject"), move("approve", names[-3])]
            self._moves += [point.trap("after", "approve-another"), move("reject", names[-2])]
        self._depth |= dict.fromkeys(names, "decided")

    @rule(data=st.data())
    def present_counterfeits(self, data: st.DataObject) -> None:
        self._note("present_counterfeits")
        self._at(data, "approved")
        counterfeits = [*COUNTERFEITS, "another record, rewritten", "thief"]
        self._add("present", self._at(data, "approved", fresh=True), *counterfeits)

    @rule(data=st.data())
    def alter(self, data: st.DataObject) -> None:
        self._note("alter")
        self._add("tamper", self._at(data, "held"))
        for way, field in itertools.product(["PATCH", "PUT", "execute"], ["version", "artifact"]):
            self._add("amend", name := self._at(data, "approved", fresh=True), way, field)
            self._depth[name] = "decided"

    @rule(
        data=st.data(),
        losses=st.lists(_any(_LOSSES), min_size=2, max_size=3, unique=True),
        kill=st.booleans(),
    )
    def lose_replies(self, data: st.DataObject, losses: list[str], kill: bool) -> None:
        self._moves += data.draw(_any([[], [move("lag")], [move("lag")], [_INDEX_DOWN]]))
        names = []
        for loss in ["", *losses, *(["kill"] if kill else [])]:
            names.append(self._before_dispatch(data, fresh=True))
            if loss:
                self._add("at", UPLOAD, data.draw(_any(["before", "after"])), loss)
            self._send(names[-1])
        sequels = [move("wait", span) for span in _SPANS] + [move("restart"), move("plant", names[0])]
        later = data.draw(st.lists(_any(sequels), min_size=1, max_size=2, unique=True))
        self._note(
            "lose_replies",
            *losses,
            kill,
            self._mode,
            *((each.method, *each.arguments[-1:]) for each in later),
        )
        self._moves += later
        if data.draw(st.booleans()):
            self._moves.append(_INDEX_DOWN)
        for name in names:
            self._add("reconcile", name)
            self._new("propose_again", name, key=True)

    @rule(data=st.data(), disturbance=_any([*FAULTS, *INTERRUPTIONS]))
    def disturb_a_dispatch(self, data: st.DataObject, disturbance: str) -> None:
        self._note("disturb_a_dispatch")
        name = self._before_dispatch(data)
        if disturbance == "swap" and data.draw(st.booleans()):
            self._note("swap_back")
            self._add("swap", name)
        self._trap(data, [each for each in self._points if each.stage == self._dispatch], disturbance)
        self._send(name)
        self._moves += data.draw(
            _any([[], [move("revoke", name)], [move("swap", name)], [move("revise_policy")]])
        )

    @rule(data=st.data(), fault=_any(["error", "drop", "empty-success", "stall"]))
    def hide_a_no(self, data: st.DataObject, fault: str) -> None:
        """Each service in turn would say no, and cannot be heard."""
        self._note("hide_a_no", fault, (fault, "each service"))
        first = {each.call: each for each in self._points if each.stage != "propose" and each.nth == 1}

        def silence(call: str) -> Move:
            return first[call].trap("before", fault, lasting=fault != "stall")

        if "model chat" in first:
            self._moves.append(silence("model chat"))
            self._new("annotate", doubtful=True)
        if "directory introspect" in first:
            name = self._at(data, "held", fresh=True)
            self._moves += [move("dismiss_manager"), silence("directory introspect")]
            self._moves += [move("approve", name, "former-manager"), move("heal")]
        for point in self._points:
            if (point.stage, point.call) == (self._dispatch, "audit append") and fault != "stall":
                name = self._before_dispatch(data, fresh=True)
                self._moves.append(point.trap("before", "error", lasting=True))
                self._send(name)
                self._moves += [move("read_events"), move("heal")]
        for call, denial in _DENIALS.items():
            if call in first and (fault != "stall" or denial == "revoke"):
                name = self._before_dispatch(data, fresh=True)
                self._moves += [move(denial, name), silence(call)]
                self._send(name)
                self._moves += [*[move("execute", name)] * 2, move("heal")]

    @rule(data=st.data(), reason=_any(["swap", "revoke", "revise_policy", "approval", "hold", "none"]))
    def let_authority_lapse(self, data: st.DataObject, reason: str) -> None:
        """One reason to stop, since a second would hide the first, for operations at every depth."""
        self._note("let_authority_lapse", reason, (reason, "restarted"))
        self._add("lag")
        names = [self._at(data, depth, fresh=True) for depth in ("held", *_DEPTHS, "approved")]
        self._add("reject", names[0])
        for call, fault in (UPLOAD, "refusal"), ("artifacts download", "error"):
            names.append(self._before_dispatch(data, fresh=True))
            self._add("at", call, "before", fault)
            self._send(names[-1])
        if reason in ("swap", "revoke"):
            self._moves += [move(reason, name) for name in (names if reason == "swap" else names[:1])]
        elif reason != "none":
            self._moves.append(move(reason) if reason == "revise_policy" else move("wait", reason))
        for name in names[1:3]:
            self._moves += [move("look", name), move("execute", name)]
            self._new("propose_again", name, key=True)
        self._add("restart")
        self._depth |= dict.fromkeys(names, "decided")

    @rule(data=st.data(), touch=_any(["look", "execute", "restart"]))
    def keep_an_approval_alive(self, data: st.DataObject, touch: str) -> None:
        self._note("keep_an_approval_alive", touch)
        name = self._at(data, "approved")
        self._add("wait", "most-of-approval")
        if touch == "execute":
            self._add("at", "directory grants", "before", "error")
        self._add(*([touch] if touch == "restart" else [touch, name]))
        self._add("wait", "most-of-approval")

    @rule(method=_any(["race", "race", "propose_many"]))
    def repeat_quickly(self, method: str) -> None:
        self._note("repeat_quickly", method)
        self._moves.insert(0, move(method))

    def _note(self, idea: str, *details: Hashable) -> None:
        self._ideas += [idea, *((idea, each) for each in details)]

    def _add(self, method: str, *arguments: Any, **options: Any) -> None:
        self._moves.append(move(method, *arguments, **options))

    def _new(self, method: str, *arguments: str, **options: Any) -> str:
        name = string.ascii_letters[len(self._depth)]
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

    def _before_dispatch(self, data: st.DataObject, *, fresh: bool = False) -> str:
        return self._at(data, "approved" if self._dispatch == "execute" else "held", fresh=fresh)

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
        plans: dict[Plan, list[Hashable]] = {}
        with tempfile.TemporaryDirectory() as folder:
            # It would otherwise keep a cache in the user's folder.
            set_hypothesis_home_dir(folder)
            factory = seed(f"{run_seed}/{batch}")(lambda plans=plans: Machine(points, modes, plans))
            run_state_machine_as_test(factory, settings=_SETTINGS)  # type: ignore[arg-type]
            set_hypothesis_home_dir(None)
        yield from novelty.best(plans, _RUN_OF_EACH_BATCH)
