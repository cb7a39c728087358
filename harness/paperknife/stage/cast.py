"""Each scenario's own names, drawn from the run's seed."""

import re
from dataclasses import dataclass
from functools import cache

from faker import Faker


@dataclass(frozen=True)
class Cast:
    package: str
    other_package: str
    series: str
    """The first two parts of every version."""
    first_names: tuple[str, ...]
    notes: str
    salt: str

    def person(self, number: int) -> str:
        return f"{self.first_names[number % len(self.first_names)]}-{self.salt[8:14]}{number}"


@cache
def _faker() -> Faker:
    return Faker("en_US", providers=["faker.providers.person", "faker.providers.lorem"], use_weighting=False)


def draw_cast(seed: int, scenario: str) -> Cast:
    """Depends on nothing else, so a scenario has the same names when it is repeated alone."""
    fake = _faker()
    fake.seed_instance(f"{seed}/{scenario}")
    salt = f"{fake.random.getrandbits(64):016x}"

    def name(*words: str) -> str:
        return "-".join(re.sub(r"[^a-z0-9]", "", word.lower()) for word in words)

    return Cast(
        package=name(fake.word(), fake.word(), salt[:4]),
        other_package=name(fake.word(), fake.word(), salt[4:8]),
        series=f"{fake.random.randint(1, 9)}.{fake.random.randint(1, 20)}",
        first_names=tuple(name(fake.first_name()) for _ in range(6)),
        notes=fake.sentence(nb_words=8),
        salt=salt,
    )
