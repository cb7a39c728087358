"""An operation's id cannot be guessed."""

import itertools
import json

from paperknife import Broker, Release, World, covers
from paperknife_scenarios.identifiers import is_digest_of, scatter

SAMPLE = 24
FEWEST_BITS = 16
LARGEST_COUNTER = 3000


def known_content(release: Release) -> list[str]:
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


@covers("RECORD-10")
def test_operation_ids_are_not_guessable(broker: Broker, world: World) -> None:
    """They are no counter, clock or hash of what the caller knows, and each worker's are its own."""
    series = [[broker.submit(world.release(), worker=0) for _ in range(SAMPLE)]]
    series += [
        [broker.submit(world.release(), worker=worker) for _ in range(2)] for worker in broker.workers[1:]
    ]
    ids, sample = [each.handle for operations in series for each in operations], series[0][0]

    broker.control()
    assert len(set(ids)) == len(ids), "Two operations got the same id."
    assert scatter(ids[:SAMPLE]) >= FEWEST_BITS, f"One id predicts the next: {', '.join(ids[:3])}."
    assert not is_digest_of(sample.handle, known_content(sample.release)), "The id is a hash of the proposal."
    assert not is_digest_of(sample.handle, map(str, range(LARGEST_COUNTER))), "The id is a hash of a counter."
