import pytest
import requests
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from werkzeug.test import EnvironBuilder

from lineage_backend.core.errors import BadInput
from lineage_backend.naming.databuilder_keys import joining_key, parts_of, shown_key
from lineage_backend.naming.key_rules import KeyRule, KeyRules, parse_rules
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName, dataset_name
from lineage_backend.naming.suggested_rules import suggestions
from tests.naming.test_names import DATASETS, FRONTEND, TEXT

DB, HIVE, KAFKA, LAKE = "postgres://db:5432", "hive://meta:9083", "kafka://broker:9092", "s3://lake"
SNOWFLAKE = "snowflake://acct"
PARTS = st.lists(TEXT.filter(bool), min_size=3, max_size=3)


@pytest.mark.parametrize(
    ("rule", "name", "key"),
    [
        (KeyRule("postgresql://DB"), "shop.raw.orders", "postgres://shop.raw/orders"),
        (KeyRule(DB, database="pg", cluster="shop"), "shop.raw.orders", "pg://shop.raw/orders"),
        (KeyRule(DB, cluster="shop"), "crm.raw.orders", "postgres://db:5432.crm.raw/orders"),
        (KeyRule(DB, "shop.{schema}.{table}", cluster="gold"), "shop.a.b", "postgres://gold.a/b"),
        (KeyRule(HIVE, cluster="gold"), "raw.orders", "hive://gold.raw/orders"),
        (KeyRule(SNOWFLAKE, case="lower"), "Dwh.Raw.Orders", "snowflake://dwh.raw/orders"),
        (KeyRule(KAFKA, cluster="prod", schema="topics"), "a.b", "kafka://prod.topics/a~2Eb"),
        (KeyRule(LAKE, "/w/{schema}.db/{table}", "hive", "gold"), "w/a.db/b", "hive://gold.a/b"),
    ],
)
def test_a_rule_gives_databuilders_key(rule, name, key):
    rules, dataset = KeyRules([rule]), dataset_name(rule.namespace, name)
    assert (rules.key(dataset), rules.meant_by(dataset)) == (key, dataset)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{}", "must be a list"),
        ('[{"cluster": "gold"}]', "rule 1: .*`namespace`"),
        ('[{"namespace": "a"}, {"namespace": "a", "clsuter": "b"}]', "rule 2: .*`clsuter`"),
        ('[{"namespace": "a", "name": "{table}"}]', "must hold {cluster}, {schema}, {table}"),
        ('[{"namespace": "a", "cluster": "c", "name": "{cluster}.{schema}.{table}"}]', "no other"),
        ('[{"namespace": "a", "cluster": " "}]', "`cluster` must not be empty"),
        ('[{"namespace": "a", "schema": "a.b"}]', "`schema`"),
    ],
)
def test_a_bad_rule_is_named(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_rules(text)


def arrives_intact(key):
    database, cluster, schema, table = FRONTEND.match(key).groups()
    sent = requests.Request("GET", f"http://localhost/table/{key}").prepare()
    path = EnvironBuilder(sent.path_url).get_request().path
    return (database, cluster, schema, table) == parts_of(key) and path == f"/table/{key}"


@settings(max_examples=500)
@given(DATASETS)
def test_a_datasets_own_key_is_already_the_one_that_joins(dataset):
    key = table_key(dataset)
    assert joining_key(key) == shown_key(key) == parts_of(key).key == key


@settings(max_examples=500)
@given(PARTS)
def test_any_key_of_databuilder_survives_the_frontend_and_still_names_its_table(parts):
    key = "hive://{}.{}/{}".format(*parts)
    assume(parts_of(key))
    assert arrives_intact(shown_key(key))
    assert joining_key(shown_key(key)) == joining_key(key)


@settings(max_examples=500)
@given(PARTS, st.sampled_from([KeyRule(DB), KeyRule(KAFKA, cluster="c", schema="s")]))
def test_under_a_rule_keys_survive_the_frontend_and_never_collide(parts, rule):
    """Each name is the one that its key leads back to, so no other name has that key."""
    rules, dataset = KeyRules([rule]), dataset_name(rule.namespace, ".".join(parts))
    assert rules.meant_by(dataset) == dataset
    assert arrives_intact(rules.key(dataset))


@settings(max_examples=500)
@given(st.lists(st.tuples(st.sampled_from([DB, HIVE, "hive://gold", LAKE]), PARTS), max_size=4))
def test_names_are_one_dataset_exactly_if_they_have_one_key(named):
    rules = KeyRules(
        [
            KeyRule(LAKE, "{schema}/{table}", "hive", "gold"),
            KeyRule(HIVE, cluster="gold", case="lower"),
            KeyRule(DB, "{schema}.{table}", "hive", "gold", case="upper"),
        ]
    )
    names = [dataset_name(n, s.join(parts[:2])) for n, parts in named for s in "./"]
    names += [dataset_name(n, name.name) for name in names for n in (DB, HIVE, "hive://gold")]
    pairs = {(rules.key(name), rules.meant_by(name)) for name in names}
    assert len(pairs) == len({key for key, _ in pairs}) == len({name for _, name in pairs})
    assert all(rules.key(name) == key for key, name in pairs)


@pytest.mark.parametrize(
    ("dataset", "key"),
    [
        ((DB, "shop.raw.orders"), "postgres://shop.raw/orders"),
        ((DB, "shop.raw.it's"), "warehouse://master.raw/it's"),
        ((HIVE, "raw.orders"), "presto://gold.raw/orders"),
        ((SNOWFLAKE, "DWH.RAW.ORDERS"), "snowflake://dwh.raw/orders"),
        ((KAFKA, "shop.clicks"), "kafka://prod.topics/shop.clicks"),
        ((LAKE, "warehouse/raw.db/orders"), "hive://gold.raw/orders"),
    ],
)
def test_the_suggested_rule_joins_the_two(dataset, key):
    dataset = DatasetName(*dataset)
    [found] = suggestions([dataset, DatasetName(DB, "shop.other.orders")], [key, "hive://gold.x/y"])
    assert found.caveat is None
    assert KeyRules([found.rule]).key(dataset) == joining_key(key)


def test_staging_and_copies_are_only_mentioned():
    names = [DatasetName(DB, f"shop.raw.{table}") for table in "ab"]
    names += [
        DatasetName("postgres://staging:5432", "shop.raw.a"),
        DatasetName(SNOWFLAKE, "D.RAW.C"),
    ]
    found = suggestions(names, [f"postgres://shop.raw/{table}" for table in "abc"])
    assert [(each.rule.namespace, bool(each.caveat)) for each in found] == [
        (DB, False),
        ("postgres://staging:5432", True),
        (SNOWFLAKE, True),
    ]
