"""Collects rows for the statements in cypher/ingest/, and writes them in few round trips."""

from collections.abc import Hashable, Iterable
from typing import Any

from lineage_backend.naming.names import DatasetName
from ..cypher_files import in_one_statement
from ..database import Bulk
from ..generations import View

# Each step finds the nodes that those before it have made. A group is sent whole, so that Neo4j
# has few plans to make, or not at all if it has no row.
GROUPS = (
    ("merge_terms", "merge_claims"),
    (
        *("count_members", "merge_datasets", "merge_columns", "merge_jobs", "merge_pairs"),
        *("merge_statements", "revise_versions", "revise_history", "merge_uses"),
        *("add_table_edges", "add_column_edges", "mark_entries", "number_events"),
    ),
    ("merge_aliases",),
    ("revise_table_edges", "revise_column_edges"),
    ("unlink_statements",),
    ("remove_uses",),
    ("remove_pairs",),
    ("remove_edges",),
    ("remove_nodes",),
)


class Changes:
    def __init__(self, view: View) -> None:
        self._view, self.ids = view, view.ids
        self._rows: dict[str, list[Any]] = {step: [] for group in GROUPS for step in group}
        self._added: set[Hashable] = set()

    def add(self, step: str, row: object) -> None:
        self._rows[step].append(row)

    def add_once(self, step: str, row: Hashable) -> None:
        if (step, row) not in self._added:
            self._added.add((step, row))
            self.add(step, row)

    def dataset_ids(self, datasets: Iterable[DatasetName]) -> list[str]:
        return list(map(self.ids.dataset, datasets))

    def write(self) -> None:
        for group in GROUPS:
            if rows := Bulk((step, self._rows[step]) for step in group if self._rows[step]):
                self._view.runner.run(in_one_statement("ingest", group), rows=rows)
                # The driver keeps parameters in a cycle, which only the collector would free.
                rows.clear()
