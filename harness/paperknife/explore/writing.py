"""A finding as a scenario that the user can commit."""

import math
import textwrap

from paperknife.explore.plan import Plan
from paperknife.report.text import inert

_MISS = 0.01
_MOST_ATTEMPTS = 40


def scenario_source(name: str, requirement: str, headline: str, plan: Plan, repeat_rate: float) -> str:
    """A race gets as many attempts as it takes to miss it only one time in a hundred."""
    attempts = 1 if repeat_rate == 1 else math.log(_MISS) / math.log(1 - max(repeat_rate, _MISS))
    repeated = attempts > 1
    words = inert(headline).replace("\\", "/").replace('"', "'")
    docstring = "\n    ".join(textwrap.wrap(words, 100))
    lines = [
        '"""Found by `paperknife explore`."""\n',
        *(["import pytest\n"] if repeated else []),
        f"from paperknife import Play, covers{', duplicates' if plan.duplicates else ''}\n",
        'pytest_plugins = ["paperknife.fixtures"]\n\n',
        f'@covers("{requirement}")',
        *([f'@duplicates("{plan.duplicates}")'] if plan.duplicates else []),
        *(
            [f'@pytest.mark.parametrize("attempt", range({min(math.ceil(attempts), _MOST_ATTEMPTS)}))']
            if repeated
            else []
        ),
        f"def {name}(play: Play{', attempt: int' if repeated else ''}) -> None:",
        f'    """{docstring}"""',
        *(f"    {each}" for each in plan.moves),
        "    play.finish()\n",
    ]
    return "\n".join(lines)
