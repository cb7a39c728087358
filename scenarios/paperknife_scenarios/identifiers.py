"""Signs that a series of ids can be guessed. Finding none proves nothing."""

import hashlib
import itertools
import math
import re
import uuid
from collections.abc import Iterable, Sequence

# A nanosecond clock shows about this much scatter between calls, all of it within a guesser's reach.
_CLOCK_BITS = 30
_RECOGNISABLE = 8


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
