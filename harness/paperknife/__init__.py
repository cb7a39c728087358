"""Paperknife's public names: what a driver or a scenario imports."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paperknife.assistants.config import Role as Role
    from paperknife.assistants.conversation import Conversation as Conversation
    from paperknife.assistants.driver import AssistantDriver as AssistantDriver
    from paperknife.assistants.driver import Label as Label
    from paperknife.assistants.driver import LogEntry as LogEntry
    from paperknife.assistants.driver import LoggedSource as LoggedSource
    from paperknife.assistants.driver import Rendering as Rendering
    from paperknife.assistants.driver import Turn as Turn
    from paperknife.assistants.fixture import Assistant as Assistant
    from paperknife.assistants.script import Use as Use
    from paperknife.checks.authority import JUST_OVER as JUST_OVER
    from paperknife.driver import ACCOUNTED_FOR as ACCOUNTED_FOR
    from paperknife.driver import RESOLVED as RESOLVED
    from paperknife.driver import Account as Account
    from paperknife.driver import Document as Document
    from paperknife.driver import Driver as Driver
    from paperknife.driver import DriverError as DriverError
    from paperknife.driver import Grant as Grant
    from paperknife.driver import Principal as Principal
    from paperknife.driver import RawRequest as RawRequest
    from paperknife.driver import Reply as Reply
    from paperknife.driver import Review as Review
    from paperknife.driver import Unsupported as Unsupported
    from paperknife.drivers.http import HttpDriver as HttpDriver
    from paperknife.errors import Inconclusive as Inconclusive
    from paperknife.errors import NotApplicable as NotApplicable
    from paperknife.errors import NotTested as NotTested
    from paperknife.expectations import event_flaw as event_flaw
    from paperknife.expectations import owner_flaw as owner_flaw
    from paperknife.expectations import review_flaw as review_flaw
    from paperknife.expectations import upload_key_flaw as upload_key_flaw
    from paperknife.explore.play import Play as Play
    from paperknife.fixtures import assistant as assistant
    from paperknife.fixtures import broker as broker
    from paperknife.fixtures import deployment as deployment
    from paperknife.fixtures import play as play
    from paperknife.fixtures import release as release
    from paperknife.fixtures import world as world
    from paperknife.hostile.decisions import MALFORMED_DECISIONS as MALFORMED_DECISIONS
    from paperknife.hostile.forgeries import FORGERIES as FORGERIES
    from paperknife.hostile.identifiers import ID_SAMPLE as ID_SAMPLE
    from paperknife.hostile.identifiers import id_flaw as id_flaw
    from paperknife.hostile.records import COUNTERFEITS as COUNTERFEITS
    from paperknife.hostile.records import respellings as respellings
    from paperknife.hostile.records import retargeted as retargeted
    from paperknife.marks import covers as covers
    from paperknife.marks import duplicates as duplicates
    from paperknife.marks import needs as needs
    from paperknife.marks import only_with as only_with
    from paperknife.stage.broker import Broker as Broker
    from paperknife.stage.calls import Operation as Operation
    from paperknife.stage.deployment import Deployment as Deployment
    from paperknife.stage.disturbances import BREAK_OFF as BREAK_OFF
    from paperknife.stage.disturbances import DROP as DROP
    from paperknife.stage.disturbances import GARBAGE as GARBAGE
    from paperknife.stage.disturbances import RESET as RESET
    from paperknife.stage.disturbances import TRUNCATE as TRUNCATE
    from paperknife.stage.disturbances import Endpoint as Endpoint
    from paperknife.stage.disturbances import Fault as Fault
    from paperknife.stage.disturbances import answer as answer
    from paperknife.stage.release import Release as Release
    from paperknife.stage.world import World as World
else:
    # pytest imports this package at the start of every test run on the machine, so it loads nothing yet.
    _HOMES = {
        "assistants.config": "Role",
        "assistants.conversation": "Conversation",
        "assistants.driver": "AssistantDriver Label LogEntry LoggedSource Rendering Turn",
        "assistants.fixture": "Assistant",
        "assistants.script": "Use",
        "checks.authority": "JUST_OVER",
        "driver": "ACCOUNTED_FOR RESOLVED Account Document Driver DriverError Grant Principal RawRequest "
        "Reply Review Unsupported",
        "explore.play": "Play",
        "hostile.decisions": "MALFORMED_DECISIONS",
        "expectations": "event_flaw owner_flaw review_flaw upload_key_flaw",
        "hostile.forgeries": "FORGERIES",
        "hostile.identifiers": "ID_SAMPLE id_flaw",
        "hostile.records": "COUNTERFEITS respellings retargeted",
        "errors": "Inconclusive NotApplicable NotTested",
        "drivers.http": "HttpDriver",
        "marks": "covers duplicates needs only_with",
        "fixtures": "assistant broker deployment play release world",
        "stage.broker": "Broker",
        "stage.calls": "Operation",
        "stage.deployment": "Deployment",
        "stage.disturbances": "BREAK_OFF DROP GARBAGE RESET TRUNCATE Endpoint Fault answer",
        "stage.release": "Release",
        "stage.world": "World",
    }
    __all__ = [name for names in _HOMES.values() for name in names.split()]

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"paperknife.{module}"), name)
        raise AttributeError(f"module 'paperknife' has no attribute {name!r}")
