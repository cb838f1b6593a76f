"""Whether a job will come back to something that only some of its runs have done."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from lineage_backend.core.times import DAY
from lineage_backend.naming.names import DatasetName
from .schedules import Schedule, is_to_come_again

# What a job has done once, and for no longer than a week, may be its work at the end of a month.
_LONGEST_TURN = 7 * DAY
_MONTH = 30 * DAY


class LikeRuns(NamedTuple):
    """Runs of one job that did the same. `latest` is the id of one, and `times` are in order."""

    latest: str
    times: Sequence[int]
    are_successes: bool
    reads: Collection[DatasetName]


class JobHistory:
    """Time counts up to the job's last success, so a job that rests gives nothing up."""

    def __init__(self, groups: Collection[LikeRuns]) -> None:
        self.groups = sorted(groups, key=lambda each: each.times[-1])
        successes = [each for each in self.groups if each.are_successes]
        self._successes = sorted(time for each in successes for time in each.times)
        self._as_today = successes[-1].times if successes else ()

    @property
    def has_changed_often(self) -> bool:
        """Often enough to have left something, come back to it, and left it again."""
        spans = [each.times for each in self.groups if each.are_successes]
        return len(spans) > 3 or any(a[-1] > b[0] for a, b in pairwise(spans))

    def keeps_coming_back_to(self, some: Collection[LikeRuns]) -> bool:
        """It has done so after a success of another kind, and the next time is not overdue."""
        times = sorted(time for each in some for time in each.times)
        own = sum(_count_between(each.times, times) for each in some if each.are_successes)
        if not some or _count_between(self._successes, times) <= own:
            return False
        return is_to_come_again(times, self._successes[-1])

    def may_come_back_to(self, some: Collection[LikeRuns]) -> bool:
        """It has gone back to what it did before these, so they were no change for good."""
        times = sorted(time for each in some if each.are_successes for time in each.times)
        if not (times and self._as_today[0] < times[0] and times[-1] < self._as_today[-1]):
            return False
        is_short = times[-1] - times[0] <= _LONGEST_TURN
        return is_short and not Schedule(times[-1], _MONTH).is_overdue(self._successes[-1])


def _count_between(times: Sequence[int], ends: Sequence[int]) -> int:
    return max(bisect_left(times, ends[-1]) - bisect_right(times, ends[0]), 0)
