"""Whether what `sync` last said of a source can still be trusted."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.core.times import MINUTE, SECOND, format_time
from lineage_backend.model.jobs import JobSummary
from lineage_backend.naming.dashboards import is_dashboard_key
from lineage_backend.naming.names import DatasetName, JobName, unified_namespace
from lineage_backend.naming.rules import Rules

_GRACE = 5 * MINUTE


class SyncedSource(NamedTuple):
    """`state` and `time` are those of its last sync."""

    job: JobName
    namespace: str
    prefix: str
    state: str
    time: int
    due: int | None
    unread: tuple[str, ...]

    def covers(self, table: DatasetName) -> bool:
        """A dashboard may read any table."""
        if is_dashboard_key(self.namespace):
            return True
        return table.namespace == self.namespace and table.name.lower().startswith(self.prefix)

    def overdue(self, now: int) -> str | None:
        if self.due is None or now <= self.due:
            return None
        return f"the sync of {self.job.name} is overdue; the last was at {format_time(self.time)}"

    def faults(self, now: int) -> list[str]:
        """Say why the graph may lack something that the source has."""
        ends = {"RUNNING": "has begun and not ended", "FAIL": "failed", "ABORT": "was cut off"}
        found = (
            [f"the last sync of {self.job.name} {ends[self.state]}"] if self.state in ends else []
        )
        found += filter(None, [self.overdue(now)])
        return [*found, *(f"the sync of {self.job.name} {each}" for each in self.unread)]


def synced_sources(jobs: Iterable[JobSummary], rules: Rules) -> list[SyncedSource]:
    """One is overdue once it has missed a whole turn."""
    found = []
    for job in jobs:
        if job.scope and (run := job.latest_run) and not job.deleted:
            scope = job.scope[1]
            due = run.time + 2 * scope.every_seconds * SECOND + _GRACE
            place = rules.namespace(unified_namespace(scope.namespace)), scope.prefix.lower()
            own = due if scope.every_seconds else None
            found.append(SyncedSource(job.name, *place, run.state, run.time, own, scope.unread))
    return sorted(found, key=lambda each: each.job)
