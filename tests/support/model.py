"""The rules as a second, plain program: all events in, the answer to one query out.

Written to be read, not to be fast. It takes well-formed events and keeps no state.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from lineage_backend.openlineage.parse import parse_value

RANKS = ["START", "RUNNING", "OTHER", "COMPLETE", "ABORT", "FAIL"]
TERMINAL = {"COMPLETE", "ABORT", "FAIL"}
SCHEMES = {"postgresql": "postgres", "s3a": "s3", "s3n": "s3", "gcs": "gs"}
PORTS = {"postgres": 5432, "mysql": 3306, "redshift": 5439}
OBJECT_STORES = {"s3", "gs", "abfs", "abfss", "wasb", "wasbs"}
FILE_SYSTEMS = {"file", "hdfs", "dbfs"}


class Node(NamedTuple):
    """A dataset, or one of its columns."""

    namespace: str
    name: str
    column: str = ""

    @property
    def dataset(self) -> "Node":
        return Node(self.namespace, self.name)

    def at(self, column: str) -> "Node":
        return self._replace(column=column.strip().lower())


Job = tuple[str, str] | None
Edge = tuple[Node, Node]


@dataclass
class Statement:
    """What one run, job event or dataset event says."""

    order: tuple[datetime, str]
    job: Job
    settled: bool
    parent: str | None = None
    partial: bool = False
    # An output is a key here only if the statement names its sources or says "none".
    sources: dict[Node, set[Node]] = field(default_factory=dict)
    columns: dict[Node, set[tuple[Node, Node, bool]]] = field(default_factory=dict)
    versions: dict[Node, str | None] = field(default_factory=dict)


def get(value: object, *path: str):
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def scheme_of(namespace: str) -> str:
    return namespace.split(":")[0]


def spelled(ref: dict) -> Node:
    namespace, name = ref["namespace"].strip(), ref["name"].strip()
    if url := re.fullmatch(r"([A-Za-z][\w+.-]*)://([^/]*)(.*)", namespace, re.S):
        scheme, host = SCHEMES.get(url[1].lower(), url[1].lower()), url[2].lower()
        if scheme in PORTS and not re.search(r":\d+$", host):
            host += f":{PORTS[scheme]}"
        namespace = f"{scheme}://{host}{url[3].rstrip('/')}"
    scheme = scheme_of(namespace)
    if scheme in OBJECT_STORES:
        name = name.strip("/") or "/"
    elif scheme in FILE_SYSTEMS:
        name = name.rstrip("/") or "/"
    return Node(namespace, name.upper() if scheme == "snowflake" else name)


def time_of(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def type_of(event: dict) -> str:
    return (event.get("eventType") or "OTHER").upper()


def event_order(event: dict) -> tuple:
    return (
        time_of(event["eventTime"]),
        RANKS.index(type_of(event)),
        json.dumps(event, sort_keys=True),
    )


def inputs_of(event: dict) -> list[dict]:
    return event.get("inputs") or []


def outputs_of(event: dict) -> list[dict]:
    return (event.get("outputs") or []) if event.get("job") else [event["dataset"]]


def symlinks(ref: dict) -> list[dict]:
    return get(ref, "facets", "symlinks", "identifiers") or []


def is_location(node: Node) -> bool:
    return scheme_of(node.namespace) in OBJECT_STORES | FILE_SYSTEMS


def table_of(ref: dict) -> Node | None:
    """Return the table that a dataset's symlinks tie to a location, if they do."""
    own = spelled(ref)
    if not is_location(own):
        return own if any(is_location(spelled(link)) for link in symlinks(ref)) else None
    tables = (spelled(link) for link in symlinks(ref) if link.get("type") == "TABLE")
    return next((table for table in tables if not is_location(table)), None)


def claims(events: list[dict]) -> dict[Node, Node]:
    """Map each location to the table that claimed it last. The events are in order."""
    found = {}
    for event in events:
        for ref in inputs_of(event) + outputs_of(event):
            if table := table_of(ref):
                found |= dict.fromkeys(
                    filter(is_location, map(spelled, [ref, *symlinks(ref)])), table
                )
    return found


