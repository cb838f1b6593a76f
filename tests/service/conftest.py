import neo4j
import pytest


@pytest.fixture
def session(address):
    auth = (address.user, address.password)
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=auth, notifications_min_severity="OFF") as d,
        d.session() as session,
    ):
        yield session
