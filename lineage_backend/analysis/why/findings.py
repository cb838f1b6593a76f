"""Walks upstream of a dataset, and lists what could explain bad or late data in it."""

from collections.abc import Iterator

from msgspec.structs import asdict

from lineage_backend.catalog.lookup import DatasetReference, find_datasets
from lineage_backend.core.times import DAY, format_time, parse_time
from lineage_backend.core.walk import Path
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.lineage.paths import shortest_paths, titles
from lineage_backend.naming.dashboards import is_only_defined
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.health import Effect, Explanation, Finding
from ..changes.over_time import ChangedLogic, changed_logic
from ..other_spellings import doubts_of_sources
from ..references import node_reference
from ..unseen import Unseen
from .causes import root_causes
from .examining import recent_pasts, reference_times, runs_of_jobs, symptoms_of
from .run_faults import bad_run
from .symptoms import DatasetSymptom, RecentPast, ReferenceTimes, Symptom, some
from .timing_faults import silence
from .wording import described, judged

DEFAULT_LIMIT = 1000
_EARLIEST = parse_time("0001-01-01")


def why(view: View, query: LineageQuery) -> Explanation:
    """`query.since` bounds the changes that count, and not the edges."""
    past, period, named = Past(view), Period(query.until), find_datasets(view, query.root)
    graph = _upstream(view, query, [each.key for each in named.datasets])
    roots = recent_pasts(past, graph, {n.key for n in graph.nodes if n.upstream_level == 0}, period)
    first, above = next(iter(roots.values())), {n.key for n in graph.nodes} - roots.keys()
    times = _reference_times(view, query, first)
    nodes = {node.dataset: node for node in graph.nodes}
    rewritten = changed_logic(past, nodes, Period(query.until, times.since))
    datasets = roots | recent_pasts(past, graph, above, period, times)
    erratic = sum(each.erratic for each in datasets.values())
    found = [
        DatasetSymptom(symptom, dataset)
        for key, dataset in datasets.items()
        for symptom in symptoms_of(past, dataset, times, erratic, is_root=key in roots)
    ]
    found += (
        DatasetSymptom(s, root) for root in roots.values() for s in _unknowns(past, root, times)
    )
    found += (DatasetSymptom(_of_logic(c), datasets[nodes[c.table].key]) for c in rewritten)
    of_job = runs_of_jobs(past, [named.job], period).values() if named.job else ()
    shown = {each.symptom.statement.stamp for each in found if each.symptom.statement}
    others = [bad_run(runs, times) for runs in of_job if runs and runs[-1].stamp not in shown]
    others += [silence((each.schedule for each in datasets.values() if each.schedule), times)]
    found += (DatasetSymptom(symptom, None) for symptom in others if symptom)

    causes = root_causes(view, found, graph, roots, times)
    paths = shortest_paths((Path(root.node) for root in roots.values()), graph, "upstream")
    words = described(view, (each for cause in causes for each in cause.with_effects))

    def effect(each: DatasetSymptom) -> Effect:
        path = paths[each.key or first.node.key]
        return Effect(
            **asdict(words[id(each)]),
            dataset=node_reference(path.node),
            distance=path.distance,
            path=titles(path)[::-1],
        )

    findings = [Finding(**asdict(effect(c)), effects=list(map(effect, c.effects))) for c in causes]
    upstream = {node.dataset for node in graph.nodes}
    unwatched = [node for node in graph.nodes if _is_unwatched(datasets[node.key])]
    doubts = Unseen(past).doubts_of_writers(upstream)
    doubts += doubts_of_sources(view, {node.dataset for node in unwatched}, upstream)
    return Explanation(
        root=node_reference(first.node),
        roots=[node_reference(root.node) for root in roots.values()],
        findings=findings,
        checked=len(graph.nodes),
        unwatched=list(map(node_reference, unwatched)),
        since=format_time(times.since),
        truncated=graph.truncated,
        **judged(findings, doubts, graph.truncated),
    )


def _of_logic(change: ChangedLogic) -> Symptom:
    texts = [
        f"{e.column or 'its rows'} from [{e.before}] to [{e.after}]" for e in change.differences
    ]
    message = f"Its SQL changed: {some(texts)}."
    return Symptom("logic_change", change.by.stamp.time, change.by, message, "warning", message)


def _upstream(view: View, query: LineageQuery, keys: list[str]) -> Graph:
    asked = query._replace(direction="upstream", include_deleted=True, since=None)
    graphs: list[Graph] = []
    for key in keys:
        graphs.append(lineage_of(view, asked._replace(root=DatasetReference(key=key))))
        if sum(len(each.nodes) for each in graphs) > query.limit and keys[len(graphs) :]:
            graphs[-1] = graphs[-1]._replace(truncated=True)
            break
    nodes = [*(n for g in graphs for n in g.nodes[1:]), *(g.nodes[0] for g in graphs)]
    nearest = sorted({n.key: n for n in nodes}.values(), key=lambda n: (n.upstream_level, n.key))
    edges = {(edge.source, edge.target): edge for each in graphs for edge in each.edges}
    truncated = any(each.truncated for each in graphs)
    return graphs[0]._replace(nodes=nearest, edges=list(edges.values()), truncated=truncated)


def _is_unwatched(dataset: RecentPast) -> bool:
    return not (dataset.has_runs or dataset.node.deleted or is_only_defined(dataset.name))


def _unknowns(past: Past, root: RecentPast, times: ReferenceTimes) -> Iterator[Symptom]:
    known = past.summaries([root.name]).get(root.name)
    if known and known.metadata and (first := known.metadata.first_time) > times.now:
        message = f"No event had named it by then. The first is of {format_time(first)}."
        yield Symptom("did_not_exist", times.now, None, message, "unknown")
    elif _is_unwatched(root):
        who = "No run of its job is known" if root.has_writers else "No job is known to write it"
        message = f"{who}, so a fault in writing it would not show."
        since = known.metadata.first_time if known and known.metadata else times.latest
        yield Symptom("no_writer", since, None, message, "unknown")


def _reference_times(view: View, query: LineageQuery, root: RecentPast) -> ReferenceTimes:
    """By default, changes count since the root's last write but one, and for at least a day."""
    times, writes = reference_times(view, query.until), root.write_times
    since = max(min([*writes[-2:-1], (writes or [times.latest])[-1] - DAY]), _EARLIEST)
    return times._replace(since=since if query.since is None else query.since)
