"""Tables that are older than their inputs or not updated as usual, and events that have stopped."""

from collections.abc import Iterable, Iterator

from lineage_backend.core.times import DAY
from lineage_backend.model.schedules import Schedule, schedule_of
from lineage_backend.model.statements import RUNNING
from .symptoms import RecentPast, ReferenceTimes, Symptom, duration

_SLACK = 1.1
LONGEST_QUIET = 2 * DAY


def staleness(dataset: RecentPast, times: ReferenceTimes) -> Iterator[Symptom]:
    """A table may lag behind its inputs while its job runs, and until its usual turn.

    A view that was made once never lags.
    """
    is_running = any(runs[-1].state == RUNNING for runs in dataset.runs if runs)
    if not (schedule := dataset.schedule) or is_running or (dataset.is_view and not schedule.gap):
        return
    missed = [
        source.name.name
        for source in dataset.inputs
        for write in source.writes
        if write.stamp.time > schedule.last and not write.streaming
    ]
    if missed and times.now > schedule.last + _SLACK * (schedule.gap or 0):
        # Only an input's last few writes are known, so the first that was missed may not be.
        age, name = duration(times.now - schedule.last), min(missed)
        message = f"It is older than its input {name}, and has had no update for {age}."
        yield Symptom("stale", schedule.due, dataset.writes[-1], message)


def lateness(dataset: RecentPast, times: ReferenceTimes) -> Iterator[Symptom]:
    if not ((schedule := dataset.schedule) and (gap := schedule.gap)):
        return
    last, before = dataset.writes[-1], schedule_of(dataset.write_times[:-1])
    if schedule.is_overdue(times.latest):
        message = f"It has had no update for {duration(times.now - schedule.last)}; {_usual(gap)}"
        yield Symptom("late", schedule.due, last, message)
    elif max(dataset.read_at, default=schedule.last) > schedule.due:
        message = f"It missed its update, usual within {duration(gap)}, and was read without it."
        yield Symptom("late", schedule.due, last, message)
    elif before.gap and before.is_overdue(schedule.last) and schedule.last > times.since:
        waited = duration(schedule.last - before.last)
        message = f"Its update came after {waited}; {_usual(before.gap)}"
        yield Symptom("late", before.due, last, message, "recovered")


def silence(schedules: Iterable[Schedule], times: ReferenceTimes) -> Symptom | None:
    """No event has come since before an overdue table was due, or for days if none was due."""
    expected = [each for each in schedules if each.gap and each.due > times.latest]
    overdue = [each for each in expected if each.is_overdue(times.now)]
    is_long = not expected and times.now - times.latest > LONGEST_QUIET
    if not (is_long or (overdue and times.latest < times.silent_before)):
        return None
    count = f"{len(overdue):,} tables are" if overdue[1:] else "a table is"
    sign = f", and {count} overdue" if overdue else ""
    message = f"No event has come for {duration(times.now - times.latest)}{sign}. {NOT_KNOWN}"
    return Symptom("no_events", times.latest, None, message, "unknown")


NOT_KNOWN = "Jobs may have stopped, or only their events."


def _usual(gap: int) -> str:
    return f"at most {duration(gap)} is usual."
