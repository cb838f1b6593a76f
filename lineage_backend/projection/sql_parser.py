"""Has SQL parsed in another process, where it cannot harm the server, and remembers the results."""

import os
import signal
import threading
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from hashlib import blake2b
from itertools import chain

from cachetools import LRUCache
from more_itertools import distribute
from msgspec import msgpack

from lineage_backend.core.child_process import ChildProcess
from lineage_backend.naming.rules import Rules
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import Query
from lineage_backend.sql.effects import Effect, EffectsQuestion
from lineage_backend.sql.meaning import Meaning, MeaningQuestion
from lineage_backend.sql.mentions import Mentions, mentions_in
from lineage_backend.sql.plan import not_understood
from lineage_backend.store.connection.guards import TooWide

MOST_SECONDS = 10
# Other events wait for a batch, so a text that takes longer is parsed beside them.
SECONDS_IN_A_BATCH = 1
_PARSER = "lineage_backend.sql.parsing.process"
_CORES = min(os.cpu_count() or 1, 8)
# Less text is parsed in less time than another process needs to start.
_CHARACTERS_FOR_A_CORE = 20_000
_LEAST_SIZE = 200
_MEANINGS = msgpack.Decoder(Meaning | None)
_EFFECTS = msgpack.Decoder(list[Effect] | None)
_SWITCHED_OFF = not_understood("lineage from SQL is switched off", Mentions())

# Packed results, by the digest of the query.
Parsed = dict[bytes, bytes]

_remembered = LRUCache[bytes, bytes](64 << 20, getsizeof=lambda kept: _LEAST_SIZE + len(kept))
_idle: list[ChildProcess] = []
# A wide event and a replay may each need a process beside those of a batch.
_lock, _room = threading.Lock(), threading.BoundedSemaphore(_CORES + 2)


class SlowToParse(TooWide):
    """`events` are the ids of those with a text that needs more time than was given."""

    def __init__(self, events: Iterable[Event], digests: Collection[bytes]) -> None:
        self.events = {
            e.id for e in events if e.job and e.job.query and e.job.query.digest in digests
        }


def parsed_queries(
    events: Collection[Event], rules: Rules, seconds: float = MOST_SECONDS
) -> Parsed:
    """With fewer `seconds` for each text than the most, it may raise SlowToParse."""
    queries = {q.digest: q for event in events if event.job and (q := event.job.query)}
    if not rules.reads_sql:
        return dict.fromkeys(queries, _SWITCHED_OFF)
    with _lock:
        found = {digest: known for digest in queries if (known := _remembered.get(digest))}
    new = [query for digest, query in queries.items() if digest not in found]
    for query, packed in _parse_on_every_core(new, seconds) if seconds else ():
        if packed:
            with _lock:
                found[query.digest] = _remembered[query.digest] = packed
    if left := queries.keys() - found.keys():
        raise SlowToParse(events, left)
    return found


def meanings(questions: Iterable[MeaningQuestion]) -> list[Meaning | None]:
    """A text that cannot be read within the limits gives None."""
    return [_MEANINGS.decode(_answer(each)) for each in questions]


def effects_in(text: str, dialect: str) -> list[Effect] | None:
    """A text that cannot be read within the limits gives None."""
    return _EFFECTS.decode(_answer(EffectsQuestion(text, dialect)))


def _answer(question: MeaningQuestion | EffectsQuestion) -> bytes:
    digest = blake2b(repr(question).encode(), digest_size=16, person=b"question").digest()
    with _lock:
        packed = _remembered.get(digest)
    if packed is None:
        with _process() as process:
            answers = list(process.ask(MOST_SECONDS, [question]))
        if not answers:
            return msgpack.encode(None)
        with _lock:
            packed = _remembered[digest] = answers[0]
    return packed


def _parse_on_every_core(
    queries: list[Query], seconds: float
) -> Iterable[tuple[Query, bytes | None]]:
    cores = min(_CORES, sum(len(each.text) for each in queries) // _CHARACTERS_FOR_A_CORE)
    if cores < 2:
        return _parse(queries, seconds)
    shares = map(partial(_parse, seconds=seconds), map(list, distribute(cores, queries)))
    with ThreadPoolExecutor(cores) as pool:
        return list(chain(*pool.map(list, shares)))


def _parse(queries: list[Query], seconds: float) -> Iterator[tuple[Query, bytes | None]]:
    yield from ((q, not_understood(q.fault, q.mentions)) for q in queries if q.fault)
    left, has_crashed = [query for query in queries if not query.fault][::-1], None
    while left:
        with _process() as process:
            for packed in process.ask(seconds, [(q.text, q.dialect) for q in left[::-1]]):
                yield left.pop(), packed
        if not left:
            return
        ran_out_of_time = process.exit_status == -signal.SIGPROF
        if ran_out_of_time and seconds < MOST_SECONDS:
            yield left.pop(), None
        elif ran_out_of_time:
            yield _given_up(left.pop(), f"parsing it takes more than {MOST_SECONDS} s")
        elif has_crashed is left[-1]:
            yield _given_up(left.pop(), "the parser crashed")
        else:
            # Something other than the text may have ended the process.
            has_crashed = left[-1]


def _given_up(query: Query, reason: str) -> tuple[Query, bytes]:
    return query, not_understood(reason, mentions_in(query.text))


@contextmanager
def _process() -> Iterator[ChildProcess]:
    with _room:
        with _lock:
            process = _idle.pop() if _idle else ChildProcess(_PARSER)
        yield process
        if process.exit_status is None:
            with _lock:
                _idle.append(process)
