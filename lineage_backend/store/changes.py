"""What the write path writes: the difference between what is stored and what now holds."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import msgpack

from lineage_backend.events.keys import table_key
from lineage_backend.events.model import ColumnEdge, Event
from lineage_backend.events.names import DatasetName, JobName
from lineage_backend.rules.columns import Columns
from lineage_backend.rules.edges import Edge, PairSummary, Revision
from lineage_backend.rules.jobs import LatestRun
from lineage_backend.rules.runs import RunSummary
from lineage_backend.rules.statements import Pair, Statement
from lineage_backend.store import ids, packing
from lineage_backend.store.cypher_files import cypher
from lineage_backend.store.database import Runner

# Each finds the nodes that those before it have made.
_STEPS = (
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
)
_NOTHING: frozenset[DatasetName] = frozenset()


class Changes:
    """Collects rows for the statements in cypher/ingest/, and runs each at most once."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Any]] = {step: [] for step in _STEPS}

    def write(self, transaction: Runner) -> None:
        for step, rows in self._rows.items():
            if rows:
                transaction.run(cypher(f"ingest/{step}"), rows=rows)

    def set_dataset(self, dataset: DatasetName, old: Columns | None, new: Columns) -> None:
        if old == new:
            return
        node = ids.dataset_id(dataset)
        properties: dict[str, object] = {"summary": packing.COLUMNS.pack(new)}
        if old is None:
            key = table_key(dataset)
            properties |= dataset._asdict() | {
                "key": key,
                "loose_key": ids.loose_id(key),
                "loose_name": ids.loose_id(dataset.name),
            }
        columns = [
            [ids.column_id(node, identity), spelling.text]
            for identity, spelling in new.items()
            if not old or identity not in old or old[identity].text != spelling.text
        ]
        self._add("merge_datasets", {"id": node, "properties": properties, "columns": columns})

    def set_job(self, job: JobName, run: LatestRun | None) -> None:
        latest = run._asdict() if run else dict.fromkeys(LatestRun._fields)
        self._add("merge_jobs", {"id": ids.job_id(job), "properties": job._asdict() | latest})

    def set_statement(
        self, revision: Revision, summary: RunSummary, events: Sequence[Event]
    ) -> None:
        old, new = revision
        job = ids.job_id(new.job) if new.job else None
        reads = _dataset_ids(new.reads - (old.reads if old else _NOTHING))
        writes = _dataset_ids(new.writes - (old.writes if old else _NOTHING))
        joins_job = old is None or old.job != new.job
        row = {
            "id": ids.statement_id(new.stamp),
            "properties": {
                "run_id": summary.run_id,
                "job": job,
                "time": new.stamp.time,
                "state": new.state,
                "summary": packing.RUN.pack(summary),
            },
            "events": [[event.id, packing.pack_text(event.text)] for event in events],
            "job": job if joins_job else None,
            "reads": reads,
            "writes": writes,
        }
        self._add("merge_statements", row)
        if old and joins_job:
            reads, writes = _dataset_ids(new.reads), _dataset_ids(new.writes)
        if job and (reads or writes):
            self._add("merge_uses", {"job": job, "reads": reads, "writes": writes})
        if old:
            self._take_back(old, new)

    def set_pair(
        self, pair: Pair, old: PairSummary, new: PairSummary, revisions: Sequence[Revision]
    ) -> None:
        node, output = ids.pair_id(pair), ids.dataset_id(pair.output)
        properties = {
            "job": ids.job_id(pair.job) if pair.job else None,
            "output": output,
            "summary": packing.PAIR.pack(new),
            "sources_seen": new.sources.last_seen,
            "columns_seen": new.columns.last_seen,
        }
        statements = [
            [ids.statement_id(statement.stamp), _history_entry(pair, node, statement)]
            for _, statement in revisions
            if pair in statement.lineage
        ]
        self._add("merge_pairs", {"id": node, "properties": properties, "statements": statements})
        if not statements:
            self._add("remove_pairs", node)
        self._set_table_edges(node, output, old, new)
        self._set_column_edges(node, output, old, new)

    def _set_table_edges(self, pair: str, output: str, old: PairSummary, new: PairSummary) -> None:
        before = _unless_latest(old.sources.edge_times(), old.sources.last_seen)
        after = _unless_latest(new.sources.edge_times(), new.sources.last_seen)
        for source, seen in after.items() - before.items():
            self._add("merge_table_edges", [ids.dataset_id(source), output, pair, seen])
        for source in before.keys() - after.keys():
            self._add("remove_edges", [ids.dataset_id(source), output, pair, False])

    def _set_column_edges(self, pair: str, output: str, old: PairSummary, new: PairSummary) -> None:
        def ends(edge: ColumnEdge) -> tuple[str, str]:
            source = ids.column_id(ids.dataset_id(edge.source), edge.source_column)
            return source, ids.column_id(output, edge.target_column)

        before = _unless_latest(old.column_edge_times(), old.columns.last_seen)
        after = _unless_latest(new.column_edge_times(), new.columns.last_seen)
        for edge, seen in after.items() - before.items():
            self._add("merge_column_edges", [*ends(edge), pair, seen, edge.indirect])
        for edge in before.keys() - after.keys():
            self._add("remove_edges", [*ends(edge), pair, edge.indirect])

    def _take_back(self, old: Statement, new: Statement) -> None:
        left_job = old.job if old.job != new.job else None
        unlinked = {
            "OF": [ids.job_id(left_job)] if left_job else [],
            "READ": _dataset_ids(old.reads - new.reads),
            "WROTE": _dataset_ids(old.writes - new.writes),
            "STATES": [ids.pair_id(pair) for pair in old.lineage.keys() - new.lineage.keys()],
        }
        for kind, targets in unlinked.items():
            if targets:
                row = {"id": ids.statement_id(old.stamp), "type": kind, "targets": targets}
                self._add("unlink_statements", row)
        if old.job:
            unused = unlinked["READ"] + unlinked["WROTE"]
            for dataset in _dataset_ids(old.reads | old.writes) if left_job else unused:
                self._add("remove_uses", [ids.job_id(old.job), dataset])

    def _add(self, step: str, row: object) -> None:
        self._rows[step].append(row)


def _dataset_ids(datasets: Iterable[DatasetName]) -> list[str]:
    return [ids.dataset_id(dataset) for dataset in datasets]


def _history_entry(pair: Pair, node: str, statement: Statement) -> dict[str, object]:
    sources, columns = statement.lineage[pair]
    return {
        "pair": node,
        "time": statement.stamp.time,
        "settled": statement.settled,
        "has_columns": bool(columns),
        "digest": ids.digest(msgpack.encode([sorted(sources), sorted(columns)])),
    }


def _unless_latest(times: dict[Edge, int], latest: int | None) -> dict[Edge, int | None]:
    """The pair holds the latest time, so a rerun that changes no edge writes to none."""
    return {edge: None if time == latest else time for edge, time in times.items()}
