"""Rounds to a median and a spread, and those to Markdown."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

Rounds = Sequence[float]


class Size(NamedTuple):
    """`scale` shrinks every count, for a trial whose figures mean nothing."""

    scale: float
    rounds: int

    def of(self, full: int, least: int = 2) -> int:
        return max(least, round(full * self.scale))

    @property
    def tables(self) -> int:
        return self.of(200) * 10


class Target(NamedTuple):
    limit: float
    is_least: bool = False

    def verdict(self, value: float) -> str:
        is_met = value >= self.limit if self.is_least else value <= self.limit
        bound = f"{'at least' if self.is_least else 'at most'} {number(self.limit)}"
        return f"{bound}: {'met' if is_met else '**missed**'}"


class Table:
    """Prints each row as it comes, since a run is long."""

    def __init__(self, title: str, *columns: str) -> None:
        print(f"\n### {title}\n")
        self.row(*columns)
        print(f"|{'---|' * len(columns)}")

    def row(self, *cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    def compare(self, work: str, base: Rounds, ours: Rounds, target: Target | None) -> None:
        """A ratio is taken within each round, whose two sides ran one right after the other."""
        each = ratios(ours, base)
        verdict = target.verdict(median(each)) if target else ""
        self.row(work, spread(base), spread(ours), spread(each), verdict)


def ratios(ours: Rounds, base: Rounds) -> list[float]:
    return [a / b for a, b in zip(ours, base, strict=True)]


def number(value: float) -> str:
    size = abs(value)
    return f"{value:,.0f}" if size >= 100 else f"{value:.1f}" if size >= 2 else f"{value:.2f}"


def spread(rounds: Rounds) -> str:
    middle = number(median(rounds))
    return f"{middle} ({number(min(rounds))} to {number(max(rounds))})" if rounds[1:] else middle


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
