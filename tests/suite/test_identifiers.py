import base64
import hashlib
import random
import uuid

import pytest

from paperknife.hostile.identifiers import FEWEST_BITS, ID_SAMPLE, is_digest_of, scatter


def moments(dice):
    now = 1_800_000_000 * 10**9
    for _ in range(ID_SAMPLE):
        now += dice.randrange(2 * 10**6, 40 * 10**6)
        yield now


GUESSABLE = {
    "counter": lambda number, now, dice: str(995 + number),
    "prefixed counter": lambda number, now, dice: f"op-5f3a9c1e77d04b2a-{number:05}",
    "milliseconds": lambda number, now, dice: str(now // 10**6),
    "nanoseconds": lambda number, now, dice: f"{now:x}",
    "time and two digits": lambda number, now, dice: f"{now // 10**6}-{dice.randrange(100):02}",
    "time uuid": lambda number, now, dice: str(uuid.UUID(fields=(now // 100 % 2**32, 7, 1, 1, 1, 99))),
}
UNGUESSABLE = {
    "uuid4": lambda number, now, dice: str(uuid.UUID(int=dice.getrandbits(128), version=4)),
    "time and then random": lambda number, now, dice: f"{now // 10**6:012x}{dice.getrandbits(74):019x}",
    "counter and random": lambda number, now, dice: f"{number}-{dice.getrandbits(64):016x}",
    "url-safe": lambda number, now, dice: base64.urlsafe_b64encode(dice.randbytes(12)).decode(),
    "large integer": lambda number, now, dice: str(dice.getrandbits(53)),
    "eight hex digits": lambda number, now, dice: f"{dice.getrandbits(32):08x}",
}


@pytest.mark.parametrize("scheme", [*GUESSABLE, *UNGUESSABLE])
def test_scatter_tells_the_usual_schemes_apart(scheme):
    make = (GUESSABLE | UNGUESSABLE)[scheme]
    for seed in range(200):
        dice = random.Random(seed)
        ids = [make(number, now, dice) for number, now in enumerate(moments(dice))]
        assert (scatter(ids) >= FEWEST_BITS) == (scheme in UNGUESSABLE), ids


def test_a_hash_of_something_known_is_recognised_and_a_random_id_is_not():
    assert is_digest_of(f"op_{hashlib.sha256(b'known').hexdigest()[:12]}", ["other", "known"])
    assert is_digest_of(str(uuid.uuid5(uuid.NAMESPACE_URL, "known")), ["known"])
    assert not is_digest_of("5f3a9c1e77d04b2a", ["known"])
