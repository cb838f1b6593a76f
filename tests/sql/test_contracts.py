"""A contract whose earlier form no event has carried is held against its table."""

import pytest

from lineage_backend.analysis.changes.contracts import contract_changes
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import Proposed
from lineage_backend.store.connection.generations import Reader
from tests.support.builders import NAMESPACE, run, table
from tests.support.graph import catch_up


@pytest.mark.parametrize(
    ("contract", "changed"),
    [
        ({"ID": "int", "name": "varchar(20)"}, ()),
        ({"id": "bigint", "name": "varchar(20)"}, ("id",)),
        ({"id": "integer", "tax": "int"}, ("name", "tax")),
    ],
)
def test_only_what_differs_from_the_table_has_changed(graph, database, waits, contract, changed):
    fields = [{"name": "id", "type": "integer"}, {"name": "name", "type": "character varying(20)"}]
    graph.send(run("build", writes=[table("s.t", schema={"fields": fields})]).completed(at=1))
    catch_up(waits)
    proposed = {
        DatasetName(NAMESPACE, "s.t"): (Proposed(contract=(*contract.items(),)), "postgres")
    }
    found = Reader(database).read(lambda view: contract_changes(view, proposed))
    assert list(found.values()) == [changed]
