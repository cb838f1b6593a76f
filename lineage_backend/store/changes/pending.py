"""Collects rows for the statements in cypher/ingest/, and writes them in few round trips."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from more_itertools import constrained_batches

from lineage_backend.naming.names import DatasetName
from ..connection.cypher_files import in_one_statement
from ..connection.database import Runner
from ..connection.generations import View
from .saved_work import FollowUp, Step

# Each step finds the nodes that those before it have made. A group is sent whole, so that Neo4j
# has few plans to make, or not at all if it has no row.
GROUPS = (
    ("merge_terms", "merge_claims"),
    (
        *("count_members", "merge_datasets", "merge_columns", "merge_jobs", "merge_pairs"),
        *("merge_statements", "revise_versions", "revise_history", "merge_uses"),
        *("add_table_edges", "add_column_edges", "mark_entries", "number_events", "mark_late"),
    ),
    ("remove_sql_edges", "remove_sql_nodes"),
    ("merge_sql_tables", "merge_sql_pairs", "add_sql_edges"),
    ("merge_aliases", "merge_exposures"),
    ("revise_table_edges", "revise_column_edges"),
    ("unlink_statements",),
    ("remove_uses",),
    ("remove_pairs",),
    ("remove_edges",),
    ("remove_nodes",),
    ("add_follow_ups", "remove_follow_ups"),
)
# A list inside a row is cut to this length, so that rows can be written a few at a time.
LONGEST_LIST = 500
_NAMES = [step for group in GROUPS for step in group]


class Changes:
    def __init__(self, view: View) -> None:
        self._guard, self.ids = view.guard, view.ids
        self._rows: dict[str, list[tuple[Any, int]]] = {step: [] for step in _NAMES}
        self._added: set[Hashable] = set()
        self.follow_ups: set[FollowUp] = set()
        self.finished: set[FollowUp] = set()
        self.weight = 0

    def add(self, step: str, row: object, weight: int = 1) -> None:
        """`weight` counts the nodes and relationships that the row writes."""
        self._guard.spend(weight)
        self._rows[step].append((row, weight))
        self.weight += weight

    def add_once(self, step: str, row: Hashable) -> None:
        if (step, row) not in self._added:
            self._added.add((step, row))
            self.add(step, row)

    def add_applied(self, event_ids: Iterable[str]) -> None:
        """Say that the live generation has all of these events."""
        for event_id in event_ids:
            self.add("number_events", event_id, 0)
            self.add("mark_late", event_id, 0)

    def save_follow_ups(self) -> None:
        """For work in steps: note in the store what is still to do, and what no longer is."""
        for each in self.finished:
            self.add("remove_follow_ups", each.id(self.ids))
        for each in self.follow_ups:
            self.add("add_follow_ups", each.properties(self.ids))

    def dataset_ids(self, datasets: Iterable[DatasetName]) -> list[str]:
        return list(map(self.ids.dataset, datasets))

    def write(self, transaction: Runner) -> None:
        write_rows(transaction, {s: [row for row, _ in rows] for s, rows in self._rows.items()})

    def in_steps(self, weight: int) -> Iterator[Step]:
        """Search is told last, so that it indexes what is finished."""
        for name in sorted(_NAMES, key=lambda name: name == "mark_entries"):
            rows = self._rows[name]
            for part in constrained_batches(rows, weight, get_len=itemgetter(1), strict=False):
                yield Step(name, [row for row, _ in part])


def write_rows(transaction: Runner, rows_by_step: Mapping[str, list[Any]]) -> None:
    for group in GROUPS:
        if rows := {step: rows_by_step[step] for step in group if rows_by_step.get(step)}:
            transaction.run(in_one_statement("ingest", group), rows=rows)
