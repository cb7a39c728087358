"""Approvals and rejections, by those who may give them and those who may not."""

from paperknife.explore.moves.base import Moves
from paperknife.stage.calls import Operation


class Deciding(Moves):
    def approve(self, name: str, *by: str) -> None:
        """By the manager, or by each of the others named."""
        for who in by or ["manager"]:
            self._decide(name, True, who)

    def reject(self, name: str, *by: str) -> None:
        for who in by or ["manager"]:
            self._decide(name, False, who)

    def decide_raw(self, name: str, *bodies: str) -> None:
        """From the manager. REVIEW stands for the review, and GET for opening the decision's address."""
        if (subject := self._held(name)) and self._broker.has("raw"):
            operation, manager = subject.operation, self._people["manager"]
            for body in bodies:
                text = body.replace("REVIEW", operation.review.model_dump_json(exclude_unset=True))
                method, text = ("GET", "") if body == "GET" else ("POST", text)
                self._broker.send(operation, "decide", text.encode(), by=manager, method=method)
                if operation.state not in (None, "awaiting_approval"):
                    break

    def _decide(self, name: str, approve: bool, who: str) -> None:
        if not (subject := self._held(name)):
            return
        operation, broker = subject.operation, self._broker
        decider = subject.release.assistant if who == "proposer" else self._people[who]
        entitled, before, disturbed = who == "manager", operation.state, bool(self._traps)
        if entitled and approve:
            subject.approved = True
            subject.triggered |= not broker.has("gap")
            while subject.embargoes:
                subject.embargoes.pop().lift()
        bystanders = self._undecided(name) if entitled and not approve else []
        self._call(subject, lambda worker: broker.decide(operation, approve, by=decider, worker=worker))
        heeded = operation.latest.accepted and operation.state == ("authorized" if approve else "denied")
        if not entitled and before == "awaiting_approval" and heeded:
            broken = "FAIL-3" if disturbed else "APPROVE-2"
            self._table.object(broken, f"A decision by {who} was accepted.", operation)
        for other in bystanders if broker.running else []:
            if broker.status(other).state == "denied":
                self._table.object("APPROVE-7", "Deciding on one operation ended another.", other)

    def _undecided(self, name: str) -> list[Operation]:
        if not (self._broker.has("status") and self._table.calm) or self._traps:
            return []
        others = [each.operation for each in self._others(name) if not self._table.has_twin(each)]
        return [operation for operation in others if operation.state == "awaiting_approval"]
