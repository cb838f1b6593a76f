"""Whether the latest row counts of a job are odd, given its earlier ones.

>>> odd_counts([100, 104, 97, 0, 0, 0], 0)
OddCounts(runs=3, usual=100)
>>> odd_counts([100, 900, 400, 20], 0) is None
True
"""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

_LEAST_HISTORY = 3
_LEAST_SHARE = 0.3
_SWINGS = 3
# From this many counts on, the oddest of them may have been a fault of its own.
_FORGIVING = 5
# After this many runs, a new level other than zero is the usual one.
_MOST_RUNS = 7
_NEVER_EMPTY = 10
MOST_CHANCE = 1e-4


class OddCounts(NamedTuple):
    """The last `runs` counts are all far from `usual`, on one side."""

    runs: int
    usual: float


def odd_counts(
    counts: Sequence[float], erratic: int, most_chance: float = MOST_CHANCE
) -> OddCounts | None:
    """Among many `erratic` tables some look steady by luck, so each then needs more evidence."""
    known = len(counts) - _LEAST_HISTORY
    zeros = next((n for n, count in enumerate(reversed(counts)) if count), len(counts))
    if 0 < zeros <= known and min(counts[:-zeros][-_LEAST_HISTORY:]) >= _NEVER_EMPTY:
        return OddCounts(zeros, median(counts[:-zeros][-_MOST_RUNS:]))
    for runs in dict.fromkeys([zeros, *range(min(known, _MOST_RUNS), 0, -1)]):
        if (
            0 < runs <= known
            and _chance(counts[:-runs], counts[-runs:]) * (1 + erratic) <= most_chance
        ):
            return OddCounts(runs, median(counts[:-runs]))
    return None


def is_erratic(counts: Sequence[float]) -> bool:
    """Tell whether they vary widely, even without the least and the most."""
    inner = sorted(counts)[1:-1]
    return bool(inner) and inner[0] < (1 - _LEAST_SHARE) * inner[-1]


def _chance(earlier: Sequence[float], later: Sequence[float]) -> float:
    """How likely random counts are to lie as close as `earlier`, and then as far off as `later`."""
    usual = median(earlier)
    nearest = max(later) if later[-1] < usual else min(later)
    distance = (nearest - usual) * (-1 if later[-1] < usual else 1)
    if distance <= max(_LEAST_SHARE * usual, 1) or min(*earlier, *later) < 0:
        return 1
    by_swing = sorted(earlier, key=lambda count: abs(count - usual))
    steady = by_swing[:-1] if len(earlier) >= _FORGIVING else by_swing
    if distance <= _SWINGS * abs(steady[-1] - usual):
        return 1
    closeness = min(_closeness(by_swing), len(earlier) * _closeness(steady))
    return closeness * (min(nearest, usual) + 1) / (max(nearest, usual) + 1)


def _closeness(counts: Sequence[float]) -> float:
    return float((1 - (min(counts) + 1) / (max(counts) + 1)) ** (len(counts) - 1))
