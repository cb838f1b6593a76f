"""The columns that a project's tests and settings name."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .manifest import Manifest, Node

_PLAIN = re.compile(r"""\s*(\w+|"[^"]+"|`[^`]+`)\s*""")
_OF_ONE_COLUMN = ("not_null", "unique", "accepted_values", "relationships")
_PICK_ROWS = ("unique_key", "check_cols", "updated_at")
_OF_THE_TABLE = (
    *("partition_by", "partitioned_by", "cluster_by", "clustered_by", "liquid_clustered_by"),
    *("sort", "dist", "order_by", "indexes", "merge_update_columns", "event_time"),
)
_NO_COLUMNS = ("all", "even", "auto")


class Named(NamedTuple):
    """`expression` is over the columns of the node `table`."""

    table: str
    expression: str
    by: str
    picks_rows: bool = False

    @property
    def column(self) -> str | None:
        return found[1].strip('"`') if (found := _PLAIN.fullmatch(self.expression)) else None


def of_settings(key: str, node: Node) -> Iterator[Named]:
    """A view has no use for them, and a table none for a unique key."""
    keeps_rows = node.materialized in ("incremental", "snapshot")
    for setting in (*_PICK_ROWS * keeps_rows, *_OF_THE_TABLE * (node.materialized != "view")):
        for each in _expressions(node.setting(setting)):
            if each.lower() not in _NO_COLUMNS:
                yield Named(key, each, f"{setting} of {node.name}", setting in _PICK_ROWS)


def of_test(manifest: Manifest, key: str) -> tuple[list[Named], bool]:
    """Also return whether that is all that it reads."""
    node, tables = manifest.nodes[key], manifest.nodes[key].depends_on.nodes
    about = node.test_metadata or {}
    given, own = about.get("kwargs") or {}, tested_by(node)
    columns = _expressions(
        [node.column_name or given.get("column_name"), given.get("combination_of_columns")]
    )
    found = [Named(own, each, f"the test {node.name}") for each in columns if own]
    if about.get("name") == "relationships" and given.get("field"):
        other = next((each for each in tables if each != own), own)
        found += [Named(other, given["field"], f"the test {node.name}")] if other else []
    is_all = about.get("name") in _OF_ONE_COLUMN and not node.setting("where")
    on_tables = [each for each in found if each.table in manifest.tables]
    return on_tables, is_all and bool(found) and on_tables == found


def tested_by(test: Node) -> str | None:
    """A test of a source is attached to nothing, and names that source last."""
    return test.attached_node or next(reversed(test.depends_on.nodes), None)


def _expressions(value: Any) -> list[str]:
    if isinstance(value, dict):
        return _expressions([value.get("field"), value.get("columns")])
    if isinstance(value, list):
        return [each for item in value for each in _expressions(item)]
    return [value] if isinstance(value, str) and value.strip() else []
