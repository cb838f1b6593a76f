"""What a request works with."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar, cast

from flask import current_app, request
from more_itertools import chunked

from lineage_backend.analysis.health.recent_health import RecentHealth
from lineage_backend.catalog.deleting import check_deleted, deletions_of
from lineage_backend.core.limits import Limits
from lineage_backend.intake.arrivals import Arrivals, arrival_of
from lineage_backend.intake.receiving import Intake
from lineage_backend.intake.waiting import Backlog
from lineage_backend.intake.writer import Writer
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.events import Event
from lineage_backend.store.connection.database import Database, Runner
from lineage_backend.store.connection.disk import Disk
from lineage_backend.store.connection.generations import Reader, View
from lineage_backend.store.graph.subgraph import Behind
from .amundsen.metadata_service import UpstreamMetadataService
from .body_room import BodyRoom
from .questions import Question, Questions

EXTENSION = "lineage_backend"
_EVENTS_AT_ONCE = 500

_Details = ParamSpec("_Details")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Service:
    database: Database
    reader: Reader
    writer: Writer
    questions: Questions
    room: BodyRoom
    limits: Limits
    health: RecentHealth
    disk: Disk | None = None
    metadata_service: UpstreamMetadataService | None = None
    public_url: str | None = None
    one_item_a_table: bool = False

    @property
    def backlog(self) -> Backlog:
        return self.writer.backlog

    def ask(
        self,
        question: Callable[Concatenate[View, _Details], _Answer],
        *details: _Details.args,
        **named: _Details.kwargs,
    ) -> _Answer:
        """Answer from a graph that shows every event acknowledged before now."""
        self.catch_up()
        return self.ask_as_it_stands(question, *details, **named)

    def ask_as_it_stands(
        self,
        question: Callable[Concatenate[View, _Details], _Answer],
        *details: _Details.args,
        **named: _Details.kwargs,
    ) -> _Answer:
        with self._question() as asked:
            search = partial(self._waits_of(asked).await_search, self.limits.query_seconds)
            with asked.answering(search):
                return self.reader.read(lambda v: question(v, *details, **named), asked, asked)

    def catch_up(self) -> None:
        with self._question() as asked:
            self._waits_of(asked).await_acknowledged(self.limits.query_seconds)

    def lineage(self, query: LineageQuery) -> Graph:
        """Mostly the backlog is empty, and the statement that reads the graph can see that."""
        if query.as_of is None and not (query.include_retired or query.include_indirect):
            with suppress(Behind), self._question() as asked, asked.answering():
                hopeful = partial(lineage_of, query=query, unless_behind=True)
                return self.reader.read(hopeful, asked, asked, lambda graph: graph.live)
        return self.ask(lineage_of, query)

    def edit(self, change: Callable[[Runner], _Answer]) -> _Answer:
        """Run a transaction that may name what an event has only just brought."""
        self.catch_up()
        result = self.database.transact(change)
        self.backlog.wake()
        return result

    def store(self, *events: Event) -> None:
        for some in chunked(events, _EVENTS_AT_ONCE):
            arrivals: Arrivals = [arrival_of(event) for event in some]
            for failure in Intake(arrivals, self.writer).report().failed.values():
                raise failure

    def delete(self, datasets: Collection[DatasetName], jobs: Collection[JobName]) -> None:
        self.store(*self.ask(deletions_of, datasets, jobs))
        self.ask(check_deleted, datasets, jobs)

    def _waits_of(self, asked: Question) -> Backlog:
        return Backlog(self.database, self.backlog.wake, asked.check)

    def _question(self) -> AbstractContextManager[Question]:
        return self.questions.opened(request.environ.get("gunicorn.socket"))


def service() -> Service:
    return cast(Service, current_app.extensions[EXTENSION])
