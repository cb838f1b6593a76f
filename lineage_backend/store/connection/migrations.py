"""Brings a store to the format that this program writes."""

import re
from functools import partial

from lineage_backend.core.errors import LineageError
from lineage_backend.core.limits import DEFAULT_LIMITS
from lineage_backend.core.times import HOUR, LAST_TIME, now
from lineage_backend.openlineage.events import first_id_at
from ..events.backlog import FROM_THE_FUTURE
from .cypher_files import cypher
from .database import Database, Runner
from .generations import (
    FORMAT,
    Generations,
    begin_replay,
    lock_store,
    newer_format,
    set_generations,
)

_OLDEST_NEO4J = (5, 26)
# The graph of this release can answer while the new one is built.
_STILL_READABLE = 9


def stored_format(runner: Runner) -> int:
    return int(runner.run(cypher("schema/get_format"))[0][0])


def migrate(database: Database, future_hours: int = DEFAULT_LIMITS.future_hours) -> None:
    """Safe to interrupt, and to run from several servers at once. A replay may have to follow."""
    _check_version(database)
    if (stored := stored_format(database)) > FORMAT:
        raise LineageError(newer_format(stored))
    if stored < FORMAT:
        statements = cypher("schema/indexes").split(";\n")
        # One transaction cannot change both the schema and the data.
        database.transact(lambda held: [held.run(each) for each in statements if each])
        database.run(cypher("schema/await_indexes"))
        database.transact(partial(_upgrade, future_hours))


def _upgrade(future_hours: int, transaction: Runner) -> None:
    """Events, loads and edits stay as they are. All that was derived from them is built anew."""
    state, stored = lock_store(transaction), stored_format(transaction)
    if stored == FORMAT:
        return
    if not stored:
        set_generations(transaction, state._replace(live=state.live or 1))
    elif stored != _STILL_READABLE or state.live is None:
        set_generations(transaction, Generations(None, None, None, None, obsolete=""))
    else:
        rules = _as_object(state.live_rules)
        begin_replay(transaction, state._replace(live_rules=rules, outdated=True), rules)
    if stored:
        future = first_id_at(min(now() + future_hours * HOUR, LAST_TIME))
        transaction.run(cypher("schema/upgrade_events"), future=future, fault=FROM_THE_FUTURE)
    transaction.run(cypher("schema/set_format"), format=FORMAT)


def _as_object(rules: str | None) -> str | None:
    """Format 9 wrote only the array of key rules, if there were no others."""
    return f'{{"key_rules":{rules}}}' if rules and rules.startswith("[") else rules


def _check_version(database: Database) -> None:
    version = database.version()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_NEO4J:
        raise LineageError(f"This Neo4j is version {version}; 5.26 or later is needed.")
