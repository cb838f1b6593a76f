"""Holds the store's write lock, so that a test decides how long writes wait."""

from contextlib import contextmanager

import neo4j

from lineage_backend.store.cypher_files import cypher
from tests.support.programs import wait_until

_BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"


@contextmanager
def stalled(address):
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=(address.user, address.password)) as driver,
        driver.session() as session,
        session.begin_transaction() as transaction,
    ):
        transaction.run(cypher("ingest/lock")).consume()
        yield


def await_blocked(database):
    wait_until(lambda: database.run(_BLOCKED))
