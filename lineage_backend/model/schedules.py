"""When a table is usually written, or a job usually runs."""

from collections.abc import Sequence
from operator import sub
from typing import NamedTuple

from lineage_backend.core.times import DAY, HOUR

_LEAST_HISTORY = 3
_LATE = 1.5
_MISSED_TURNS = 3
# Whatever its schedule, nothing has stopped that has rested for less.
LEAST_REST = 2 * DAY
_REST_WITHOUT_SCHEDULE = 30 * DAY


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
        rest = max(_MISSED_TURNS * self.gap, LEAST_REST) if self.gap else _REST_WITHOUT_SCHEDULE
        return time - self.last > rest


def schedule_of(times: Sequence[int]) -> Schedule:
    """`times` has at least one, and the latest last. A single burst shows no schedule."""
    is_known = len(times) >= _LEAST_HISTORY and times[-1] - times[0] >= HOUR
    return Schedule(times[-1], _longest_gap(times) if is_known else None)


def may_be_resting(times: Sequence[int], now: int) -> bool:
    """Tell whether these are too close together to say if the wait since is usual."""
    return len(times) > 1 and times[-1] - times[0] < DAY and now - times[-1] > _longest_gap(times)


def is_to_come_again(times: Sequence[int], now: int) -> bool:
    """Tell whether something has come more than once, and is not overdue."""
    return len(set(times)) > 1 and not Schedule(times[-1], _longest_gap(times)).is_overdue(now)


def is_to_go_on(times: Sequence[int], now: int) -> bool:
    """Likewise, and has not stopped. That takes longer."""
    return len(set(times)) > 1 and not Schedule(times[-1], _longest_gap(times)).has_stopped(now)


def _longest_gap(times: Sequence[int]) -> int:
    return int(max(map(sub, times[1:], times)))
