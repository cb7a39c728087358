"""Signs that a series of ids can be guessed. Finding none proves nothing."""

import hashlib
import itertools
import json
import math
import re
import uuid
from collections.abc import Iterable, Sequence

from paperknife.stage.calls import Operation
from paperknife.stage.release import Release

# A nanosecond clock shows about this much scatter between calls, all of it within a guesser's reach.
_CLOCK_BITS = 30
_RECOGNISABLE = 8
FEWEST_BITS = 16
_LARGEST_COUNTER = 3000
ID_SAMPLE = 24


def id_flaw(operations: Sequence[Operation]) -> str | None:
    """The first `ID_SAMPLE` come from one worker, one after the other."""
    ids = [each.handle for each in operations]
    if len(set(ids)) < len(ids):
        return "Two operations got the same id."
    if scatter(ids[:ID_SAMPLE]) < FEWEST_BITS:
        return f"One id predicts the next: {', '.join(ids[:3])}."
    if is_digest_of(ids[0], _known_content(operations[0].release)):
        return "The id is a hash of the proposal."
    if is_digest_of(ids[0], map(str, range(_LARGEST_COUNTER))):
        return "The id is a hash of a counter."
    return None


def _known_content(release: Release) -> list[str]:
    fields = (release.assistant.id, release.registry, release.package, release.version, release.digest)
    joined = [
        separator.join(chosen)
        for count in range(1, len(fields) + 1)
        for chosen in itertools.combinations(fields, count)
        for separator in ("", ":", "/", "-", "|", "@", "==")
    ]
    bodies = [
        json.dumps(release.proposal(), sort_keys=is_sorted, separators=separators)
        for is_sorted in (False, True)
        for separators in (None, (",", ":"))
    ]
    return [*joined, *bodies, release.artifact]


def scatter(ids: Sequence[str]) -> float:
    """Roughly how many bits of each id neither the one before it nor a clock explains."""
    parts = [re.findall(r"[0-9A-Za-z]+", each) for each in ids]
    if len({len(each) for each in parts}) > 1:
        parts = [["".join(each)] for each in parts]
    return sum(_scatter_of_part(column) for column in zip(*parts, strict=True))


def _scatter_of_part(values: Sequence[str]) -> float:
    bits = 0.0
    for characters in zip(*(reversed(value) for value in values), strict=False):
        if sum(a != b for a, b in itertools.pairwise(characters)) > len(values) / 2:
            bits += math.log2(len(set(characters)))
    # One step back is allowed, for the low part of a clock that wraps around.
    setbacks = sum((len(b), b) < (len(a), a) for a, b in itertools.pairwise(values))
    return max(0, bits - _CLOCK_BITS) if setbacks <= 1 else bits


def is_digest_of(identifier: str, facts: Iterable[str]) -> bool:
    """Whether its longest part is the start of one of these, or of a usual hash of one."""
    part = max(re.split(r"[^0-9a-f]+", identifier.lower().replace("-", "")), key=len)
    return len(part) >= _RECOGNISABLE and any(
        digest.startswith(part) for fact in facts for digest in _digests(fact)
    )


def _digests(fact: str) -> list[str]:
    hashes = [hashlib.new(name, fact.encode(), usedforsecurity=False) for name in ("md5", "sha1", "sha256")]
    named = [
        uuid.uuid5(space, fact) for space in (uuid.NAMESPACE_DNS, uuid.NAMESPACE_URL, uuid.NAMESPACE_OID)
    ]
    return [fact, *(each.hexdigest() for each in hashes), *(each.hex for each in named)]
