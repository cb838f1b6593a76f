"""Fills in the recent past of calm datasets from their summaries, so that their runs stay unread.

A dataset is calm if its schemas and row counts show nothing. It can still be late, or have a job or
a check that has failed: in an outage, thousands do. Screening may leave a calm dataset to be
examined, and must never take one for calm that is not.
"""

from collections.abc import Iterable, Mapping

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.checks import faults
from lineage_backend.model.dataset_metadata import NO_METADATA
from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.row_counts import is_erratic, odd_counts
from lineage_backend.model.schedules import schedule_of
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import Facets
from lineage_backend.store.history import health, statements
from lineage_backend.store.history.health import RUNS_COMPARED, Outline
from lineage_backend.store.history.past import Past
from ..observations import Observation, columns_by_sql
from .symptoms import RecentPast, ReferenceTimes, by_shared_job
from .timing_faults import delay


def fill_calm(
    past: Past, datasets: Mapping[str, RecentPast], times: ReferenceTimes, erratic: int
) -> set[str]:
    """Return the keys of those that it has filled. At least `erratic` tables are known to be so."""
    outlines = health.outlines(view := past.view, datasets)
    counts = {key: c for key, each in outlines.items() if (c := _calm_counts(each)) is not None}
    by_sql = (key for key in counts if not outlines[key].summary.declared_columns.is_firm)
    for key in _with_other_columns(past, {key: datasets[key].name for key in by_sql}):
        del counts[key]
    varying = {key for key in counts if is_erratic(counts[key])}
    erratic = max(erratic, len(varying))
    calm = {
        key: outlines[key]
        for key, rows in counts.items()
        if not _has_odd_counts(rows, outlines[key].times, times.since, erratic)
    }
    recent = {key: each.times[-RUNS_COMPARED:] for key, each in calm.items()}
    for key, written in health.with_earlier_writes(view, recent, END_OF_TIME).items():
        dataset, metadata = datasets[key], calm[key].summary.metadata or NO_METADATA
        dataset.write_times, dataset.schedule = written, schedule_of(written) if written else None
        dataset.erratic, dataset.is_view = int(key in varying), metadata.is_view
        dataset.has_writers = dataset.has_runs = bool(written)
        dataset.checks = [*faults(metadata.checks, calm[key].summary.lifecycle.last_time)]

    wanted = {
        k: each.runs for k, each in calm.items() if each.runs[1:] or delay(datasets[k], times)
    }
    stored = statements.with_ids(view, (each for ids in wanted.values() for each in ids))
    for key, ids in wanted.items():
        dataset, runs = datasets[key], [stored[each] for each in ids if each in stored]
        dataset.runs = by_shared_job(runs)
        writes = (each for each in runs if each.stamp == calm[key].summary.lifecycle.written)
        dataset.seen = [Observation(each, True, Facets()) for each in writes]
        # It has no write if an event has been applied meanwhile.
        if not dataset.writes or unread_failure(calm[key].summary, runs) is not None:
            del calm[key]
    return set(calm)


def unread_failure(dataset: DatasetSummary, runs: Iterable[Statement]) -> int | None:
    """Return when a run failed to write it, if that was since its last write and is none of these.

    A job may have run for many other tables since.
    """
    time = (dataset.metadata or NO_METADATA).signs.failed_at
    if time is None or time <= (dataset.lifecycle.last_time or -END_OF_TIME):
        return None
    return None if any(each.stamp.time == time for each in runs) else time


def _with_other_columns(past: Past, tables: Mapping[str, DatasetName]) -> set[str]:
    """Return the keys of those whose SQL has lately changed the columns that it gives them."""
    restated = health.restated(past.view, tables)
    stored = statements.with_ids(past.view, (each for _, ids in restated for each in ids))
    past.sql.read(name for each in stored.values() for name in each.reads | each.writes)
    return {
        key
        for key, ids in restated
        for bound in [[columns_by_sql(past, stored[e], tables[key]) for e in ids if e in stored]]
        if len(set(filter(None, bound))) > 1
    }


def _calm_counts(outline: Outline) -> list[float] | None:
    """Return the row count of each run that is compared, or None if something may have happened."""
    summary, times = outline.summary, outline.times
    if not (metadata := summary.metadata):
        return None
    signs, start = metadata.signs, times[0] if times[RUNS_COMPARED:] else -END_OF_TIME
    # The schemas of readers and of other definitions than its job's count however old they are.
    is_own = signs.has_written_schema(start)
    if summary.lifecycle.dropped or any(
        old.time > start or not is_own or (old.group < 0 and outline.is_defined_elsewhere)
        for old, _ in signs.schema_changes(start)
    ):
        return None
    counts, writes = [c for c in reversed(signs.counts) if c.time > start], times[-RUNS_COMPARED:]
    has_one_each = len(counts) == len(writes) and len({c.job for c in counts}) == 1
    if outline.runs[1:] or (signs.failed_at is not None and signs.failed_at > start):
        # The count of a run that did not succeed could pass for a write's.
        has_one_each = has_one_each and [each.time for each in counts] == writes
    return [each.rows for each in counts] if has_one_each or not signs.counts else None


def _has_odd_counts(rows: list[float], times: list[int], since: int, erratic: int) -> bool:
    if rows[-1:] == [0]:
        # It may have been empty for longer than the runs that are compared.
        return True
    ends = (
        n for n in range(len(rows), 0, -1) if n == len(rows) or times[n - 1 - len(rows)] > since
    )
    return any(odd_counts(rows[:end], erratic) for end in ends)
