"""The columns and tables that a change takes away, each with what still uses it."""

from collections.abc import Iterator

from msgspec.structs import astuple

from lineage_backend.naming.names import DatasetName, by_identity
from lineage_backend.store.catalog import lookup
from lineage_backend.store.catalog.lookup import DatasetNode
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.changes import Affected
from lineage_backend_client.replies.sql import RemovalKind, SqlRemoval
from lineage_backend_client.replies.verdicts import Doubt
from ..impact.affected import affected_by
from ..impact.reach import DEFAULT_LIMIT, WalkOptions
from ..references import dataset_reference
from ..unseen import Unseen
from .broken_writers import broken_writers
from .outcomes import Outcomes
from .proposals import Request
from .writers import Writers

# The change says what such a job will read.
_OF_A_JOB = ("unread_sql", "some_runs", "dropped_output")


class Removals:
    def __init__(self, past: Past, request: Request, writers: Writers, outcomes: Outcomes) -> None:
        self._past, self._request, self._writers, self._outcomes = past, request, writers, outcomes
        self.unseen, self.doubts, self.truncated = Unseen(past), list[Doubt](), False
        without = map(past.view.ids.pair, writers.replaced | outcomes.unharmed)
        self._walking = WalkOptions(DEFAULT_LIMIT, tuple(sorted(without)))
        self._jobs = request.outdated_jobs
        self._dropped_by_ddl = {dropped for each in request.changed for dropped in each.dropped}

    def found(self) -> list[SqlRemoval]:
        view, gone = self._past.view, list(dict.fromkeys(self._gone()))
        nodes = {
            n.full_name: n for n in lookup.with_keys(view, {view.ids.rules.key(e[0]) for e in gone})
        }
        return [
            SqlRemoval(
                dataset_reference(nodes[table].key, table, column),
                change,
                by,
                self._broken(nodes[table], column),
            )
            for table, column, change, by in gone
            if table in nodes
        ]

    def is_left(self, row: Affected) -> bool:
        """The stored lineage of a changed job is out of date, so its new SQL speaks for it."""
        if row.kind == "job":
            return (row.namespace, row.name) not in self._jobs
        return not any(
            (row.key or "").startswith(each.dashboard_prefix) and row.key not in each.dashboards
            for each in self._request.about.values()
            if row.kind == "dashboard" and each.dashboard_prefix
        )

    def _gone(self) -> Iterator[tuple[DatasetName, str | None, RemovalKind, str]]:
        outcomes, by_ddl = self._outcomes, set[tuple[DatasetName, str]]()
        for proposal in self._request.changed:
            for table, column in proposal.dropped:
                by_ddl.add((table, (column or "").lower()))
                yield table, column, "removed", proposal.job.name
        for table, writers in self._writers.of.items():
            own, by = outcomes.of.get(table), writers[0].job.name if writers[0].job else ""
            spelled = by_identity(outcomes.before(table).names)
            lost = (each for each in own.lost if (table, each) not in by_ddl) if own else ()
            yield from ((table, spelled[each], "removed", by) for each in lost if each in spelled)
            for writer in (each for each in writers if not each.edges):
                old, new = (outcomes.bind(q, table, is_new=False) for q in (writer.old, writer.new))
                if not new.columns.names:
                    names = sorted(old.edges.keys() - new.edges.keys())
                    yield from ((table, spelled.get(n, n), "no_longer_written", by) for n in names)
                elif not spelled:
                    yield from (
                        (table, name, "removed", by)
                        for name in self._only_stated(table, new.columns.names)
                    )

    def _only_stated(self, table: DatasetName, kept: tuple[str, ...]) -> list[str]:
        """With no schema and no SQL, its columns are those that column lineage names."""
        view, left = self._past.view, by_identity(kept)
        nodes = lookup.with_keys(view, [view.ids.rules.key(table)])
        names = (name for node in nodes for name in lookup.column_names(view, node))
        return [name for name in names if "." not in name and name.lower() not in left]

    def _broken(self, node: DatasetNode, column: str | None) -> list[Affected]:
        found = affected_by(self._past, self.unseen, node, column, self._walking)
        self.truncated |= found.truncated
        doubts = *self.unseen.doubts_of_readers(found.tables), *(e.doubt for e in found.possible)
        self.doubts += (
            each
            for each in doubts
            if not (each.kind in _OF_A_JOB and each.job and astuple(each.job) in self._jobs)
        )
        return [
            *filter(self.is_left, found.affected),
            *filter(self.is_left, self._writers_of(node.full_name, column, found.affected)),
            *self._changed_readers(node.full_name, column),
        ]

    def _writers_of(
        self, table: DatasetName, column: str | None, listed: list[Affected]
    ) -> list[Affected]:
        if (table, column) not in self._dropped_by_ddl:
            return []
        sure = {(row.namespace, row.name) for row in listed if row.certain}
        # A writer with no SQL is then most likely the scheduler's task for the job that goes.
        goes_with_a_job = self._past.users([table])[table].writers & self._request.deleted
        return [
            row
            for row in broken_writers(self._past, table, column)
            if (row.namespace, row.name) not in sure and (row.certain or not goes_with_a_job)
        ]

    def _changed_readers(self, table: DatasetName, column: str | None) -> Iterator[Affected]:
        for proposal in (e for e in self._request.changed if (table, column) not in e.dropped):
            sql = proposal.sql
            own = [(n, o.queries) for n, o in sql.outputs.items() if n != table]
            for output, queries in [*own, (None, sql.other_queries)] if table in sql.reads else ():
                new, used = (
                    self._outcomes.bind(queries, output, is_new=True),
                    (table, (column or "").lower()),
                )
                reads = any(table in dict(each.tables).values() for each in queries)
                is_used = reads if column is None else used in new.used
                if is_used or used in new.possible or table in new.doubts:
                    path, reason = [table.name, proposal.job.name], "its new SQL still reads it"
                    yield Affected(
                        "job", None, *proposal.job, None, is_used, 1, [], None, path, [], reason
                    )
                    break
