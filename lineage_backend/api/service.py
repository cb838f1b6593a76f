"""What a request works with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, Self, TypeVar, cast

from flask import current_app
from werkzeug.exceptions import InternalServerError

from lineage_backend.core.errors import TooLarge
from lineage_backend.core.limits import Limits
from lineage_backend.ingest.writer import Writer
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.openlineage.events import Event
from lineage_backend.search import indexing
from lineage_backend.store.database import Database
from lineage_backend.store.generations import Reader, View
from .amundsen.metadata_service import UpstreamMetadataService

EXTENSION = "lineage_backend"

_Details = ParamSpec("_Details")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Service:
    database: Database
    reader: Reader
    writer: Writer
    limits: Limits
    metadata_service: UpstreamMetadataService | None = None

    def ask(
        self,
        question: Callable[Concatenate[View, _Details], _Answer],
        *details: _Details.args,
        **named: _Details.kwargs,
    ) -> _Answer:
        return self.reader.read(lambda view: question(view, *details, **named))

    def indexed(self) -> Self:
        """Bring the search index up to date, for an `ask` that reads it."""
        indexing.catch_up(self.database)
        return self

    def lineage(self, query: LineageQuery) -> Graph:
        return self.reader.read(lambda view: lineage_of(view, query), lambda graph: graph.live)

    def store(self, event: Event) -> None:
        if failure := self.writer.write([event]).get(event.id):
            raise (InternalServerError if failure.retriable else TooLarge)(failure.reason)


def service() -> Service:
    return cast(Service, current_app.extensions[EXTENSION])
