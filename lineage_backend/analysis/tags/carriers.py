"""Where the values of tagged tables and columns go."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.walk import Path
from lineage_backend.lineage.graph import GraphNode
from lineage_backend.lineage.paths import NodePath, titles
from lineage_backend.naming.keys import split_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.catalog import lookup, search_index
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history import health
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.changes import BlindSpot, Export, Tagged, TaggedNode
from lineage_backend_client.replies.common import NodeReference
from lineage_backend_client.replies.verdicts import Doubt
from ..dashboards import Dashboards
from ..impact import reach
from ..impact.readers import Readers
from ..observations import is_test
from ..turns import PossibleUse, turns_with_columns
from ..unseen import Unseen
from ..verdict import doubt, judgement
from .values import EARLIER_RUN, Spread, spread_of

_SUGGESTED = 20
_BLIND_SPOTS = 100
_DENIALS = ("false", "no", "none", "off", "0")


class _Origins(NamedTuple):
    nodes: list[GraphNode]
    tags: dict[str, list[str]]

    def tags_of(self, path: NodePath) -> list[str]:
        return self.tags[path.nodes[0].key]


def trace_tag(view: View, tag: str, limit: int) -> Tagged:
    past, origins = Past(view), _tagged(view, tag)
    spread = spread_of(past, [Path(node) for node in origins.nodes], reach.WalkOptions(limit))

    def listed(paths: Iterable[NodePath]) -> list[TaggedNode]:
        return [
            TaggedNode(
                *(node.key, node.namespace, node.name, node.column, path.distance, titles(path)),
                tags=origins.tags_of(path),
                reason=spread.reasons.get(node.key),
            )
            for path in sorted(paths, key=lambda path: (path.distance, path.node.key))
            if not (node := path.node).deleted
        ]

    carriers = listed(spread.carriers.values())
    tables = spread.unknown | reach.by_table(spread.carriers.values())
    unseen, names = Unseen(past), {path.node.dataset for path in tables.values()}
    unread, unknown = unseen.readers(names), listed(spread.unknown.values())
    unread += turns_with_columns(past, reach.columns_by_name(spread.carriers.values()))
    unread += unseen.writers_due_again(names, _dead_ends(tables.values()))
    exports = _exports(past, spread, tables, origins)
    blind_spots, count = _blind_spots(view, origins, unread)
    doubts = [
        *(each.doubt for each in unread),
        *unseen.doubts_of_events(names, partial(_is_meant, wanted=tag.strip().casefold())),
        *map(_doubt_of, unknown),
        *(
            doubt("column_lineage", e.reason, job=(e.namespace, e.name))
            for e in exports
            if e.reason
        ),
    ]
    has_spread = any(each.distance for each in carriers) or any(not e.reason for e in exports)
    dashboards, sure = Dashboards(view, tables), reach.by_table(spread.carriers.values())
    return Tagged(
        tag=tag,
        tables=[each for each in carriers if each.column is None],
        columns=[each for each in carriers if each.column is not None],
        masked=listed(spread.masked.values()),
        unknown=unknown,
        exports=exports,
        blind_spots=blind_spots,
        blind_spot_count=count,
        dashboards=dashboards.among(sure),
        possible_dashboards=[*dashboards.among(tables.keys() - sure), *dashboards.on(tables)],
        truncated=spread.truncated,
        **judgement(has_spread, doubts, spread.truncated),
    )


def _dead_ends(paths: Collection[NodePath]) -> set[DatasetName]:
    """Return the dropped tables that lead to no other."""
    leading = {node.dataset for path in paths if not path.node.deleted for node in path.nodes}
    return {path.node.dataset for path in paths} - leading


def _doubt_of(table: TaggedNode) -> Doubt:
    reason, named = table.reason or "", NodeReference(table.key, table.namespace, table.name, None)
    return doubt("earlier_rows" if EARLIER_RUN in reason else "column_lineage", reason, named)


def _is_meant(name: str, wanted: str) -> bool:
    """`PII` also finds `pii=email` and `class=PII`, and not `PII=false`."""
    key, _, value = (part.strip() for part in name.casefold().partition("="))
    return wanted in (name.casefold(), value) or (wanted == key and value not in _DENIALS)


def _tagged(view: View, tag: str) -> _Origins:
    """Every column of a tagged table has the tag, unless its own says otherwise."""
    known = sorted(
        {*(name for name, _ in search_index.badges(view)), *search_index.tag_counts(view)}
    )
    wanted, found = tag.strip().casefold(), _Origins([], {})
    names = [name for name in known if wanted and _is_meant(name, wanted)]

    def add(node: GraphNode, tags: list[str]) -> None:
        found.nodes.extend([node] * bool(tags))
        found.tags[node.key] = tags

    for table in datasets_with_keys(view, search_index.tables_with_tags(view, names)):
        node = GraphNode(table.key, *table.name, None, None, 0, table.hidden_since is not None)
        whole = [
            name for name in names if name in table.annotations.tags | table.annotations.badges
        ]
        add(node, whole)
        badges = {column.name.lower(): column.annotations.badges for column in table.columns}
        for column in lookup.column_names(
            view, lookup.DatasetNode(table.id, table.key, *table.name)
        ):
            own = badges.get(column.lower(), {})
            is_denied = any(name.casefold().partition("=")[0] == wanted for name in own)
            tags = [name for name in names if name in own]
            add(reach.column_node(node, column), tags or ([] if is_denied else whole))
    if not found.nodes:
        others = [name for name in known if name not in names][:_SUGGESTED]
        raise UnknownName(f"tag: no table or column has the tag {tag!r}.", others)
    return found


def _exports(
    past: Past, spread: Spread, tables: dict[str, NodePath], origins: _Origins
) -> list[Export]:
    columns = reach.columns_by_table(spread.carriers.values())
    readers, found = Readers(past, [path.node.dataset for path in tables.values()]), []
    for key, path in tables.items():
        for reader in readers.without_edges(path.node.dataset):
            own = columns.get(key, set())
            use = own is None or (own and readers.use_of(reader, own)) or spread.reasons.get(key)
            if use and not (reader.statement.writes or is_test(reader.statement)):
                way, reason = [*titles(path), reader.job.name], None if use is True else use
                found.append(Export(*reader.job, way, origins.tags_of(path), reason))
    found.sort(key=lambda each: (each.reason is not None, len(each.path), each.name, each.path))
    return list({(each.namespace, each.name): each for each in reversed(found)}.values())[::-1]


def _blind_spots(
    view: View, origins: _Origins, unread: list[PossibleUse]
) -> tuple[list[BlindSpot], int]:
    tagged = sorted({split_key(node.key)[0] for node in origins.nodes})
    count, sources = health.without_writers(view, tagged, _BLIND_SPOTS)
    jobs = {each.job: BlindSpot("job", None, *each.job, each.doubt.reason) for each in unread}
    reason = "it has no known writer, so nothing says what is in it"
    tables = (BlindSpot("dataset", key, *name, reason) for key, name in sources)
    return [*jobs.values(), *tables][:_BLIND_SPOTS], count + len(jobs)
