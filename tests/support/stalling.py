"""Holds locks in Neo4j, so that a test decides how long the projector or an event waits."""

from contextlib import contextmanager

import neo4j
from tenacity import Retrying, retry_if_exception_message

from lineage_backend.openlineage.parse import parse_value
from lineage_backend.store.connection.cypher_files import cypher
from tests.support.programs import wait_until

_BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"


def stalled(address):
    """Nothing is applied meanwhile."""
    return holding(address, cypher("ingest/lock"))


def unstorable(address, event):
    """That event cannot be stored meanwhile."""
    return holding(address, "CREATE (:Event {id: $id})", id=parse_value(event).id)


@contextmanager
def holding(address, statement, **parameters):
    """A statement that locks many nodes runs again if it loses a deadlock to the projector."""
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=(address.user, address.password)) as driver,
        driver.session() as session,
    ):
        for attempt in Retrying(retry=retry_if_exception_message(match=r"(?s).*DeadlockDetected")):
            with attempt:
                transaction = session.begin_transaction()
                transaction.run(statement, parameters).consume()
        yield
        transaction.rollback()


def await_blocked(database):
    wait_until(lambda: database.run(_BLOCKED))
