"""Faults that may have come and gone between two looks."""

from collections.abc import Collection

from lineage_backend.catalog.facets import load_facets
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.statements import BAD_ENDINGS, RUNNING, Statement
from lineage_backend.openlineage.facets import (
    ASSERTED,
    COUNTS,
    TESTS,
    row_count_of,
)
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history import health
from lineage_backend.store.history.past import Past, Period

_RUNS_READ = 200


def passed_since(
    view: View, since: int, seen: Collection[str]
) -> tuple[list[Statement], list[str]]:
    """Return the unseen bad runs of jobs that have run again, and the ids of all that ended."""
    jobs = Past(view).of_jobs(
        health.jobs_heard_since(view, since), Period(END_OF_TIME, since), _RUNS_READ
    )
    ended = [[run for run in runs if run.state not in (None, RUNNING)] for runs in jobs.values()]
    unseen = (run for runs in ended for run in runs[:-1] if run.stamp.run_id not in seen)
    bad = sorted((run for run in unseen if _is_bad(view, run)), key=lambda run: run.stamp)
    return bad, [run.stamp.run_id for runs in ended for run in runs]


def _is_bad(view: View, run: Statement) -> bool:
    if run.state in BAD_ENDINGS:
        return True
    own = run.run.summary.details
    places = [own.run_facets, *own.input_facets.values(), *own.output_facets.values()]
    found = load_facets(view, places, [ASSERTED, TESTS, *COUNTS])
    checks = (check for each in found for check in (*each[ASSERTED], *each[TESTS]))
    return any(each.outcome != "passed" for each in checks) or 0 in map(row_count_of, found)
