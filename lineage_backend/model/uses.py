"""Adds up who has run a query, so that neither order nor a log that is loaded twice matters."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from more_itertools import map_reduce

from lineage_backend.core.times import DAY
from lineage_backend.openlineage.facets import Use

# Long enough for a report that is made once a year.
KEPT_FOR = 400 * DAY
_MOST_KEPT = 20_000
UNNAMED_USER = "(no name)"


class UseCount(NamedTuple):
    times: int
    last: int

    def plus(self, other: "UseCount") -> "UseCount":
        return UseCount(self.times + other.times, max(self.last, other.last))


def merged_uses(a: Iterable[Use], b: Iterable[Use]) -> tuple[Use, ...]:
    """The latest comes last."""
    every = sorted({*a, *b})[-_MOST_KEPT:]
    return tuple(each for each in every if each.last > every[-1].last - KEPT_FOR)


def counts_by_user(uses: Iterable[Use]) -> dict[str, UseCount]:
    return dict(map_reduce(uses, lambda each: each.user, reducefunc=_count))


def _count(uses: list[Use]) -> UseCount:
    """Periods that overlap may have the same runs. So it is the best sum of those that do not."""
    ends, best = [each.last for each in uses], [0]
    for number, each in enumerate(uses):
        best.append(max(best[-1], best[bisect_left(ends, each.first, hi=number)] + each.times))
    return UseCount(best[-1], ends[-1])