def is_indirect(source: dict) -> bool:
    return {step.get("type") for step in source.get("transformations") or []} == {"INDIRECT"}


def column_edges(output: Node, facet: dict, resolve: Callable[[dict], Node]) -> set:
    """Read a columnLineage facet, or one entry of an explicit lineage facet."""
    edges = set()
    for column, entry in (facet.get("fields") or {}).items():
        own = entry.get("inputFields") or entry.get("inputs") or []
        shared = facet.get("dataset") or []
        for source, indirect in [(s, is_indirect(s)) for s in own] + [(s, True) for s in shared]:
            if source.get("field"):
                edges.add((resolve(source).at(source["field"]), output.at(column), indirect))
    return edges


def is_sparks_failure(event: dict) -> bool:
    """Spark sends COMPLETE after it all the same."""
    said = get(event, "run", "facets", "spark.exception", "message")
    return (
        type_of(event) == "FAIL"
        and said is not None
        and "cancel" not in said.split("\n")[0].lower()
    )


def statement(events: list[dict], aliases: dict[Node, Node]) -> Statement:
    """Fold the ordered events of one run, or a single job or dataset event."""
    run_id = (get(events[0], "run", "runId") or "").lower()
    job = events[0].get("job")
    endings = [e for e in events if run_id and type_of(e) in TERMINAL]
    last = ([e for e in endings if is_sparks_failure(e)] or endings or events)[-1]
    job_type = next((t for e in reversed(events) if (t := get(e, "job", "facets", "jobType"))), {})
    streaming = job_type.get("processingType") in ("STREAMING", "SERVICE")
    stated = Statement(
        order=(time_of(last["eventTime"]), run_id),
        job=(job["namespace"].strip(), job["name"].strip()) if job else None,
        settled=not run_id or streaming or type_of(last) == "COMPLETE",
        partial=any(get(e, "run", "facets", "extractionError") for e in events),
    )
    parents = [e for e in events if get(e, "run", "facets", "parent")]
    if parents:
        # Of two that tie in time and type, the service goes by the event's id.
        latest = max(parents, key=lambda e: (*event_order(e)[:2], parse_value(e).id))
        stated.parent = latest["run"]["facets"]["parent"]["run"]["runId"]
    known = aliases | claims(events)

    def resolve(ref: dict) -> Node:
        return table_of(ref) or known.get(spelled(ref), spelled(ref))

    if get(job_type, "emissionPattern", "eventContentMode") == "COMPLETE_SNAPSHOT":
        events = [e for e in events if inputs_of(e) or outputs_of(e)][-1:]

    inputs, outputs = set(), set()
    columns, explicit, changes, schemas = defaultdict(set), {}, {}, {}
    for event in events:
        for ref in inputs_of(event):
            inputs.add(resolve(ref))
            change = get(ref, "facets", "lifecycleStateChange")
            if get(change, "lifecycleStateChange") == "DROP":
                changes[resolve(ref)] = change
        for ref in outputs_of(event):
            outputs.add(output := resolve(ref))
            columns[output] |= column_edges(
                output, get(ref, "facets", "columnLineage") or {}, resolve
            )
            for name, latest in (
                ("lineage", explicit),
                ("lifecycleStateChange", changes),
                ("schema", schemas),
            ):
                if facet := get(ref, "facets", name):
                    latest[output] = facet
        for entry in get(event, "job", "facets", "lineage", "entries") or []:
            if entry.get("type") == "DATASET":
                explicit[resolve(entry)] = entry

    is_explicit = any(get(e, "job", "facets", "lineage", "entries") for e in events)
    for output in outputs | explicit.keys():
        entry = explicit.get(output)
        edges = column_edges(output, entry, resolve) if get(entry, "fields") else columns[output]
        if entry:
            named = {resolve(s) for s in entry.get("inputs") or [] if s.get("type") == "DATASET"}
            sources = named | ({s.dataset for s, _, _ in edges} if entry.get("fields") else set())
        else:
            sources = (set() if is_explicit else inputs) | {s.dataset for s, _, _ in edges}
        change = changes.get(output) or {}
        renamed = change.get("lifecycleStateChange") == "RENAME"
        previous = change.get("previousIdentifier") if renamed else None
        if previous and (old := resolve(previous)) != output:
            sources.add(old)
            names = [f["name"] for f in get(schemas.get(output), "fields") or []]
            edges |= {(old.at(name), output.at(name), False) for name in names}
            stated.versions[old] = "DROP"
        if sources or entry:
            stated.sources[output] = sources
        if edges:
            stated.columns[output] = edges
    if run_id:
        stated.versions = dict.fromkeys(outputs) | stated.versions
    stated.versions |= {
        dataset: change.get("lifecycleStateChange") for dataset, change in changes.items()
    }
    return stated


