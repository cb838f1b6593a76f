import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineage_backend.naming.databuilder_keys import parts_of
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.readable_keys import readable_key, stored_key

GLUE = "arn:aws:glue:eu-west-1:123456789012"


@pytest.mark.parametrize(
    ("namespace", "name", "database", "shown"),
    [
        ("https://api.example.com", "rates/daily", "https", "rates.daily"),
        ("s3://lake", "in/été 1.csv", "s3", "in.été 1.csv"),
        (GLUE, "table/raw/orders", "glue", "raw.orders"),
        (
            "awsathena://athena.eu-west-1.amazonaws.com",
            "catalog.raw.orders",
            "awsathena",
            "raw.orders",
        ),
        ("dbfs", "/user/hive/warehouse/raw.db/orders", "dbfs", "raw\u2024db.orders"),
        ("kafka://broker:9092", "clicks", "kafka", "(topic).clicks"),
        ("file", "orders.csv", "file", "(relative).orders.csv"),
        ("postgres://db:5432", "s.50% a&b", "postgres", "s.50~25 a~26b"),
    ],
)
def test_an_ordinary_name_reads_as_people_write_it(namespace, name, database, shown):
    parts = parts_of(readable_key(table_key(DatasetName(namespace, name))))
    assert (parts.database, f"{parts.schema}.{parts.table}") == (database, shown)


PIECES = st.sampled_from([*"a./_~ ()%:", "table/", " (path)", "(topic)", "~rel", "1 (x)"])
TEXTS = st.lists(PIECES, min_size=1, max_size=7).map("".join)


@given(
    st.sampled_from([GLUE, "glue://", "s3://b", "file", "kafka://h:1", "x://"]),
    TEXTS | st.just(""),
    TEXTS,
)
def test_a_readable_key_leads_back_to_its_own_dataset_alone(namespace, more, name):
    key = table_key(DatasetName(namespace + more, name))
    assert stored_key(readable_key(key)) == stored_key(key) == key
