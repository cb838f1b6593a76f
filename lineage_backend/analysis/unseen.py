"""What the service has been sent and the graph does not show, where it bears on some tables."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Generic, TypeVar

from lineage_backend.core.times import now
from lineage_backend.model.run_sql import RunSql, not_understood
from lineage_backend.model.statements import Statement
from lineage_backend.naming.dashboards import dashboard_of
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.naming.paths import is_path
from lineage_backend.naming.tables import name_parts
from lineage_backend.sql.mentions import ANY, has_path, is_among, word_of
from lineage_backend.store.catalog import lookup
from lineage_backend.store.events.backlog import SetAsideEvent
from lineage_backend.store.history import health
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.common import NodeReference
from lineage_backend_client.replies.verdicts import Doubt
from .dropped_outputs import InterruptedUse, due_again, interrupted_uses
from .observations import is_test
from .other_spellings import uses_of_other_spellings
from .references import dataset_reference
from .set_aside import Contents, contents_of, described
from .synced_sources import synced_sources
from .turns import PossibleUse, turns_with_tables
from .verdict import doubt

_MOST_SET_ASIDE = 2000
_Found = TypeVar("_Found", PossibleUse, InterruptedUse)


class _ByTable(Generic[_Found]):
    """Looks at each table once, however many questions it is part of."""

    def __init__(self, find: Callable[[set[DatasetName]], Iterable[_Found]]) -> None:
        self._find: Callable[[set[DatasetName]], Iterable[_Found]] = find
        self._known: dict[DatasetName, list[_Found]] = {}

    def of(self, tables: Collection[DatasetName]) -> list[_Found]:
        new = set(tables) - self._known.keys()
        self._known |= {table: [] for table in new}
        for each in self._find(new):
            self._known[each.table].append(each)
        return [each for table in sorted(tables) for each in self._known[table]]


class Unseen:
    """Each method takes the tables that an answer rests on."""

    def __init__(self, past: Past) -> None:
        self._past, self._view = past, past.view
        unseen = health.unseen(past.view, _MOST_SET_ASIDE + 1)
        self._is_restoring, self._is_outdated, self._set_aside, self._unread_jobs, _ = unseen
        self._turns = _ByTable(partial(turns_with_tables, past))
        self._interrupted = _ByTable(partial(interrupted_uses, past))
        self._other_spellings = _ByTable(partial(uses_of_other_spellings, past))
        self.sources = synced_sources(unseen.sync_jobs, past.view.ids.rules)

    def doubts_of_readers(self, tables: Collection[DatasetName]) -> list[Doubt]:
        """Return why something may depend on these tables that the graph does not show."""
        return [*(each.doubt for each in self.readers(tables)), *self.doubts_of_events(tables)]

    def readers(self, tables: Collection[DatasetName]) -> list[PossibleUse]:
        """A job whose producer has named its input and its outputs has the doubt on those edges."""
        found = []
        for job, statement, sql in self._unread(tables):
            given = statement.run.summary.union
            inputs = (
                set(map(statement.run.meant_by, () if given.outputs else given.inputs)) - sql.reads
            )
            edges = statement.lineage.values() if given.outputs else ()
            listed = {
                n for each in edges if any(q.doubt for q in each.queries) for n in each.sources
            }
            listed |= statement.reads if is_test(statement) else frozenset()
            for table in sorted(set(tables) - listed):
                if table in inputs or self._is_named(table, sql.mentions.read, sql.namespace):
                    found.append(self._use(job, table, sql, f"names {table.name}"))
        retired = (each for each in self._interrupted.of(tables) if not each.has_edge)
        found += (*self._turns.of(tables), *due_again(self._past, retired))
        return [*found, *self._other_spellings.of(tables)]

    def writers_due_again(
        self, tables: Collection[DatasetName], dropped: Collection[DatasetName]
    ) -> list[PossibleUse]:
        """Return the jobs that may write these dropped tables again, from any of the `tables`."""
        uses = (each for each in self._interrupted.of(tables) if each.pair.output in dropped)
        return list(due_again(self._past, uses))

    def doubts_of_writers(self, tables: Collection[DatasetName]) -> list[Doubt]:
        """Return why something may feed these tables that the graph does not show."""
        found, own = [], set(tables)
        for job, statement, sql in self._unread(tables):
            written = own & (statement.writes - (sql.outputs.keys() - sql.in_doubt))
            for table in sorted(own - written):
                if self._is_named(table, sql.mentions.written, sql.namespace):
                    found.append(self._use(job, table, sql, f"may write {table.name}"))
            others = lookup.by_last_part(self._view, sql.mentions.read).datasets if written else ()
            for other in (each.full_name for each in others if each.full_name not in own):
                if self._is_named(other, sql.mentions.read, sql.namespace):
                    found.append(self._use(job, min(written), sql, f"names {other.name}"))
        return [*(each.doubt for each in found), *self.doubts_of_events(tables)]

    def doubts_of_events(
        self, tables: Collection[DatasetName], is_wanted_tag: Callable[[str], bool] | None = None
    ) -> list[Doubt]:
        """An event may name no table, and still end or add to a run of a job that uses one."""
        found, rules = list(self.doubts_of_the_store()), self._view.ids.rules
        for source in self.sources:
            faults = source.faults(now()) if any(map(source.covers, tables)) else ()
            found += (doubt("stale_source", each, None, source.job) for each in faults)
        used: dict[JobName | None, set[DatasetName]] = {None: set()}
        for event, contents in self.set_aside.items():
            if (job := contents.job) and job not in used:
                sides = lookup.datasets_of_jobs(self._view, [job])
                used[job] = {node.full_name for side in sides for node in side}
            named = used[job].union(map(rules.meant_by, contents.datasets))
            words = (*contents.mentions.read, *contents.mentions.written)
            about = [
                table
                for table, names in sorted(self._names(tables).items())
                if not named.isdisjoint(names) or (words and self._is_named(table, words, None))
            ]
            reason = described(event, job)
            found += (doubt("set_aside", reason, self._reference(each), job) for each in about)
            if is_wanted_tag and any(map(is_wanted_tag, contents.tags)):
                found.append(doubt("set_aside", reason, None, job))
        return found

    def doubts_of_the_store(self) -> Iterator[Doubt]:
        """These are about every table."""
        if self._is_restoring:
            yield doubt("unfinished_graph", "a restore has begun and not ended")
        if self._is_outdated:
            yield doubt("unfinished_graph", "the graph is being rebuilt after an upgrade")
        if len(self._set_aside) > _MOST_SET_ASIDE:
            yield doubt("set_aside", f"more than {_MOST_SET_ASIDE:,} events are set aside")

    @cached_property
    def set_aside(self) -> dict[SetAsideEvent, Contents]:
        return contents_of(self._view.runner, self._set_aside)

    def _unread(
        self, tables: Collection[DatasetName]
    ) -> Iterator[tuple[JobName, Statement, RunSql]]:
        if not (self._unread_jobs and tables):
            return
        words = {word_of(name.name) for names in self._names(tables).values() for name in names}
        for job, listed in self._past.current(self._unread_jobs, [*words, ANY]).items():
            yield from (
                (job, each, each.sql)
                for each in listed
                if each.sql and not self._has_left_its_dashboard(job, each)
            )

    def _has_left_its_dashboard(self, job: JobName, statement: Statement) -> bool:
        name = dashboard_of(job)
        own = self._past.summaries([name]).get(name) if name else None
        return bool(
            own and (own.lifecycle.deleted or statement.stamp.time < (own.redefined_at or 0))
        )

    def _names(self, tables: Collection[DatasetName]) -> dict[DatasetName, set[DatasetName]]:
        known = self._past.summaries(tables)
        metadata = {name: summary.metadata for name, summary in known.items()}
        return {t: {t, *(own.other_names if (own := metadata.get(t)) else ())} for t in tables}

    def _is_named(self, table: DatasetName, names: Sequence[str], namespace: str | None) -> bool:
        def is_meant(name: DatasetName) -> bool:
            if is_path(name):
                return has_path(name.name, names)
            return namespace in (None, name.namespace) and is_among(name_parts(name), names)

        return any(map(is_meant, self._names([table])[table]))

    def _use(self, job: JobName, table: DatasetName, sql: RunSql, sign: str) -> PossibleUse:
        reason = f"{job.name}: {not_understood(sql.fault or '')}, and {sign}"
        return PossibleUse(job, table, doubt("unread_sql", reason, self._reference(table), job))

    def _reference(self, table: DatasetName) -> NodeReference:
        return dataset_reference(self._view.ids.rules.key(table), table)