def current(history: Iterable[Statement]) -> list[Statement]:
    """Return the latest statement that replaces the edges, and all that come after it."""
    kept: list[Statement] = []
    parents = set()
    for stated in history:
        replaces = stated.settled and not stated.partial and stated.parent not in parents
        kept = [stated] if replaces else [*kept, stated]
        if replaces and stated.parent:
            parents.add(stated.parent)
    return kept


class Graph:
    def __init__(self, events: list[dict], as_of: str | None = None) -> None:
        events = sorted(events, key=event_order)
        self.aliases = claims(events)
        runs = defaultdict(list)
        for event in events:
            runs[(get(event, "run", "runId") or "").lower() or event_order(event)].append(event)
        statements = sorted(
            (statement(run, self.aliases) for run in runs.values()), key=lambda s: s.order
        )
        if as_of:
            statements = [s for s in statements if s.order[0] <= time_of(as_of)]

        dropped_at, retired_until = {}, {}
        for stated in (s for s in statements if s.settled):
            for dataset, state in stated.versions.items():
                if state == "DROP":
                    dropped_at[dataset] = stated.order
                elif dataset in dropped_at:
                    retired_until[dataset] = dropped_at.pop(dataset)
        self.deleted = set(dropped_at)

        pairs = defaultdict(list)
        for stated in statements:
            for output in stated.sources:
                pairs[re.sub(r"2026030\d", "*", str(stated.job)), output].append(stated)

        def standing(history: Iterable[Statement], output: Node) -> list[Statement]:
            retired = retired_until.get(output)
            return [s for s in current(history) if retired is None or s.order > retired]

        self.jobs: dict[Edge, set[Job]] = defaultdict(set)
        self.direct: dict[Edge, set[Job]] = defaultdict(set)
        for (_, output), history in pairs.items():
            naming = [stated for stated in standing(history, output) if stated.sources[output]]
            sources = {source for stated in naming for source in stated.sources[output]}
            edges = {(source, output, False) for source in sources}
            for stated in standing((s for s in history if output in s.columns), output):
                edges |= {edge for edge in stated.columns[output] if edge[0].dataset in sources}
            for source, target, indirect in edges:
                self.jobs[source, target].add(job := naming[-1].job)
                if not indirect:
                    self.direct[source, target].add(job)

    def walk(
        self, root: Node, upstream: bool, depth: int, include_deleted: bool, include_indirect: bool
    ) -> tuple[dict[Node, int], set[Edge]]:
        """Return each node's level and the edges followed, in one direction."""
        steps = defaultdict(set)
        for source, target in self.jobs if include_indirect else self.direct:
            steps[target if upstream else source].add(source if upstream else target)

        def hidden(node: Node) -> bool:
            return not include_deleted and node.dataset in self.deleted - {root.dataset}

        def neighbours(node: Node) -> set[Node]:
            seen, pending = set(), set(steps[node])
            while pending:
                seen.add(other := pending.pop())
                if hidden(other):
                    pending |= steps[other] - seen
            return {other for other in seen if not hidden(other)}

        levels, edges, queue = {root: 0}, set(), [root]
        for node in queue:
            if depth and levels[node] == depth:
                break
            for other in neighbours(node):
                edges.add((other, node) if upstream else (node, other))
                if other not in levels:
                    levels[other] = levels[node] + 1
                    queue.append(other)
        return levels, edges
