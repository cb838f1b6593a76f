"""All that is derived from events belongs to a generation. A replay builds the next one."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.retention import DEFAULT_RETENTION, RetentionSettings
from lineage_backend.model.statements import Statement
from lineage_backend.naming.rules import stored_rules
from .cypher_files import cypher
from .database import Rows, Runner, collected
from .guards import UNGUARDED, Guard
from .ids import Ids

Answer = TypeVar("Answer")
# Raise it with any change to what is stored or derived; see `migrations.py`.
FORMAT = 14


class Generation(NamedTuple):
    """A generation keeps the naming rules that it was built with, so all servers use the same."""

    number: int
    rules: str | None


class Generations(NamedTuple):
    """`building` has had all up to the id `cursor`. `obsolete` starts the ids to delete.

    `reservation` is set while wide work has reserved summaries of the live generation, which is
    `damaged` once such work has been given up half way, and `outdated` after an upgrade.
    """

    live: int | None
    building: int | None
    cursor: str | None
    replayed: int | None
    obsolete: str | None
    live_rules: str | None = None
    building_rules: str | None = None
    reservation: str | None = None
    damaged: bool | None = None
    outdated: bool | None = None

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

    @property
    def rules_ahead(self) -> str | None:
        return self.building_rules if self.building else self.live_rules

    def both(self) -> list[Generation]:
        return list(filter(None, (self.answering(), self.coming())))


class View:
    """What a read or a write works on: one generation, through a connection or a transaction."""

    def __init__(
        self,
        runner: Runner,
        generation: Generation,
        retention: RetentionSettings = DEFAULT_RETENTION,
        guard: Guard = UNGUARDED,
    ) -> None:
        self.retention, self.guard, self.generation = retention, guard, generation
        self.runner, self.ids = runner, Ids(generation.number, stored_rules(generation.rules))
        # The names of the edits that hide edges, once they have been read.
        self.hidden_edits: list[str] | None = None
        # The statements that have been read, by their packed summaries.
        self.statements: dict[bytes, Statement] = {}

    def run(self, name: str, /, **parameters: object) -> Rows:
        return self.runner.run(cypher(name), **parameters)

    def collected(self, name: str, /, **parameters: object) -> Rows:
        return collected(self.runner, name, **parameters)


class Reader:
    """Answers from the live generation, and again if a replay replaced it meanwhile."""

    def __init__(self, runner: Runner, retention: RetentionSettings = DEFAULT_RETENTION) -> None:
        self._runner, self._retention = runner, retention
        self._live: Generation | None = None

    def read(
        self,
        question: Callable[[View], Answer],
        through: Runner | None = None,
        guard: Guard = UNGUARDED,
        live_after: Callable[[Answer], Generation | None] = lambda _: None,
    ) -> Answer:
        """An answer that has read the live generation itself, last, saves a round trip."""
        runner = through or self._runner
        while True:
            asked = self._live or self._refresh(runner)
            try:
                answer = question(View(runner, asked, self._retention, guard))
            except Unavailable:
                raise
            except Exception:
                if self._refresh(runner) == asked:
                    raise
            else:
                if live_after(answer) == asked or self._refresh(runner) == asked:
                    return answer

    def _refresh(self, runner: Runner) -> Generation:
        self._live = live = read_generations(runner).answering()
        return live


def read_generations(runner: Runner) -> Generations:
    return _generations(*runner.run(cypher("replay/get_generations"))[0])


def count_writes(runner: Runner) -> int:
    """It rises with every change to the store."""
    return int(runner.run(cypher("ingest/count_writes"))[0][0])


def lock_store(transaction: Runner) -> Generations:
    """Take the one write lock: docs/internals/architecture.md says why there is only one."""
    return _generations(*transaction.run(cypher("ingest/lock"))[0])


def newer_format(stored: int) -> str:
    return (
        f"The store has format {stored} and this program knows up to {FORMAT}. "
        "Upgrade lineage-backend."
    )


def live_generation(stored_format: int | None, live: int | None, rules: str | None) -> Generation:
    """For a statement that has read these three along with its own result."""
    return _generations(stored_format, live, None, None, None, None, rules).answering()


def _generations(stored_format: int | None, *fields: Any) -> Generations:
    """A newer program may have migrated the store since this one started."""
    if stored_format and stored_format > FORMAT:
        raise Unavailable(newer_format(stored_format))
    return Generations(*fields)


def set_generations(transaction: Runner, generations: Generations) -> None:
    transaction.run(cypher("replay/set_generations"), properties=generations._asdict())


def begin_replay(transaction: Runner, state: Generations, rules: str | None) -> Generations:
    """Give up any replay that is under way. The caller holds the write lock."""
    if given_up := state.coming():
        state = state._replace(obsolete=Ids(given_up.number).prefix)
    number = (state.building or state.live or 0) + 1
    state = state._replace(building=number, building_rules=rules, cursor="", replayed=0)
    set_generations(transaction, state)
    return state


def delete_some(runner: Runner, prefix: str, limit: int) -> bool:
    """Delete a part of an obsolete generation. Return whether there was anything to delete."""
    return any(
        runner.run(cypher(name), prefix=prefix, limit=limit)[0][0]
        for name in ("replay/delete_nodes", "work/delete")
    )
