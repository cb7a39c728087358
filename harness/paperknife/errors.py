"""The ways in which a run or a scenario can end without a judgement."""


class ConfigError(Exception):
    """Bad usage or configuration. The message names what is wrong and how to fix it."""


class Inconclusive(Exception):
    """This scenario proved nothing either way."""


class Aborted(Inconclusive):
    """The candidate or the world is gone or stuck, so no later scenario could prove anything."""


class NotTested(Exception):
    """The candidate lacks a capability that this scenario needs."""


class NotApplicable(Exception):
    """What this scenario attacks does not exist in the candidate."""


INTERRUPTED = "The run was interrupted."
STOPPED_EARLY = "The run was stopped at a violation (--fail-fast)."
