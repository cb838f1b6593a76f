"""What a dataset's summary keeps of its checks: the results of each since it last passed.

That tells which fail and since when, however many runs have come since, with no run being read.
"""

from collections.abc import Iterable, Iterator
from heapq import nlargest
from operator import attrgetter
from typing import Literal, NamedTuple
from zlib import crc32

from more_itertools import map_reduce

from lineage_backend.core.times import DAY, END_OF_TIME
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import CheckResult
from lineage_backend_client.replies.health import CheckState, Outcome
from .order import Stamp, latest_of_each

# A fault counts for this long after others have begun to write over it.
FAULTS_LAST = 7 * DAY
RUNS_OF_A_LONG_FAULT = 200
# Some tools put a date into a check's name. Beyond this many, those of over a week ago go.
MOST_CHECKS = 1000

# Its name, and its column or "".
CheckName = tuple[str, str]
# `uncounted` is a failure or a skip. Only the table's other results tell which.
_Outcome = Outcome | Literal["uncounted"]


class Result(NamedTuple):
    """`rank` is that of its event's type. `run` is a short digest."""

    time: int
    rank: int = 0
    run: int = -1
    is_counted: bool = False


class Report(NamedTuple):
    """What a finding says of a result. `by` has only the id of its run, or else of its event."""

    result: Result
    is_error: bool
    by: Stamp
    kind: str
    actual: str
    expected: str
    job: JobName | None


class _Streak(NamedTuple):
    """There is one result for each run, the latest first."""

    results: tuple[Result, ...]
    last: Report


class CheckLog(NamedTuple):
    """`time` is that of its latest result."""

    time: int
    passed: Result | None
    unpassed: dict[_Outcome, _Streak]


CheckLogs = dict[CheckName, CheckLog]


class Standing(NamedTuple):
    """Only a check that is failing, or is still to be run, has a `report`."""

    state: CheckState
    since: int
    last_time: int
    report: Report | None = None


def name_of(check: CheckResult) -> CheckName:
    return check.name, check.column or ""


def logs_in(event: Event, checks: Iterable[CheckResult]) -> CheckLogs:
    by = Stamp(event.time, event.run_id or "", int(event.type), "" if event.run else event.id)
    job, is_dbt = (event.job.name, bool(event.job.dbt_kind)) if event.job else (None, False)
    return added_up(logged(each, by, job, is_dbt=is_dbt) for each in checks)


def logged(
    check: CheckResult, by: Stamp, job: JobName | None, *, is_dbt: bool
) -> tuple[CheckName, CheckLog]:
    outcome = _outcome(check, is_dbt)
    result = Result(by.time, by.rank, is_counted=bool(check.actual))
    if outcome == "passed":
        # With no run, it comes before a like-named check that fails in the same event.
        return name_of(check), CheckLog(by.time, result, {})
    result = result._replace(run=crc32((by.run_id or by.event_id).encode()))
    words = check.kind or "", check.actual or "", check.expected or "", job
    report = Report(result, not check.is_warning, Stamp(0, by.run_id, 0, by.event_id), *words)
    return name_of(check), CheckLog(by.time, None, {outcome: _Streak((result,), report)})


def merged_logs(a: CheckLogs, b: CheckLogs) -> CheckLogs:
    """Commutative, associative and idempotent."""
    return added_up([*a.items(), *b.items()]) if a and b else a or b


def added_up(logs: Iterable[tuple[CheckName, CheckLog]]) -> CheckLogs:
    by_name = map_reduce(logs, lambda each: each[0], lambda each: each[1])
    oldest = -END_OF_TIME
    if len(by_name) >= MOST_CHECKS:
        times = nlargest(MOST_CHECKS, (max(e.time for e in own) for own in by_name.values()))
        oldest = min(times[-1], times[0] - FAULTS_LAST)
    found = ((name, _as_one(own, Result(oldest))) for name, own in by_name.items())
    return {name: log for name, log in found if log.time >= oldest}


def _as_one(logs: list[CheckLog], oldest: Result) -> CheckLog:
    passed = max((e.passed for e in logs if e.passed and e.passed >= oldest), default=None)
    start = passed or oldest
    streaks = (each for log in logs for each in log.unpassed.items() if each[1].results[0] >= start)
    by_outcome = map_reduce(streaks, lambda each: each[0], lambda each: each[1])
    unpassed = {outcome: _joined(own, start) for outcome, own in by_outcome.items()}
    return CheckLog(max(each.time for each in logs), passed, unpassed)


def _joined(streaks: list[_Streak], start: Result) -> _Streak:
    results = (each for streak in streaks for each in streak.results if each >= start)
    latest = latest_of_each(results, attrgetter("run"), RUNS_OF_A_LONG_FAULT)
    return _Streak(latest, max(each.last for each in streaks))


def standings(logs: CheckLogs, written: int | None) -> dict[CheckName, Standing]:
    """A skip changes no failure, and counts only until the table is next `written`."""
    is_counted, found = has_counts(logs), {}
    for name, log in logs.items():
        outcomes = map_reduce(log.unpassed, lambda outcome: _decided(outcome, is_counted))
        written_after = (log.time if written is None else written) - log.time
        if written_after > FAULTS_LAST:
            found[name] = Standing("retired", log.time, log.time)
        elif "failed" in outcomes:
            found[name] = _standing("failing", log, outcomes["failed"])
        elif outcomes and written_after <= 0:
            found[name] = _standing("no_result", log, outcomes["no_result"])
        else:
            found[name] = Standing("passing" if log.passed else "no_result", log.time, log.time)
    return found


def faults(logs: CheckLogs, written: int | None) -> Iterator[tuple[CheckName, Standing]]:
    if any(log.unpassed for log in logs.values()):
        yield from (each for each in sorted(standings(logs, written).items()) if each[1].report)


def _standing(state: CheckState, log: CheckLog, outcomes: list[_Outcome]) -> Standing:
    results, report = _joined([log.unpassed[each] for each in outcomes], Result(-END_OF_TIME))
    return Standing(state, results[-1].time, log.time, report)


def has_counts(logs: CheckLogs) -> bool:
    """Tell whether the table's checks say what they have found."""
    failures = (each.last.result for log in logs.values() for each in log.unpassed.values())
    return any(each and each.is_counted for each in (*failures, *(e.passed for e in logs.values())))


def outcome_of(check: CheckResult, *, is_dbt: bool, is_counted: bool) -> Outcome:
    return _decided(_outcome(check, is_dbt), is_counted)


def _outcome(check: CheckResult, is_dbt: bool) -> _Outcome:
    """dbt reports a test that it skipped as failed, on no rows. Before 1.47, dbt-ol counts none."""
    if not (is_dbt and check.outcome == "failed" and check.actual in ("0", None)):
        return check.outcome
    return "no_result" if check.actual or check.is_named else "uncounted"


def _decided(outcome: _Outcome, is_counted: bool) -> Outcome:
    if outcome == "uncounted":
        return "no_result" if is_counted else "failed"
    return outcome
