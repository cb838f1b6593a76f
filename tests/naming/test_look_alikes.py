"""`doctor`'s suggestions. Each setting must mend the case that it is printed for."""

import json

import pytest

from lineage_backend.naming.look_alikes import Usage, name_hints
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.rules import DEFAULT_RULES, Rules
from lineage_backend.naming.settings import parse_settings

DB, LAKE = "postgres://db:5432", "s3://lake"


def written(name, namespace=DB, catalogs=()):
    return Usage(DatasetName(namespace, name), True, False, catalogs)


def read(name, namespace=DB):
    return Usage(DatasetName(namespace, name), False, True)


def with_setting(hint):
    return Rules(names=parse_settings(json.dumps({hint.section: [hint.setting]})))


@pytest.mark.parametrize(
    ("kind", "datasets", "name"),
    [
        ("two_namespaces", [written("s.t"), read("s.t", "postgres://10.0.0.5:5432")], "s.t"),
        ("numbered", [written(f"s2.store_{n}_(x)") for n in (7, 1042, 1043)], "s2.store_*_(x)"),
        ("broken_chain", [written("shop.raw.orders"), read("raw.orders")], "shop.raw.orders"),
        (
            "broken_chain",
            [written("w/Raw-Orders", LAKE), read("w/raw_orders.csv", LAKE)],
            "w/Raw-Orders",
        ),
        ("broken_chain", [written("out", LAKE), read("out/a\\b.csv", LAKE)], "out"),
        ("broken_chain", [written("w/raw.db/orders", LAKE), read("raw.orders")], "w/raw.db/orders"),
    ],
)
def test_the_suggested_setting_makes_one_dataset(kind, datasets, name):
    [hint] = name_hints(datasets, DEFAULT_RULES)
    meant = {with_setting(hint).meant_by(each.name) for each in datasets}
    assert (hint.kind, meant) == (kind, {(datasets[0].name.namespace, name)})


@pytest.mark.parametrize(
    "catalogs",
    [
        [("dev", "s3://dev"), ("prod", "s3://prod")],
        [("lake", "s3://dev"), ("lake", "s3://prod")],
        [("dev", ""), ("prod", "")],
    ],
)
def test_the_suggested_setting_parts_two_catalogs(catalogs):
    [hint] = name_hints([table := written("raw.orders", catalogs=catalogs)], DEFAULT_RULES)
    dev, prod = (with_setting(hint).in_catalog(table.name, each) for each in catalogs)
    assert dev != prod == table.name


def test_names_that_are_plainly_different_get_no_hint():
    datasets = [written("shop.raw.orders"), read("shop.mart.orders"), read("load1"), read("load2")]
    datasets.append(written("s.t", catalogs=[("spark_catalog", "s3://w"), ("prod", "s3://w")]))
    assert name_hints(datasets, DEFAULT_RULES) == []
