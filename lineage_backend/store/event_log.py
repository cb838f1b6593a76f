"""The stored events, as they were received."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from more_itertools import chunked

from lineage_backend.model.order import Order
from lineage_backend.openlineage.events import first_id_at, time_of_id
from .cypher_files import cypher
from .database import Runner
from .ids import digest
from .packing import unpack_text

# Sorts after every id.
END = "z"
_PAGE = 500
_BODIES_AT_ONCE = 100


class Span(NamedTuple):
    """The ids between two, of the events of one job namespace if that is given."""

    after: str = ""
    before: str = END
    namespace: str | None = None


def namespace_tag(namespace: str) -> str:
    return digest(namespace.encode())


def event_order(runner: Runner, unstored: Mapping[str, str]) -> Order:
    """`unstored` has the texts, by id, of the events that are being written."""
    return Order(lambda each: unstored.get(each) or next(texts_of(runner, [each]))[1])


def texts_of(runner: Runner, event_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield (id, text), fetching a few at a time: an event can be large."""
    for ids in chunked(event_ids, _BODIES_AT_ONCE):
        rows = runner.run(cypher("events/get_bodies"), ids=ids)
        yield from ((event_id, unpack_text(body)) for event_id, body in rows)


def event_ids(
    runner: Runner, span: Span, limit: int, offset: int = 0, *, newest_first: bool = False
) -> list[str]:
    name = "events/list_ids" if span.namespace is None else "events/list_ids_of_namespace"
    [[ids]] = runner.run(
        cypher(f"{name}_newest_first" if newest_first else name),
        after=span.after,
        before=span.before,
        namespace=span.namespace and namespace_tag(span.namespace),
        offset=offset,
        limit=limit,
    )
    return list(ids)


def event_texts(runner: Runner) -> Iterator[str]:
    """Yield every event, by event time."""
    after = ""
    while page := event_ids(runner, Span(after), _PAGE):
        yield from (text for _, text in texts_of(runner, page))
        after = page[-1]


def count_events(runner: Runner) -> int:
    return int(runner.run(cypher("events/count"))[0][0])


def latest_time(runner: Runner, before: int) -> int | None:
    ids = event_ids(runner, Span(before=first_id_at(before)), 1, newest_first=True)
    return time_of_id(ids[0]) if ids else None
