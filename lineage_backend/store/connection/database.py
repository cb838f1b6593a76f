"""The connection to Neo4j."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, Self, TypeVar

import neo4j
import tenacity
from neo4j import exceptions

from lineage_backend.core.errors import LineageError, Unavailable
from .cypher_files import cypher

Result = TypeVar("Result")
Rows = list[list[Any]]

# Enough to replace a stale connection. A longer outage is for the client to wait out.
_RECONNECTING = tenacity.Retrying(
    retry=tenacity.retry_if_exception(lambda error: _is_outage(error) and not _is_refusal(error)),
    wait=tenacity.wait_exponential(0.02, exp_base=10),
    stop=tenacity.stop_after_attempt(3),
    reraise=True,
)

# Bounds how long a stalled worker can hold the write lock.
_TRANSACTION_TIMEOUT_S = 300
_START_PATIENCE_S = 20
_CLOSE_PATIENCE_S = 5
_HALTED = (".TransactionStartFailed", ".TransactionLogError", ".TransactionCommitFailed")


@dataclass(frozen=True)
class Address:
    uri: str
    user: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None


class Refused(Unavailable):
    """Neo4j answered, and turned down the user, the password or the database's name."""


class OutOfMemory(Unavailable):
    """Neo4j had no room for this transaction. A smaller one may fit, or this one later."""


class Halted(Unavailable):
    """Neo4j could not write to its disk, and serves nothing more until it is restarted."""


class Runner(Protocol):
    def run(self, statement: str, /, **parameters: object) -> Rows: ...


class _UnloggedList(list[Any]):
    __repr__ = object.__repr__


class _UnloggedMap(dict[str, Any]):
    __repr__ = object.__repr__


_UNLOGGED: dict[type, Any] = {list: _UnloggedList, dict: _UnloggedMap}


class Transaction:
    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction

    def run(self, statement: str, /, **parameters: object) -> Rows:
        return _rows(self._transaction, _pinned(statement), parameters)


class Database:
    """Reads go to a cluster's leader, as writes do: an acknowledged event must be visible."""

    def __init__(self, address: Address) -> None:
        self._address, self._is_closed = address, False
        self._sessions, self._ended = 0, threading.Condition()
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=None if address.password is None else (address.user, address.password),
                connection_timeout=5,
                connection_acquisition_timeout=10,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            message = f"The Neo4j URI must look like bolt://host:7687 or neo4j://host: {error}"
            raise LineageError(message) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """The driver writes to every connection as it closes, so other threads must be done."""
        with self._ended:
            self._is_closed = True
            self._ended.wait_for(lambda: not self._sessions, _CLOSE_PATIENCE_S)
        self._driver.close()

    def run(self, statement: str, /, **parameters: object) -> Rows:
        """Run one statement in a transaction of its own."""
        return self._in_session(lambda session: _rows(session, _pinned(statement), parameters))

    def run_within(self, seconds: float, statement: str, parameters: dict[str, object]) -> Rows:
        """Raises TimeoutError once Neo4j has worked on the statement for that long."""
        query = neo4j.Query(_pinned(statement), timeout=seconds)
        try:
            return self._in_session(lambda session: _rows(session, query, parameters))
        except exceptions.Neo4jError as error:
            if "TimedOut" in error.code:
                raise TimeoutError from None
            raise

    @tenacity.retry(
        retry=tenacity.retry_if_exception(lambda error: type(error) is Unavailable),
        stop=tenacity.stop_after_delay(_START_PATIENCE_S),
        reraise=True,
    )
    def await_answer(self) -> None:
        """Give a Neo4j that is still starting some time."""
        self.version()

    def version(self) -> str:
        """It names no version of Cypher, so that a Neo4j that is too old can still say so."""
        [[version]] = self._in_session(lambda s: s.run(cypher("schema/get_version")).values())
        return str(version)

    def change_password(self, old: str | None, new: str | None) -> None:
        self.run(cypher("schema/change_password"), old=old, new=new)

    def transact(self, work: Callable[[Runner], Result]) -> Result:
        """Run `work` in one transaction. It may be run again, so it must be idempotent."""

        def attempt(session: neo4j.Session) -> Result:
            with session.begin_transaction(timeout=_TRANSACTION_TIMEOUT_S) as transaction:
                result = work(Transaction(transaction))
                transaction.commit()
                return result

        return self._in_session(attempt)

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._ended:
            if self._is_closed:
                raise Unavailable("The server is stopping.")
            self._sessions += 1
        try:
            yield
        finally:
            with self._ended:
                self._sessions -= 1
                self._ended.notify()

    def _in_session(self, work: Callable[[neo4j.Session], Result]) -> Result:
        def attempt() -> Result:
            with self._counted(), self._driver.session(database=self._address.database) as session:
                return work(session)

        try:
            return _RECONNECTING(attempt)
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            if _is_refusal(error):
                raise Refused(f"Neo4j refused the connection: {_cause(error)}") from error
            if _code(error).endswith(_HALTED):
                raise Halted(
                    f"Neo4j cannot write, most likely since its disk is full: {_cause(error)}"
                ) from error
            if "Memory" in _code(error):
                raise OutOfMemory(f"Neo4j is short of memory: {_cause(error)}") from error
            if _is_outage(error):
                raise Unavailable(f"Neo4j is not available: {_cause(error)}") from error
            raise


def collected(runner: Runner, name: str, /, **parameters: object) -> Rows:
    """Run a statement that collects its rows in one list, since the driver is slow per record.

    One that is asked about no `ids` has no rows, and is not sent.
    """
    if parameters.get("ids") == []:
        return []
    rows: Rows = runner.run(cypher(name), **parameters)[0][0]
    return rows


def _rows(sender: neo4j.Session | neo4j.Transaction, query: Any, given: dict[str, object]) -> Rows:
    """Send copies of the lists and maps, which spell nothing and are emptied afterwards.

    The driver formats every parameter for its debug log, even when that is off, and no other thread
    runs meanwhile. It then keeps them in a cycle, which only the collector would free.
    """
    copies = {k: _UNLOGGED[type(v)](v) for k, v in given.items() if type(v) in _UNLOGGED}
    try:
        return sender.run(query, given | copies).values()
    finally:
        for each in copies.values():
            each.clear()


def _pinned(statement: str) -> str:
    """A newer Neo4j may default to Cypher 25."""
    return f"CYPHER 5 {statement.removeprefix('CYPHER ')}"


def _code(error: BaseException) -> str:
    return error.code if isinstance(error, exceptions.Neo4jError) else ""


def _is_refusal(error: BaseException) -> bool:
    return ".Security." in _code(error) or _code(error).endswith(".DatabaseNotFound")


def _is_outage(error: BaseException) -> bool:
    if isinstance(error, exceptions.Neo4jError):
        # Out of memory is called transient, but trying again at once would not help.
        passing = error.is_retryable() and "Memory" not in error.code
        return passing or error.code.endswith((".Terminated", ".LockClientStopped"))
    return isinstance(
        error,
        exceptions.ServiceUnavailable | exceptions.SessionExpired | exceptions.ConnectionPoolError,
    )


def _cause(error: Exception) -> str:
    text = error.message if isinstance(error, exceptions.Neo4jError) else str(error)
    return text.partition("\n")[0].partition(" (resolved to")[0]
