"""What the sections share: their texts, their sizes and a broker."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from bench.texts import Texts
from tests.harness.kafka import Kafka


@dataclass
class Bench:
    texts: Texts
    kafka: Callable[[], Kafka]
    """It starts when a section first asks for it."""
    rounds: int = 3

    def sized(self, size: int) -> int:
        return max(2, round(size * self.texts.scale))

    def medians(self, measure: Callable[[], tuple[float, ...]]) -> list[float]:
        """Each figure's median over the rounds. A ratio is taken within its round, as the machine's speed drifts."""
        return list(map(median, zip(*(measure() for _ in range(self.rounds)), strict=True)))
