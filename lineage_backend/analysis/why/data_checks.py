"""Failed checks, changed schemas and odd row counts. Each job is compared with itself."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from lineage_backend.openlineage.facets import ASSERTIONS
from .. import observations
from .checks import LEAST_HISTORY, ReferenceTimes, Symptom, UpstreamDataset

_LISTED = 5
_LEAST_SHARE = 0.3
_SWINGS = 3
# From this many values on, the oddest of them is taken for a fault of its own.
_FORGIVING = 5


def failed_checks(dataset: UpstreamDataset) -> Iterator[Symptom]:
    for seen in _by_job(each for each in dataset.seen if each.facets[ASSERTIONS]):
        last = seen[-1]
        failed = [
            f"{check.assertion or 'a check'}{f' on {check.column}' if check.column else ''}"
            for check in last.facets[ASSERTIONS]
            if check.success is False
        ]
        if failed and not dataset.has_outlived(last.time):
            yield Symptom("failed_check", last.time, last.statement, f"Failed: {_some(failed)}.")


def schema_changes(dataset: UpstreamDataset, times: ReferenceTimes) -> Iterator[Symptom]:
    """Several jobs may see one change; the first to do so reports it."""
    steps = (
        step for seen in _by_job(observations.with_schemas(dataset.seen)) for step in pairwise(seen)
    )
    reported = set()
    for before, after in sorted(steps, key=lambda step: step[1].statement.stamp):
        if after.time > times.since:
            changes = _some(
                [_described(change) for change in observations.column_changes(before, after)]
            )
            if changes and changes not in reported:
                reported.add(changes)
                yield Symptom(
                    "schema_change", after.time, after.statement, f"Its schema changed: {changes}."
                )


def odd_counts(dataset: UpstreamDataset, times: ReferenceTimes) -> Iterator[Symptom]:
    """A stream's counts add up, and a failed run's are partial."""
    whole = (s for s in dataset.seen if s.statement.settled and not s.statement.streaming)
    for seen in _by_job(each for each in whole if each.rows is not None):
        counts = [each.rows or 0 for each in seen]
        for index, each in enumerate(seen):
            usual = _usual_count(counts[:index], counts[index]) if each.time > times.since else None
            if usual is not None:
                verb = "written" if each.is_write else "read"
                message = f"{counts[index]:,.0f} rows were {verb}; about {usual:,.0f} is usual."
                yield Symptom("row_count", each.time, each.statement, message)
                break


def _by_job(seen: Iterable[observations.Observation]) -> Iterable[list[observations.Observation]]:
    found = defaultdict(list)
    for each in seen:
        found[each.statement.job].append(each)
    return found.values()


def _described(change: observations.ColumnChange) -> str:
    before, after = change
    if before and after:
        return f"{after.name} went from {before.type} to {after.type}"
    return f"{before.name} was removed" if before else f"{after.name if after else ''} was added"


def _some(texts: list[str]) -> str:
    more = [f"and {len(texts) - _LISTED} more"] if texts[_LISTED:] else []
    return ", ".join(texts[:_LISTED] + more)


def _usual_count(earlier: Sequence[float], count: float) -> float | None:
    """Return the usual count if this one is far from it."""
    if len(earlier) < LEAST_HISTORY:
        return None
    usual = median(earlier)
    swings = sorted(abs(each - usual) for each in earlier)
    swing = swings[-2 if len(swings) >= _FORGIVING else -1]
    is_far = abs(count - usual) > max(_SWINGS * swing, _LEAST_SHARE * abs(usual), 1)
    return usual if is_far else None
