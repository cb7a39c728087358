"""What a search tried, in words and as a grid."""

from paperknife.history.header import Search

MARKS = {"clean": ".", "violation": "X", "not reached": "-", "no proof": "?", "not tried": " "}


def grid_lines(search: Search) -> list[str]:
    """Each disturbance has a letter, so that the grid fits a terminal."""
    if not search.grid:
        return []
    columns = list(dict.fromkeys(name for row in search.grid.values() for name in row))
    letters = dict(zip(columns, "abcdefghijklmnopqrstuvwxyz", strict=False))
    width = max(map(len, search.grid))
    return [
        f"{'':{width}}  {' '.join(letters.values())}",
        *(
            f"{call:{width}}  {' '.join(MARKS[row.get(name, 'not tried')] for name in columns)}".rstrip()
            for call, row in search.grid.items()
        ),
        ", ".join(f"{letter} {name}" for name, letter in letters.items()),
        ", ".join(f"{mark.strip() or 'blank'} {meaning}" for meaning, mark in MARKS.items()),
    ]


def search_lines(search: Search) -> list[str]:
    cells = [result for row in search.grid.values() for result in row.values()]
    trials = ", ".join(f"{count} {kind}" for kind, count in search.trials.items())
    states = ", ".join(f"{state} {count}" for state, count in search.states.items())
    return [
        f"Trials: {trials or 'none'}; {search.proved_nothing} proved nothing.",
        f"Single disturbances: {len(cells) - cells.count('not tried')} of {len(cells)} tried.",
        f"Generated examples that reached each state: {states or 'none'}.",
        f"Faults and holds: {search.faults_fired} fired, of {search.faults_armed} armed.",
        *(
            f"{each.requirement}: shrunk to {len(each.steps)} steps, which repeat it in {each.repeats} of "
            f"{each.runs} runs; written to {each.file}"
            for each in search.found
        ),
    ]
