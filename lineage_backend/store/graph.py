"""Reads the current edges, and what a reply shows about their nodes and jobs."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from lineage_backend.rules.walk import Step, Steps
from lineage_backend.store.cypher_files import cypher_with_hops
from lineage_backend.store.generations import View
from lineage_backend.store.lookup import JobStatus

Side = Literal["upstream", "downstream"]

# Each length of path is planned apart, so long ones share a plan; `limit` bounds their cost.
_LONGEST_PLANNED = 16
_ANY_LENGTH = 2**30
# Stands for a pair on the edges that databuilder loaded.
DATABUILDER = "databuilder"


class NodeName(NamedTuple):
    table_key: str
    namespace: str
    name: str
    column: str | None
    deleted: bool


class Sight(NamedTuple):
    """What a walk sees. Datasets dropped by `hidden_until` are hidden, but for the one `shown`."""

    limit: int
    include_indirect: bool
    hidden_until: int | None = None
    shown: str = ""
    events_only: bool = False


class PairStatus(NamedTuple):
    sources_seen: int | None
    columns_seen: int | None
    job: JobStatus | None


def read_steps(view: View, side: Side, sight: Sight, starts: list[str], hops: int) -> Steps:
    """Return the steps out of `starts`; for one start, also those within `hops` (0: any) of it."""
    if len(starts) > 1:
        # Neo4j would walk from each start anew.
        hops = 1
    further = hops - 1 if 0 < hops <= _LONGEST_PLANNED else _ANY_LENGTH
    statement = cypher_with_hops(f"lineage/walk_{side}", further)
    [[nodes]] = view.runner.run(statement, starts=starts, **sight._asdict())
    # An edge that a commit is adding or removing right now can read as nulls.
    return {node: [Step(*s) for s in steps if s[0] and s[1]] for node, steps in nodes}


def describe(
    view: View, nodes: Iterable[str], pairs: Iterable[str], sight: Sight, *, columns: bool
) -> tuple[dict[str, NodeName], dict[str, PairStatus]]:
    [[names, statuses]] = view.run(
        "lineage/describe",
        datasets=[] if columns else list(nodes),
        columns=list(nodes) if columns else [],
        pairs=list(pairs),
        events_only=sight.events_only,
    )
    found = {
        pair: PairStatus(sources_seen, columns_seen, JobStatus(*job) if job[0] else None)
        for pair, sources_seen, columns_seen, *job in statuses
    }
    found[DATABUILDER] = PairStatus(None, None, None)
    return {node: NodeName(*name) for node, *name in names}, found
