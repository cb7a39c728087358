"""Builds the broker from its parts."""

from paperknife_reference.adapters.artifacts import Artifacts
from paperknife_reference.adapters.audit import AuditSink
from paperknife_reference.adapters.clock import Clock
from paperknife_reference.adapters.directory import Directory
from paperknife_reference.adapters.notes import NotesBoard
from paperknife_reference.adapters.opa import OpaEngine
from paperknife_reference.adapters.registry import Registry
from paperknife_reference.adapters.remote import http_client
from paperknife_reference.api import Api
from paperknife_reference.approvals import Approvals
from paperknife_reference.choosing import Chooser
from paperknife_reference.execution import Executor
from paperknife_reference.intake import Intake
from paperknife_reference.journal import Journal
from paperknife_reference.judge import Judge
from paperknife_reference.policy import EmbeddedEngine, Policy
from paperknife_reference.proposals import Proposals
from paperknife_reference.reconciliation import Reconciler
from paperknife_reference.records import Records
from paperknife_reference.settings import Settings
from paperknife_reference.storage.sqlite import SqliteStore
from paperknife_reference.storage.store import Store


def assemble(settings: Settings, part: Chooser = lambda standard: standard) -> Api:
    """`part` picks the class for each role, so that any one can be replaced by a subclass."""
    client = http_client(settings.timeout)
    artifacts = part(Artifacts)(client, settings.artifacts_url)
    directory = part(Directory)(client, settings.directory_url, settings.directory_token)
    clock = part(Clock)(client, settings.clock_url)
    notes = part(NotesBoard)(client, settings.notes_url, settings.notes_token)
    sink = part(AuditSink)(client, settings.audit_url, settings.audit_token)
    registry = part(Registry)(client, settings)
    judge = part(Judge)(client, settings)
    policy = part(Policy)(part(OpaEngine)(client, settings.opa_url) if settings.opa_url else EmbeddedEngine())
    journal = part(Journal)(_open_store(settings), sink)

    records = part(Records)()
    reconciler = part(Reconciler)(settings, clock, registry, journal)
    executor = part(Executor)(
        settings, artifacts, directory, policy, clock, registry, notes, journal, records, reconciler
    )
    intake = part(Intake)(artifacts)
    proposals = part(Proposals)(settings, intake, directory, policy, judge, clock, journal, executor)
    approvals = part(Approvals)(settings, clock, journal, records)
    return part(Api)(directory, journal, proposals, approvals, executor, reconciler)


def _open_store(settings: Settings) -> Store:
    if settings.database_url is None:
        return SqliteStore(settings.state_dir / "broker.db", survive_power_loss=settings.survive_power_loss)
    from paperknife_reference.storage.postgres import PostgresStore

    return PostgresStore(settings.database_url, settings.timeout)
