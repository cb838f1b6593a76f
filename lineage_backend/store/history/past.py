"""The statements near a few datasets, jobs or pairs, within a span of time. Each is read once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.lifecycle import LifecycleState, lifecycle_before
from lineage_backend.model.order import Stamp
from lineage_backend.model.siblings import as_first
from lineage_backend.model.statements import Pair, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.parse import parse_stored
from lineage_backend_client.dashboards import OF_DASHBOARDS
from ..catalog.lookup import JobStatus
from ..connection import packing
from ..connection.generations import View
from ..events import event_log
from ..graph.sql_states import SqlStates
from ..graph.subgraph import Side
from ..graph.summaries import read_summaries
from . import earlier_statements, statements

_Name = TypeVar("_Name")


class Period(NamedTuple):
    """After `since`, and up to `until`."""

    until: int = END_OF_TIME
    since: int = -END_OF_TIME


class PastJob(NamedTuple):
    status: JobStatus
    deleted_until: int | None


class Users(NamedTuple):
    readers: set[JobName]
    writers: set[JobName]


class Past:
    """Statements come oldest first."""

    def __init__(self, view: View) -> None:
        self.view, self.order = view, event_log.event_order(view.runner)
        self._statements: dict[str, Statement] = {}
        self._of_jobs: dict[tuple[Period, int], dict[JobName, list[Statement]]] = defaultdict(dict)
        self._users: dict[DatasetName, Users] = {}
        self.sql = SqlStates(view)
        # Each period and limit at which some job or dataset had as many statements as that.
        self.filled: set[tuple[Period, int]] = set()
        self._summaries: dict[DatasetName, DatasetSummary | None] = {}

    def pairs(self, side: Side, dataset_ids: Iterable[str]) -> set[Pair]:
        """Return each pair that ever had an edge on that side of the datasets, and maybe others."""
        name = "past/list_pairs_into" if side == "upstream" else "past/list_pairs_from"
        rows = self.view.run(name, ids=list(dataset_ids))
        return {packing.PAIR.unpack(summary).pair for (summary,) in rows if summary}

    def standing(self, pairs: Iterable[Pair], until: int) -> dict[Pair, list[Statement]]:
        names = {self.view.ids.pair(pair): pair for pair in pairs}
        wanted = {"ids": list(names), **Period(until)._asdict()}
        rows = self.view.collected("past/list_standing", **wanted)
        return self._about(names, rows)

    def turning_points(self, pairs: Iterable[Pair], period: Period) -> dict[Pair, list[Statement]]:
        """Of each row of statements that say the same, return the first and the last."""
        names, rows = {self.view.ids.pair(pair): pair for pair in pairs}, []
        for pair, listed in self.view.run("past/list_digests", ids=list(names), **period._asdict()):
            digests = [None, *(each[1:] for each in listed), None]
            turns = (s for i, s in enumerate(listed) if not digests[i] == s[1:] == digests[i + 2])
            rows += [[pair, *turn[:-1]] for turn in turns]
        return self._about(names, rows)

    def of_jobs(
        self, jobs: Iterable[JobName], period: Period, limit: int
    ) -> dict[JobName, list[Statement]]:
        wanted, known = set(jobs), self._of_jobs[period, limit]
        unread = {self.view.ids.job(job): job for job in wanted.difference(known)}
        found = self._listed("list_of_jobs", unread, period, limit)
        known |= {job: found[job] for job in unread.values()}
        return defaultdict(list, {job: known[job] for job in sorted(wanted) if known[job]})

    def current(
        self, jobs: Iterable[JobName], words: Iterable[str] | None = None
    ) -> dict[JobName, list[Statement]]:
        """Return the statements that still say what each job reads, by the rules of edges.

        With `words`, return those whose SQL is not understood, and has one of the words.
        """
        names = {self.view.ids.job(job): job for job in jobs}
        wanted = {
            "jobs": list(names),
            "adds_up": self.view.ids.rules.has("parent_runs"),
            "words": None if words is None else dict.fromkeys(words, True),
        }
        asked = {"wanted": wanted, "since": -END_OF_TIME}
        rows = self.view.collected("past/list_current", **asked) if names else []
        return dict(sorted(self._grouped(names, rows).items()))

    def of_datasets(
        self, datasets: Iterable[DatasetName], period: Period, limit: int
    ) -> dict[DatasetName, list[Statement]]:
        names = {self.view.ids.dataset(name): name for name in datasets}
        return self._listed("list_of_datasets", names, period, limit)

    def altering(
        self, datasets: Collection[DatasetName], period: Period
    ) -> dict[DatasetName, list[Statement]]:
        """Return the statements of the times at which SQL changed the datasets' columns."""
        names, times = {}, set[int]()
        for name, known in self.summaries(datasets).items():
            every = known.implied.history.in_order(period.until) if known.implied else ()
            if own := {time for (time, _), each in every if each.column and time > period.since}:
                names[self.view.ids.dataset(name)], times = name, times | own
        wanted = {"ids": list(names), "times": sorted(times)}
        return self._grouped(names, self.view.collected("past/list_impliers_within", **wanted))

    def last_reads(self, datasets: Iterable[DatasetName]) -> dict[DatasetName, list[Statement]]:
        """Return each reader's latest statement that read it. This costs all its reads."""
        names = {self.view.ids.dataset(name): name for name in datasets}
        rows = self.view.collected("health/list_last_reads", ids=list(names))
        return self._grouped(names, rows)

    def users(self, datasets: Collection[DatasetName]) -> dict[DatasetName, Users]:
        unread = {self.view.ids.dataset(name): name for name in datasets if name not in self._users}
        rows = self.view.collected("past/list_users", ids=list(unread))
        self._users |= {name: Users(set(), set()) for name in unread.values()}
        for dataset, namespace, job, reads in rows:
            readers, writers = self._users[unread[dataset]]
            (readers if reads else writers).add(JobName(namespace, job))
        return {name: self._users[name] for name in datasets}

    def readers(self, datasets: Iterable[DatasetName], *, with_charts: bool = True) -> set[JobName]:
        """Return the jobs that have ever read any of them."""
        ids, unless = (
            list(map(self.view.ids.dataset, datasets)),
            None if with_charts else OF_DASHBOARDS,
        )
        rows = self.view.collected("past/list_readers", ids=ids, unless=unless)
        return {JobName(*row) for row in rows if None not in row}

    def callers(self, routines: Iterable[DatasetName]) -> set[JobName]:
        """Return the jobs that have ever called, created or dropped any of them."""
        ids = list(map(self.view.ids.dataset, routines))
        return {JobName(*row) for row in self.view.collected("past/list_callers", ids=ids)}

    def summaries(self, datasets: Collection[DatasetName]) -> dict[DatasetName, DatasetSummary]:
        """Return today's, of those that events name."""
        if unread := [name for name in datasets if name not in self._summaries]:
            known = read_summaries(self.view, datasets=unread).datasets
            self._summaries |= {name: known.get(name) for name in unread}
        return {name: summary for name in datasets if (summary := self._summaries[name])}

    def jobs(self, jobs: Iterable[JobName], until: int) -> dict[JobName, PastJob]:
        names, found = {self.view.ids.job(job): job for job in jobs}, {}
        rows = self.view.collected("past/get_jobs", ids=list(names), until=until)
        for job, latest, deleted, events in rows:
            if deleted is not None and deleted > until:
                parsed = (
                    parse_stored(text) for _, text in event_log.texts_of(self.view.runner, events)
                )
                deleted = max((e.time for e in parsed if e.job and e.job.deleted), default=None)
            found[names[job]] = PastJob(JobStatus(*names[job], *latest or (None, None)), deleted)
        return found

    def drops(
        self, datasets: Collection[DatasetName], until: int
    ) -> dict[DatasetName, LifecycleState]:
        """Return the state at that time of those that have ever been dropped."""
        end, found = Stamp(until + 1, rank=-1), {}
        for name, today in self.summaries(datasets).items():
            is_later = today.metadata and today.metadata.first_time > until
            if today.lifecycle.dropped and today.lifecycle.current and not is_later:
                latest = partial(
                    earlier_statements.latest_version,
                    self.view,
                    name,
                    order=self.order,
                    leaving_out=[],
                )
                is_same = today.lifecycle.current.time <= until
                found[name] = (
                    today.lifecycle if is_same else lifecycle_before(end, self.order, latest)
                )
        return found

    def with_stamps(self, stamps: Iterable[Stamp]) -> dict[Stamp, Statement]:
        wanted = {self.view.ids.statement(stamp): stamp for stamp in stamps}
        self._read(wanted)
        return {wanted[each]: self._statements[each] for each in wanted if each in self._statements}

    def _about(self, names: dict[str, Pair], rows: list[list[Any]]) -> dict[Pair, list[Statement]]:
        """Each row is a pair, a statement, and whether that replaced table and column edges."""
        marks = {(names[pair], statement): firsts for pair, statement, *firsts in rows}

        def marked(pair: Pair, statement: Statement) -> Statement:
            tables, columns = marks[pair, self.view.ids.statement(statement.stamp)]
            return as_first(statement, pair, of_tables=tables, of_columns=columns)

        found = self._grouped(names, [row[:2] for row in rows])
        for pair, listed in found.items():
            listed[:] = (marked(pair, each) if each.parent else each for each in listed)
        return found

    def _listed(
        self, name: str, names: dict[str, _Name], period: Period, limit: int
    ) -> dict[_Name, list[Statement]]:
        wanted = {"ids": list(names), "limit": limit, **period._asdict()}
        rows = self.view.collected(f"past/{name}", **wanted)
        if max(Counter(owner for owner, _ in rows).values(), default=0) >= limit:
            self.filled.add((period, limit))
        return self._grouped(names, rows)

    def _grouped(
        self, names: dict[str, _Name], rows: list[list[str]]
    ) -> dict[_Name, list[Statement]]:
        self._read({statement for _, statement in rows})
        found: dict[_Name, list[Statement]] = defaultdict(list)
        for owner, statement in rows:
            if statement in self._statements:
                found[names[owner]].append(self._statements[statement])
        for listed in found.values():
            listed.sort(key=lambda statement: statement.stamp)
        return found

    def _read(self, ids: Collection[str]) -> None:
        self._statements |= statements.with_ids(self.view, set(ids).difference(self._statements))
