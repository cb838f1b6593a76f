import re

import pytest
import requests
from hypothesis import example, given, settings
from hypothesis import strategies as st
from werkzeug.test import EnvironBuilder

from lineage_backend.core.times import format_time, parse_time
from lineage_backend.naming.keys import column_key, dataset_of, split_key, table_key, unescaped
from lineage_backend.naming.names import DatasetName, dataset_name

# How Amundsen's frontend splits a key.
FRONTEND = re.compile(r"^(.*?)://(.*)\.(.*?)/(.*?)$")

PIECES = ["a", "b", ".", "/", ":", "://", "_", "~", "1", "%", " ", "~2E", "~rel", "\n", "?", "é"]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
TEXT = TRICKY | st.text(max_size=12)
SCHEMES = ["", "bigquery", "bigquery://", "file", "file://", "s3", "s3://", "kafka://"]
NAMESPACES = st.builds(str.__add__, st.sampled_from(SCHEMES), st.just("") | TEXT).filter(bool)
DATASETS = st.builds(DatasetName, NAMESPACES, TEXT.filter(bool))


@pytest.mark.parametrize(
    ("given_as", "unified"),
    [
        (("PostgreSQL://DB.Example/", " Shop.T "), ("postgres://db.example:5432", "Shop.T")),
        (("postgres://db:6432", "t"), ("postgres://db:6432", "t")),
        (("mysql://db", "t"), ("mysql://db:3306", "t")),
        (("redshift://cluster.eu", "t"), ("redshift://cluster.eu:5439", "t")),
        (("s3a://Lake", "/Raw/t/"), ("s3://lake", "Raw/t")),
        (("s3n://lake", "/"), ("s3://lake", "/")),
        (("gcs://lake", "/t"), ("gs://lake", "t")),
        (("abfss://c@acct", "/t/"), ("abfss://c@acct", "t")),
        (("hdfs://nn:8020", "/data/t/"), ("hdfs://nn:8020", "/data/t")),
        (("file", "/data/t/"), ("file", "/data/t")),
        (("snowflake://org-acct", "db.s.t"), ("snowflake://org-acct", "DB.S.T")),
        (("BigQuery", "p.d.T/"), ("BigQuery", "p.d.T/")),
    ],
)
def test_spellings_are_unified(given_as, unified):
    assert dataset_name(*given_as) == unified


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2026-03-01T02:00:30", "2026-03-01T02:00:30Z"),
        ("2026-03-01T12:00:30+10:00", "2026-03-01T02:00:30Z"),
        ("2026-03-01t02:00:30.123456999z", "2026-03-01T02:00:30.123456Z"),
        ("2026-03-01 03:00:30+01:00[Europe/Paris]", "2026-03-01T02:00:30Z"),
        ("0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"),
    ],
)
def test_times_are_read_as_utc(text, utc):
    assert format_time(parse_time(text)) == utc


@pytest.mark.parametrize(
    ("namespace", "name", "key"),
    [
        ("postgres://db:5432", "shop.mart.revenue", "postgres://db:5432.shop.mart/revenue"),
        ("mysql://db.example.com:3306", "shop.t", "mysql://db.example.com:3306.shop/t"),
        ("bigquery", "proj.ds.t", "bigquery://proj.ds/t"),
        ("bigquery://proj", "ds.t", "bigquery://proj:.ds/t"),
        ("snowflake://org-acct", "DB.S.T", "snowflake://org-acct.DB.S/T"),
        ("snowflake://xy1.eu.aws", "DB.S.T", "snowflake://xy1.eu.aws:.DB.S/T"),
        ("s3://lake", "raw/shop/orders.parquet", "s3://lake.raw.shop/orders~2Eparquet"),
        ("kafka://broker:9092", "clicks", "kafka://broker:9092._/clicks"),
        ("hive://meta:9083", "売上.größe", "hive://meta:9083.売上/größe"),
        ("file", "/data/in/orders", "file://_.data.in/orders"),
        ("food_delivery", "public.order lines", "food_delivery://_.public/order~20lines"),
    ],
)
def test_keys_are_readable(namespace, name, key):
    assert table_key(DatasetName(namespace, name)) == key


@settings(max_examples=1500)
@given(DATASETS)
@example(DatasetName("trino://a.b", "c.d"))
@example(DatasetName("postgres", "db:5432.s.t"))
@example(DatasetName("kafka://a:1,b:", "_"))
def test_no_two_datasets_share_a_key(dataset):
    assert dataset_of(table_key(dataset)) == dataset


@settings(max_examples=500)
@given(DATASETS, TEXT.filter(str.strip))
def test_a_key_survives_the_frontend(dataset, column):
    key = table_key(dataset)
    parts = FRONTEND.match(key).groups()
    assert all(part not in ("", ".", "..") and "/" not in part for part in parts)

    of_column = column_key(key, column)
    *same, name = FRONTEND.match(of_column).groups()
    assert (*same, name.split("/")[0]) == parts
    assert unescaped(split_key(of_column)[1]) == column

    sent = requests.Request("GET", f"http://localhost/table/{of_column}/lineage").prepare()
    assert EnvironBuilder(sent.path_url).get_request().path == f"/table/{of_column}/lineage"
