"""Walks upstream, runs the checks on each dataset, and puts the earliest finding first."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from msgspec import Struct

from lineage_backend.catalog.runs import Run, brief_runs
from lineage_backend.core.times import DAY, IsoTime, format_time, now, parse_time
from lineage_backend.core.walk import Path
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.lineage.paths import shortest_paths, titles
from lineage_backend.model.datasets import is_passed_through
from lineage_backend.model.edges import Retirement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.facets import ERROR_MESSAGE
from lineage_backend.store import event_log
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period
from ..observations import observations
from ..references import NodeReference, RunReference
from . import data_checks, run_checks, timing_checks
from .checks import FindingKind, ReferenceTimes, Symptom, UpstreamDataset

DEFAULT_LIMIT = 1000
_RUNS_COMPARED = 10
_EARLIEST = parse_time("0001-01-01")


class Finding(Struct, frozen=True):
    """`path` leads from the dataset to the root."""

    kind: FindingKind
    time: IsoTime
    message: str
    dataset: NodeReference
    distance: int
    run: RunReference
    path: list[str]


class Explanation(Struct, frozen=True):
    root: NodeReference
    findings: list[Finding]
    checked: int
    since: IsoTime
    truncated: bool


def why(view: View, query: LineageQuery) -> Explanation:
    """`query.since` bounds the changes that count, and not the edges."""
    asked = query._replace(direction="upstream", include_deleted=True, since=None)
    graph = lineage_of(view, asked)
    upstream, root = _upstream_datasets(Past(view), graph, Period(query.until)), graph.nodes[0]
    times = _reference_times(view, query, upstream[root.key])
    paths = shortest_paths([Path(root)], graph, "upstream")
    symptoms = [
        (symptom, path)
        for key, path in paths.items()
        for symptom in _symptoms(upstream[key], times, key == root.key)
    ]
    symptoms.sort(
        key=lambda each: (each[0].time, -each[1].distance, each[1].node.key, each[0].message)
    )
    findings = []
    for (kind, time, statement, message), path in symptoms:
        where = NodeReference.of(path.node), path.distance, RunReference.of(statement)
        findings.append(Finding(kind, format_time(time), message, *where, titles(path)[::-1]))
    return Explanation(
        NodeReference.of(root), findings, len(upstream), format_time(times.since), graph.truncated
    )


def _symptoms(dataset: UpstreamDataset, times: ReferenceTimes, is_root: bool) -> Iterator[Symptom]:
    bad_runs = list(run_checks.bad_runs(dataset, times))
    yield from (*bad_runs, *run_checks.drop(dataset, is_root=is_root))
    yield from data_checks.failed_checks(dataset)
    yield from data_checks.schema_changes(dataset, times)
    yield from data_checks.odd_counts(dataset, times)
    # A failure explains staleness, and staleness explains lateness, so only the first is given.
    if not (bad_runs or dataset.deleted):
        late = chain(
            timing_checks.staleness(dataset, times), timing_checks.lateness(dataset, times)
        )
        yield from islice(late, 1)


def _upstream_datasets(past: Past, graph: Graph, period: Period) -> dict[str, UpstreamDataset]:
    names = {node.dataset for node in graph.nodes}
    seen, users = observations(past, names, period, _RUNS_COMPARED), past.users(names)
    writers = past.jobs({job for each in users.values() for job in each.writers}, period.until)
    recent = defaultdict(list)
    statements = []
    for job, listed in past.of_jobs(writers, period, _RUNS_COMPARED).items():
        deletion = Retirement(job_deleted=writers[job].deleted_until)
        statements += [each for each in listed if each.state and not deletion.covers(each.stamp)]
    for run in brief_runs(past.view, statements, only=[ERROR_MESSAGE]):
        recent[run.statement.job].append(run)
    today = past.summaries(names)

    def runs_of(jobs: set[JobName]) -> list[list[Run]]:
        """A job's success mends a failure that it had under another name."""
        by_job = defaultdict(list)
        for run in (run for job in sorted(jobs) for run in recent.get(job, ())):
            by_job[run.statement.shared_job].append(run)
        return [sorted(runs, key=lambda run: run.statement.stamp) for runs in by_job.values()]

    def never_existed(name: DatasetName) -> bool:
        known = today.get(name)
        return bool(known and known.metadata and is_passed_through(known.metadata, known.lifecycle))

    upstream = {
        node.key: UpstreamDataset(
            name=node.dataset,
            seen=seen[node.dataset],
            runs=runs_of(users[node.dataset].writers),
            deleted=node.deleted,
            is_passed_through=never_existed(node.dataset),
            inputs=[],
            read_at=[],
        )
        for node in graph.nodes
    }
    for edge in graph.edges:
        if edge.source != edge.target:
            upstream[edge.target].inputs.append(upstream[edge.source])
            upstream[edge.source].read_at.append(edge.details.last_seen)
    return upstream


def _reference_times(view: View, query: LineageQuery, root: UpstreamDataset) -> ReferenceTimes:
    """By default, changes count since the root's last write but one, and for at least a day."""
    wall = latest = min(now(), query.until)
    if query.as_of is None:
        last = event_log.latest_time(view.runner, before=wall)
        latest = wall if last is None else last
    writes = [each.stamp.time for each in root.writes]
    since = max(min([*writes[-2:-1], (writes or [latest])[-1] - DAY]), _EARLIEST)
    since = since if query.since is None else query.since
    return ReferenceTimes(wall, latest, since, view.retention.silent_before(wall))
