"""Collects rows for the statements in cypher/ingest/, and runs each at most once."""

from collections.abc import Hashable, Iterable
from typing import Any

from lineage_backend.events.names import DatasetName
from lineage_backend.store.generations import View

# Each finds the nodes that those before it have made.
_STEPS = (
    "merge_terms",
    "count_members",
    "merge_claims",
    "merge_datasets",
    "merge_jobs",
    "merge_statements",
    "merge_uses",
    "merge_pairs",
    "merge_table_edges",
    "merge_column_edges",
    "unlink_statements",
    "remove_uses",
    "remove_pairs",
    "remove_edges",
    "remove_nodes",
    "mark_entries",
)


class Changes:
    def __init__(self, view: View) -> None:
        self._view, self.ids = view, view.ids
        self._rows: dict[str, list[Any]] = {step: [] for step in _STEPS}
        self._added: set[Hashable] = set()

    def add(self, step: str, row: object) -> None:
        self._rows[step].append(row)

    def add_once(self, step: str, row: Hashable) -> None:
        if (step, row) not in self._added:
            self._added.add((step, row))
            self.add(step, row)

    def dataset_ids(self, datasets: Iterable[DatasetName]) -> list[str]:
        return [self.ids.dataset(dataset) for dataset in datasets]

    def write(self) -> None:
        for step, rows in self._rows.items():
            if rows:
                self._view.run(f"ingest/{step}", rows=rows)
