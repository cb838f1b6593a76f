"""A job's state is that of its latest run."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lineage_backend.events.names import JobName
from lineage_backend.rules.edges import Revision


class LatestRun(NamedTuple):
    time: int
    run_id: str
    state: str


def latest_run(
    job: JobName,
    known: LatestRun | None,
    revisions: Sequence[Revision],
    latest_other_run: Callable[[], LatestRun | None],
) -> LatestRun | None:
    """`latest_other_run` is asked only if the known run moved back in time, or to another job."""
    runs = [
        LatestRun(new.stamp.time, new.stamp.run_id, new.state)
        for _, new in revisions
        if new.state and new.job == job
    ]
    if known and any(new.stamp.run_id == known.run_id for _, new in revisions):
        overtaken = any(run[:2] >= known[:2] for run in runs)
        known = None if overtaken else latest_other_run()
    return max([*runs, known] if known else runs, default=None)
