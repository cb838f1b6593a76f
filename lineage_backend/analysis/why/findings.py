"""Walks upstream, runs the checks on each dataset, and puts the earliest finding first."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from lineage_backend.analysis.observations import observations
from lineage_backend.analysis.references import NodeReference, RunReference
from lineage_backend.analysis.why import data_checks, run_checks, timing_checks
from lineage_backend.analysis.why.checks import (
    FindingKind,
    ReferenceTimes,
    Symptom,
    UpstreamDataset,
)
from lineage_backend.catalog.facets import FacetLoader
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.core.times import DAY, format_time, now, parse_time
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.lineage.paths import Path, spread
from lineage_backend.openlineage.parse import first_id_at, time_of_id
from lineage_backend.store import event_log
from lineage_backend.store.event_log import Span
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period

DEFAULT_LIMIT = 1000
_RUNS_COMPARED = 10
_EARLIEST = parse_time("0001-01-01")


class Finding(Struct, frozen=True):
    """`path` leads from the dataset to the root."""

    kind: FindingKind
    time: str
    message: str
    dataset: NodeReference
    distance: int
    run: RunReference
    path: list[str]


class Explanation(Struct, frozen=True):
    root: NodeReference
    findings: list[Finding]
    checked: int
    since: str
    truncated: bool


def why(view: View, question: LineageQuery, retention: RetentionSettings) -> Explanation:
    """`question.since` bounds the changes that count, and not the edges."""
    asked = question._replace(direction="upstream", include_deleted=True, since=None)
    graph = lineage_of(view, asked, retention)
    suspects, root = _suspects(Past(view), graph, Period(question.until)), graph.nodes[0]
    clocks = _clocks(view, question, suspects[root.key], retention)
    ways = spread([Path(root)], graph.nodes, graph.edges, upstream=True)
    clues = [
        (clue, way)
        for key, way in ways.items()
        for clue in _clues(suspects[key], clocks, key == root.key)
    ]
    clues.sort(
        key=lambda each: (each[0].time, -each[1].distance, each[1].node.key, each[0].message)
    )
    findings = [
        Finding(
            kind,
            format_time(time),
            message,
            NodeReference.of(way.node),
            way.distance,
            RunReference.of(said),
            way.titles[::-1],
        )
        for (kind, time, said, message), way in clues
    ]
    return Explanation(
        NodeReference.of(root), findings, len(suspects), format_time(clocks.since), graph.truncated
    )


def _clues(suspect: UpstreamDataset, clocks: ReferenceTimes, is_root: bool) -> Iterator[Symptom]:
    bad_runs = list(run_checks.bad_runs(suspect, clocks))
    yield from (
        *bad_runs,
        *run_checks.drop(suspect, is_root=is_root),
        *data_checks.failed_checks(suspect),
    )
    yield from (
        *data_checks.schema_changes(suspect, clocks),
        *data_checks.odd_counts(suspect, clocks),
    )
    # Each of these says why the next holds.
    if not (bad_runs or suspect.deleted):
        yield from islice(
            (*timing_checks.staleness(suspect, clocks), *timing_checks.lateness(suspect, clocks)), 1
        )


def _suspects(past: Past, graph: Graph, period: Period) -> dict[str, UpstreamDataset]:
    names, loader = {node.dataset for node in graph.nodes}, FacetLoader(past.view)
    seen, users = observations(past, names, period, _RUNS_COMPARED), past.users(names)
    writers = past.jobs({job for each in users.values() for job in each.writers}, period.until)
    recent = {
        job: [
            (said, loader.describe(facets, only=["errorMessage"]))
            for said in listed
            for facets in [
                said.run.summary.details.run_facets if not said.settled or said.streaming else {}
            ]
            if said.state
            and ((until := writers[job].deleted_until) is None or said.stamp.time > until)
        ]
        for job, listed in past.of_jobs(writers, period, _RUNS_COMPARED).items()
    }
    loader.load()
    suspects = {
        node.key: UpstreamDataset(
            name=node.dataset,
            seen=seen[node.dataset],
            runs=[recent.get(job, []) for job in sorted(users[node.dataset].writers)],
            deleted=node.deleted,
            inputs=[],
            read_at=[],
        )
        for node in graph.nodes
    }
    for edge in graph.edges:
        if edge.source != edge.target:
            suspects[edge.target].inputs.append(suspects[edge.source])
            suspects[edge.source].read_at.append(edge.evidence.last_seen)
    return suspects


def _clocks(
    view: View, question: LineageQuery, root: UpstreamDataset, retention: RetentionSettings
) -> ReferenceTimes:
    """By default, changes count since the root's last write but one, and for at least a day."""
    wall = latest = min(now(), question.until)
    if question.as_of is None:
        last = event_log.event_ids(
            view.runner, Span(before=first_id_at(wall)), 1, newest_first=True
        )
        latest = time_of_id(last[0]) if last else wall
    writes = [each.stamp.time for each in root.writes]
    since = max(min([*writes[-2:-1], (writes or [latest])[-1] - DAY]), _EARLIEST)
    return ReferenceTimes(
        wall,
        latest,
        since if question.since is None else question.since,
        retention.silent_before(wall),
    )
