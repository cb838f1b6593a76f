"""What counts as far from usual."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

LEAST_HISTORY = 3
_LEAST_SHARE = 0.3
_SWINGS = 3
# From this many values on, the oddest of them is taken for a fault of its own.
_FORGIVING = 5


def usual_count(earlier: Sequence[float], count: float) -> float | None:
    """Return the usual count if this one is far from it."""
    if len(earlier) < LEAST_HISTORY:
        return None
    usual = median(earlier)
    swings = sorted(abs(each - usual) for each in earlier)
    swing = swings[-2 if len(swings) >= _FORGIVING else -1]
    is_far = abs(count - usual) > max(_SWINGS * swing, _LEAST_SHARE * abs(usual), 1)
    return usual if is_far else None


def longest_gap(write_times: Sequence[int]) -> int | None:
    """The longest, and not the median, so that a job that rests at weekends is not late."""
    gaps = [later - earlier for earlier, later in pairwise(write_times)]
    return max(gaps) or None if len(write_times) >= LEAST_HISTORY else None
