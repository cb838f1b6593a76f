"""The stored events, as they were received."""

from collections.abc import Iterator

from lineage_backend.store.cypher_files import cypher
from lineage_backend.store.database import Runner
from lineage_backend.store.packing import unpack_text

_PAGE = 500


def event_text(runner: Runner, event_id: str) -> str:
    return unpack_text(runner.run(cypher("events/get_body"), id=event_id)[0][0])


def event_texts(runner: Runner) -> Iterator[str]:
    """Yield every event, by event time."""
    after = ""
    while page := runner.run(cypher("events/list_bodies"), after=after, limit=_PAGE):
        yield from (unpack_text(body) for _, body in page)
        after = page[-1][0]
