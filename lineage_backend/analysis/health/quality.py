"""The state and the history of each check on a dataset, whichever job ran it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import Literal, NamedTuple

from more_itertools import last

from lineage_backend.catalog.lookup import DatasetReference, find_root
from lineage_backend.core.times import END_OF_TIME, format_time
from lineage_backend.model import checks
from lineage_backend.model.checks import CheckLogs, CheckName, Standing
from lineage_backend.model.dataset_metadata import NO_METADATA
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import ASSERTED, TESTS, CheckResult, dbt_kind_of
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past, PastJob, Period
from lineage_backend_client.replies.health import Check, CheckRun, Checks, Outcome
from ..observations import Observation, observations
from ..references import dataset_reference, run_reference

_RUNS_SHOWN = 100
_Severity = Literal["error", "warn"]


class SeenResult(NamedTuple):
    seen: Observation
    check: CheckResult

    @property
    def is_dbt(self) -> bool:
        return dbt_kind_of(self.seen.facets) is not None


def checks_of(view: View, reference: DatasetReference, as_of: int | None) -> Checks:
    node, past = find_root(view, reference).dataset, Past(view)
    name, until = node.full_name, END_OF_TIME if as_of is None else as_of
    seen = observations(past, [name], Period(until), _RUNS_SHOWN)[name]
    (logs, written), results = logs_of(past, name, seen, until), results_by_check(seen)
    standings, is_counted = checks.standings(logs, written), checks.has_counts(logs)
    given_up = given_up_among(past, standings.values(), until)
    for check, each in standings.items():
        if each in given_up:
            standings[check] = Standing("retired", each.last_time, each.last_time)
    shown = (
        _from_runs(standing, results[check], is_counted)
        if check in results
        else _from_report(past, check, standing)
        for check, standing in sorted(standings.items())
    )
    return Checks(dataset_reference(node.key, name), list(filter(None, shown)))


def given_up_among(past: Past, standings: Iterable[Standing], until: int) -> set[Standing]:
    """Return the faults whose job has been deleted since, or has long run without that check."""
    faults = {each: job for each in standings if each.report and (job := each.report.job)}
    jobs = past.jobs(set(faults.values()), until)

    def is_given_up(time: int, job: PastJob) -> bool:
        is_deleted = job.deleted_until is not None and job.deleted_until >= time
        return is_deleted or (job.status.time or time) > time + checks.FAULTS_LAST

    return {e for e, job in faults.items() if job in jobs and is_given_up(e.last_time, jobs[job])}


def kept_logs(past: Past, dataset: DatasetName, until: int) -> CheckLogs:
    """Return those of the dataset's summary that have had no result since that time."""
    known = past.summaries([dataset]).get(dataset)
    logs = ((known and known.metadata) or NO_METADATA).checks
    return {name: log for name, log in logs.items() if log.time <= until}


def logs_of(
    past: Past, dataset: DatasetName, seen: list[Observation], until: int
) -> tuple[CheckLogs, int | None]:
    """Return its checks as of that time, and when it had last been written."""
    kept = kept_logs(past, dataset, until)
    others = checks.added_up(
        checks.logged(each.check, by.stamp, by.job, is_dbt=each.is_dbt)
        for name, results in results_by_check(seen).items()
        if name not in kept
        for each in results
        for by in [each.seen.statement]
    )
    written = max((each.time for each in seen if dataset in each.statement.versions), default=None)
    return kept | others, written


def results_by_check(seen: list[Observation]) -> dict[CheckName, list[SeenResult]]:
    """Return them oldest first."""
    found = defaultdict(list)
    for each in seen:
        # A run may report one check in both facets.
        named = {check.name for check in each.facets[ASSERTED]}
        tests = (check for check in each.facets[TESTS] if check.name not in named)
        # Of like-named checks in one run, one that has not passed is what counts.
        for check in sorted((*each.facets[ASSERTED], *tests), key=lambda c: c.outcome != "passed"):
            found[checks.name_of(check)].append(SeenResult(each, check))
    return dict(found)


def _from_runs(standing: Standing, results: list[SeenResult], is_counted: bool) -> Check:
    history = [
        CheckRun(
            checks.outcome_of(each.check, is_dbt=each.is_dbt, is_counted=is_counted),
            each.check.actual,
            each.check.expected,
            run_reference(each.seen.statement),
        )
        for each in reversed(results)
    ]
    since, check = format_time(standing.since), results[-1].check
    if standing.state == "passing":
        unfailed = takewhile(lambda each: each.outcome != "failed", history)
        since = last((each.by.time for each in unfailed if each.outcome == "passed"), since)
    severity: _Severity = "warn" if check.is_warning else "error"
    return Check(check.name, check.kind, check.column, severity, standing.state, since, history)


def _from_report(past: Past, name: CheckName, standing: Standing) -> Check | None:
    """A fault is listed however many runs of other checks have come since."""
    if not ((report := standing.report) and (run := past.with_stamps([report.by]).get(report.by))):
        return None
    outcome: Outcome = "failed" if standing.state == "failing" else "no_result"
    result = CheckRun(outcome, report.actual or None, report.expected or None, run_reference(run))
    severity: _Severity = "error" if report.is_error else "warn"
    kind, since = report.kind or None, format_time(standing.since)
    return Check(name[0], kind, name[1] or None, severity, standing.state, since, [result])
