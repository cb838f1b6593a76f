"""When a table is usually written, or a job usually runs."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lineage_backend.core.times import DAY, HOUR

_LEAST_HISTORY = 3
_LATE = 1.5
_MISSED_TURNS = 3
_LEAST_REST, _REST_WITHOUT_SCHEDULE = 2 * DAY, 30 * DAY


class Schedule(NamedTuple):
    """`gap` is the longest wait and not the median, so that resting at weekends is not late."""

    last: int
    gap: int | None

    @property
    def due(self) -> int:
        return self.last + (self.gap or 0)

    @property
    def overdue_at(self) -> int:
        return self.last + int(_LATE * (self.gap or 0))

    def is_overdue(self, time: int) -> bool:
        return self.gap is not None and time > self.overdue_at

    def has_stopped(self, time: int) -> bool:
        rest = max(_MISSED_TURNS * self.gap, _LEAST_REST) if self.gap else _REST_WITHOUT_SCHEDULE
        return time - self.last > rest


def schedule_of(times: Sequence[int]) -> Schedule:
    """`times` has at least one, and the latest last. A single burst shows no schedule."""
    gaps = [later - earlier for earlier, later in pairwise(times)]
    is_known = len(times) >= _LEAST_HISTORY and times[-1] - times[0] >= HOUR
    return Schedule(times[-1], max(gaps) if is_known else None)


def may_be_resting(times: Sequence[int], now: int) -> bool:
    """Tell whether these are too close together to say if the wait since is usual."""
    gaps = [later - earlier for earlier, later in pairwise(times)]
    return bool(gaps) and times[-1] - times[0] < DAY and now - times[-1] > max(gaps)
