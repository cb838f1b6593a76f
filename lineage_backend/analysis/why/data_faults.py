"""Failed checks, changed schemas and odd row counts. Each job is compared with itself."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lineage_backend.model.order import Stamp
from lineage_backend.model.row_counts import odd_counts
from lineage_backend.naming.names import column_identity
from lineage_backend.store.history.past import Past
from ..observations import ColumnChange, Observation, column_changes, with_schemas
from .symptoms import RecentPast, ReferenceTimes, Symptom, some


def runs_named(dataset: RecentPast) -> list[Stamp]:
    """Return those of its failing checks, and that of the first which is still to be run."""
    failing = [each for _, each in dataset.checks if each.state == "failing"]
    unrun = [each for _, each in dataset.checks if each.state == "no_result"]
    return [each.report.by for each in (*failing, *unrun[:1]) if each.report]


def failed_checks(past: Past, dataset: RecentPast) -> Iterator[Symptom]:
    runs, unrun = past.with_stamps(runs_named(dataset)), []
    for (name, column), (state, since, _, report) in dataset.checks:
        assert report, "a fault has one"
        _, is_error, by, kind, actual, expected, _ = report
        if state == "no_result":
            unrun.append((name, since, runs.get(by)))
            continue
        place = f" on {column}" if column and column not in name else ""
        wanted = f", where {expected} is expected" if expected else ""
        found = f": it found {actual}{wanted}" if actual else ""
        message = f"{name}{place} {'fails' if is_error else 'warns'}{found}."
        failure = Symptom("failed_check", since, runs.get(by), message, subject=kind)
        yield failure if is_error else failure._replace(kind="check_warning", state="warning")
    if unrun:
        names, times, statements = zip(*unrun, strict=True)
        message = f"Skipped, or could not run: {some(list(names))}."
        yield Symptom("skipped", min(times), statements[0], message, "unknown")


def schema_changes(past: Past, dataset: RecentPast, times: ReferenceTimes) -> Iterator[Symptom]:
    """Several jobs may see one change; the first to do so reports it.

    An older change is given only if it removed a column, since that may still be needed. One that
    brings a column back is a repair.
    """
    steps = [
        (before, after, seen[:place], seen[-1])
        for seen in _by_job(with_schemas(past, dataset.name, dataset.seen))
        for place, (before, after) in enumerate(pairwise(seen))
        if before.fields != after.fields
    ]
    reported = set()
    for before, after, earlier, last in sorted(steps, key=lambda step: step[1].statement.stamp):
        standing = {_column_of(change) for change in column_changes(before, last)}
        changes = [each for each in column_changes(before, after) if _column_of(each) in standing]
        changes = [each for each in changes if after.time > times.since or not each.after]
        changes = [c for c in changes if not any(c.after in each.fields for each in earlier)]
        if changes and (words := some(list(map(_described, changes)))) not in reported:
            reported.add(words)
            columns = tuple((c.before.name, not c.after) for c in changes if c.before)
            message = f"Its schema changed: {words}."
            yield Symptom(
                "schema_change", after.time, after.statement, message, "warning", words, columns
            )


def counted_runs(dataset: RecentPast) -> Iterable[list[Observation]]:
    """A stream's counts add up, and a failed run's are partial."""
    whole = (s for s in dataset.seen if s.statement.settled and not s.statement.streaming)
    return _by_job(each for each in whole if each.rows is not None)


def odd_rows(dataset: RecentPast, times: ReferenceTimes, erratic: int) -> Iterator[Symptom]:
    """Counts that are odd now, or else the last that were since `times.since`."""
    for seen in counted_runs(dataset):
        counts = [each.rows or 0 for each in seen]
        ends = [
            len(seen),
            *(n for n in range(len(seen) - 1, 0, -1) if seen[n - 1].time > times.since),
        ]
        for end in ends:
            if odd := odd_counts(counts[:end], erratic):
                first, last = seen[end - odd.runs], seen[end - 1]
                verb = "written" if last.is_write else "read"
                again = f", the last of {odd.runs} odd counts in a row" if odd.runs > 1 else ""
                message = (
                    f"{last.rows:,.0f} rows were {verb}{again}; about {odd.usual:,.0f} is usual."
                )
                symptom = Symptom("row_count", first.time, last.statement, message)
                yield symptom if end == len(seen) else symptom._replace(state="recovered")
                break


def _by_job(seen: Iterable[Observation]) -> Iterable[list[Observation]]:
    """What a job's definition lists is not compared with what its runs do."""
    found = defaultdict(list)
    for each in seen:
        found[each.statement.shared_job, each.statement.state is None].append(each)
    return found.values()


def _column_of(change: ColumnChange) -> str:
    field = change.before or change.after
    return column_identity(field.name) if field else ""


def _described(change: ColumnChange) -> str:
    before, after = change
    if before and after:
        return f"{after.name} went from {before.type} to {after.type}"
    return f"{before.name} was removed" if before else f"{after.name if after else ''} was added"
