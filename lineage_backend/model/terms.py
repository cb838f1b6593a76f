"""The namespaces, sources and tags that events have named. None is ever removed."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.events import Event

Kind = Literal["namespace", "source", "tag"]


class Term(NamedTuple):
    kind: Kind
    name: str


class TermSummary(NamedTuple):
    """`uri` is the latest that a source was given, with the time of that."""

    first_time: int
    uri: tuple[int, str] | None = None


def terms_in(event: Event, named: Iterable[DatasetName]) -> Iterator[tuple[Term, TermSummary]]:
    seen = TermSummary(event.time)
    namespaces = {dataset.namespace for dataset in [*named, *event.audit_tables]}
    tags = set(event.job.tags if event.job else ())
    if event.job:
        namespaces.add(event.job.name.namespace)
    sources = set()
    tags.update(event.run.labels.tags if event.run and event.run.labels else ())
    for given in event.inputs + event.outputs:
        tags.update(given.tags)
        sources.add(given.source)
    for name, uri in sources:
        yield Term("source", name), TermSummary(event.time, (event.time, uri)) if uri else seen
    yield from ((Term("namespace", name), seen) for name in namespaces)
    yield from ((Term("tag", name), seen) for name in tags)


def merged_term(a: TermSummary | None, b: TermSummary) -> TermSummary:
    if a is None:
        return b
    if b.uri is None and a.first_time <= b.first_time:
        return a
    uri = max(filter(None, (a.uri, b.uri)), default=None)
    return TermSummary(min(a.first_time, b.first_time), uri)
