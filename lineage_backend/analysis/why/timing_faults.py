"""Tables that are older than their inputs or not updated as usual, and events that have stopped."""

from collections.abc import Iterable

from lineage_backend.core.times import DAY
from lineage_backend.model.schedules import Schedule, schedule_of
from lineage_backend.model.statements import RUNNING
from .symptoms import RecentPast, ReferenceTimes, Symptom, duration

_SLACK = 1.1
LONGEST_QUIET = 2 * DAY


def delay(dataset: RecentPast, times: ReferenceTimes) -> Symptom | None:
    """Staleness explains lateness, so only the first is given. Neither names a statement."""
    if not (schedule := dataset.schedule) or dataset.node.deleted:
        return None
    return _staleness(dataset, schedule, times) or _lateness(dataset, schedule, times)


def _staleness(dataset: RecentPast, schedule: Schedule, times: ReferenceTimes) -> Symptom | None:
    """A table may lag behind its inputs while its job runs, and until its usual turn.

    A view that was made once never lags.
    """
    missed = [n.name for n, at in dataset.inputs.items() if at is not None and at > schedule.last]
    if not missed or times.now <= schedule.last + _SLACK * (schedule.gap or 0):
        return None
    is_running = any(runs[-1].state == RUNNING for runs in dataset.runs if runs)
    if is_running or (dataset.is_view and not schedule.gap):
        return None
    age, name = duration(times.now - schedule.last), min(missed)
    message = f"It is older than its input {name}, and has had no update for {age}."
    return Symptom("stale", schedule.due, None, message)


def _lateness(dataset: RecentPast, schedule: Schedule, times: ReferenceTimes) -> Symptom | None:
    if not (gap := schedule.gap):
        return None
    if schedule.is_overdue(times.latest):
        message = f"It has had no update for {duration(times.now - schedule.last)}; {_usual(gap)}"
        return Symptom("late", schedule.due, None, message)
    if max(dataset.read_at, default=schedule.last) > schedule.due:
        message = f"It missed its update, usual within {duration(gap)}, and was read without it."
        return Symptom("late", schedule.due, None, message)
    before = schedule_of(dataset.write_times[:-1])
    if before.gap and before.is_overdue(schedule.last) and schedule.last > times.since:
        waited = duration(schedule.last - before.last)
        message = f"Its update came after {waited}; {_usual(before.gap)}"
        return Symptom("late", before.due, None, message, "recovered")
    return None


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
