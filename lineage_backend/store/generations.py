"""All that is derived from events belongs to a generation. A replay builds the next one."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.retention import DEFAULT_RETENTION, RetentionSettings
from lineage_backend.naming.key_rules import parse_rules
from .cypher_files import FORMAT, cypher
from .database import Rows, Runner
from .ids import Ids

Answer = TypeVar("Answer")


class Generation(NamedTuple):
    """A generation keeps the key rules that it was built with, so all servers use the same."""

    number: int
    key_rules: str | None


class Generations(NamedTuple):
    """`building` has had all up to the id `cursor`. `obsolete` starts the ids to delete."""

    live: int | None
    building: int | None
    cursor: str | None
    replayed: int | None
    obsolete: str | None
    live_rules: str | None = None
    building_rules: str | None = None

    def answering(self) -> Generation:
        if self.live is None:
            raise Unavailable("The graph is being rebuilt after an upgrade.")
        return Generation(self.live, self.live_rules)

    def coming(self) -> Generation | None:
        """A replay builds nothing until the obsolete generation is gone."""
        is_begun = self.obsolete is None
        return (
            Generation(self.building, self.building_rules) if self.building and is_begun else None
        )

    def both(self) -> list[Generation]:
        return list(filter(None, (self.answering(), self.coming())))


class View:
    """What a read or a write works on: one generation, through a connection or a transaction."""

    def __init__(
        self,
        runner: Runner,
        generation: Generation,
        retention: RetentionSettings = DEFAULT_RETENTION,
    ) -> None:
        self.retention = retention
        self.runner, self.ids = runner, Ids(generation.number, parse_rules(generation.key_rules))

    def run(self, name: str, /, **parameters: object) -> Rows:
        return self.runner.run(cypher(name), **parameters)


class Reader:
    """Answers from the live generation, and again if a replay replaced it meanwhile."""

    def __init__(
        self,
        runner: Runner,
        for_question: Callable[[], Runner] | None = None,
        retention: RetentionSettings = DEFAULT_RETENTION,
    ) -> None:
        self._runner, self._for_question = runner, for_question or (lambda: runner)
        self._retention = retention
        self._live: Generation | None = None

    def read(
        self,
        question: Callable[[View], Answer],
        live_after: Callable[[Answer], Generation | None] = lambda _: None,
    ) -> Answer:
        """An answer that has read the live generation itself, last, saves a round trip."""
        while True:
            asked = self._live or self._refresh()
            try:
                answer = question(View(self._for_question(), asked, self._retention))
            except Unavailable:
                raise
            except Exception:
                if self._refresh() == asked:
                    raise
            else:
                if live_after(answer) == asked or self._refresh() == asked:
                    return answer

    def _refresh(self) -> Generation:
        self._live = live = read_generations(self._runner).answering()
        return live


def read_generations(runner: Runner) -> Generations:
    return _generations(*runner.run(cypher("replay/get_generations"))[0])


def lock_store(transaction: Runner) -> Generations:
    """Take the one write lock: docs/internals/architecture.md says why there is only one."""
    return _generations(*transaction.run(cypher("ingest/lock"))[0])


def newer_format(stored: int) -> str:
    return (
        f"The store has format {stored} and this program knows up to {FORMAT}. "
        "Upgrade lineage-backend."
    )


def _generations(stored_format: int | None, *fields: Any) -> Generations:
    """A newer program may have migrated the store since this one started."""
    if stored_format and stored_format > FORMAT:
        raise Unavailable(newer_format(stored_format))
    return Generations(*fields)


def set_generations(transaction: Runner, generations: Generations) -> None:
    transaction.run(cypher("replay/set_generations"), properties=generations._asdict())


def delete_some(transaction: Runner, prefix: str, limit: int) -> int:
    return int(transaction.run(cypher("replay/delete_nodes"), prefix=prefix, limit=limit)[0][0])
