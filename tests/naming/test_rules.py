"""What a name becomes, by the built-in rules and by the settings."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineage_backend.core.errors import BadInput
from lineage_backend.naming.key_rules import KeyRule
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import JobName, dataset_name
from lineage_backend.naming.rules import DEFAULT_RULES, Rules, stored_rules
from lineage_backend.naming.settings import FAMILIES, parse_settings

UUID = "3f2b6c1d-7d10-4000-8000-0195a3c29e55"
GLUE = "arn:aws:glue:eu-west-1:1"


def rules_with(*key_rules, **names):
    return Rules(key_rules, parse_settings(json.dumps(names)))


def meant(namespace, name, rules=DEFAULT_RULES):
    return tuple(rules.meant_by(dataset_name(namespace, name)))


@pytest.mark.parametrize(
    "below",
    [
        "dt=2026-03-01/hour=02",
        "country=NL/city=__HIVE_DEFAULT_PARTITION__/000000_0",
        "year=2026/month=3/day=1/part-00000-1f-c000.snappy.parquet",
        "2026/03/01",
        "2026/3/1/02",
        "2026/03",
        "2026/03/*",
        "2026/*/*/*.json",
        "2026/03/{01,02}",
        "2026-03-01/02",
        "2026-03-01T02:00:00Z",
        "20260301",
        "2026030102",
        "2026-03-01.csv",
        "2026/03/01.csv.gz",
        "2026-03-*",
        "1772330400000",
        "*",
        "**/*.parquet",
        "dt=*/part-*",
        "dt={2026-03-01,2026-03-02}",
        "dt=2026-03-01/data_0.parquet",
        "part-r-00012",
        "part.0.parquet",
        ".part-00000.crc",
        "0000_part_00.gz",
        "data_0_1_0.csv.gz",
        "000000000012.avro",
        "orders+0+0000000100.json",
        "20260301_020000_00012_ab1cd_x",
        "delta_0000001_0000001_0000/bucket_00000",
        "_SUCCESS",
        "dt=2026-03-01/_SUCCESS",
        "_delta_log/00000000000000000003.json",
        "_temporary/0/task_1/dt=1/x",
        ".hive-staging_hive_2026-03-01_02-00-00_1/-ext-10000",
        ".hoodie/20260301020000.commit",
        f"{UUID}-0_1-2-3_20260301020000.parquet",
        "metadata/v3.metadata.json",
        f"metadata/snap-1-1-{UUID}.avro",
        f"data/day=2026-03-01/00000-1-{UUID}-00001.parquet",
    ],
)
@pytest.mark.parametrize(("namespace", "folder"), [("s3://lake", "sales/orders"), ("file", "/w")])
def test_a_part_of_a_folder_is_that_folder(namespace, folder, below):
    assert meant(namespace, f"{folder}/{below}") == (namespace, folder)


@pytest.mark.parametrize(
    ("path", "undated"),
    [
        ("in/rates_2026-03-01.csv", "in/rates_*.csv"),
        ("in/rates_20260301_020000.csv", "in/rates_*.csv"),
        ("in/rates_2026-03-01T02:00:00.123Z.csv", "in/rates_*.csv"),
        ("in/rates_01-03-2026.csv", "in/rates_*.csv"),
        ("in/rates_1772330400.csv", "in/rates_*.csv"),
        ("in/rates_2026-03-0[1-7].csv", "in/rates_*.csv"),
        ("in/rates_2026-03-01.csv._COPYING_", "in/rates_*.csv"),
        ("out/2026/03/01/02/orders.csv", "out/*/orders.csv"),
        ("out/2026-03-01/orders/part-00000", "out/*/orders"),
        ("out/*/*/*/orders.csv", "out/*/orders.csv"),
        ("out/year=2026/month=03/orders.csv", "out/year=*/month=*/orders.csv"),
        ("2026/03/01", "/"),
    ],
)
def test_a_date_stands_for_any_date(path, undated):
    assert meant("gs://lake", path) == ("gs://lake", undated)


@pytest.mark.parametrize(
    "path",
    [
        "env=prod/orders",
        "orders/env=prod",
        "raw/table=orders",
        "tenant=acme",
        "sales/orders/archive",
        "sales/orders/data",
        "sales/orders/metadata",
        "sales/orders/metadata/notes.txt",
        "in/orders_*.csv",
        "in/data.csv",
        "stores/1042",
        "stores/2026",
        "stores/1042/12",
        "machines/part-1042",
        "accounts/123456789012",
        "customers/20261399",
        f"customers/{UUID}",
        "Sales/Orders",
    ],
)
def test_a_path_that_only_looks_like_a_part_stays(path):
    assert meant("s3://lake", path) == ("s3://lake", path)


def test_a_number_beside_a_date_stays():
    assert meant("s3://lake", "sales_20260301_1042.csv")[1] == "sales_*_1042.csv"


@pytest.mark.parametrize(
    ("namespace", "name", "plain"),
    [
        ("bigquery", "acme.web.events_20260301", "acme.web.events_*"),
        ("bigquery", "acme.web.events_2026*", "acme.web.events_*"),
        ("bigquery", "acme.web.events*", "acme.web.events_*"),
        ("bigquery", "`acme.web.Clicks$20260301`", "acme.web.Clicks"),
        ("bigquery", "acme:web.clicks$__NULL__", "acme.web.clicks"),
        ("bigquery", "example.com:acme.web.clicks", "example.com:acme.web.clicks"),
        ("postgres://db:5432", 'Shop."raw".ORDERS', "shop.raw.orders"),
        ("postgres://db:5432", 'shop.raw."Orders"', 'shop.raw."Orders"'),
        ("postgres://db:5432", 'shop.raw."a.b"', 'shop.raw."a.b"'),
        ("postgres://db:5432", "shop.raw.orders_2026_03", "shop.raw.orders_*"),
        ("postgres://db:5432", 'Shop.raw."Order Lines"', "shop.raw.Order Lines"),
        ("postgres://db:5432", "shop.raw.store_1042", "shop.raw.store_1042"),
        ("postgres://db:5432", "shop.raw.store_202603", "shop.raw.store_202603"),
        ("postgres://db:5432", "shop.mart.orders__dbt_tmp", "shop.mart.orders"),
        ("redshift://c.eu:5439", 'shop.mart."Orders__dbt_tmp020000123456"', "shop.mart.orders"),
        ("snowflake://org-a", '"DWH"."RAW"."ORDERS__DBT_BACKUP"', "DWH.RAW.ORDERS"),
        ("snowflake://org-a", "dwh..orders", "DWH.PUBLIC.ORDERS"),
        ("mssql://erp:1433", "[Erp]..[Order Lines]", "erp.dbo.order lines"),
        ("oracle://db:1521", "erp.sys.v$session", "ERP.SYS.V$SESSION"),
        ("mysql://db:3306", "None.`shop`.`Orders`", "shop.Orders"),
        ("hive://meta:9083", ".Raw.Orders", "raw.orders"),
        ("trino://t:8080", 'lake.raw."orders$snapshots"', "lake.raw.orders"),
        (GLUE, "table/Raw/Orders", "table/raw/orders"),
        ("kafka://b:9092", "None.Clicks_20260301", "None.Clicks_20260301"),
        ("elasticsearch://es", ".Kibana", ".Kibana"),
    ],
)
def test_a_table_is_spelled_as_its_engine_reads_it(namespace, name, plain):
    assert meant(namespace, name) == (namespace, plain)


@pytest.mark.parametrize(
    ("namespace", "plain"),
    [
        ("sqlserver://erp", "mssql://erp:1433"),
        ("jdbc:sqlserver://ERP.database.windows.net:1433", "mssql://erp:1433"),
        ("mssql://erp:1434", "mssql://erp:1434"),
        ("postgresql+psycopg2://db", "postgres://db:5432"),
        ("snowflake://acme_prod.snowflakecomputing.com:443", "snowflake://acme-prod"),
        ("snowflake://xy1.eu-west-1", "snowflake://xy1.eu-west-1.aws"),
        ("redshift://dwh.abc1.eu-west-1.redshift.amazonaws.com", "redshift://dwh.eu-west-1:5439"),
        ("athena://eu-west-1", "awsathena://athena.eu-west-1.amazonaws.com"),
        ("abfs://lake@acme", "abfss://lake@acme.dfs.core.windows.net"),
        ("s3a://lake.s3.eu-west-1.amazonaws.com", "s3://lake"),
        ("hdfs://nn", "hdfs://nn:8020"),
        ("file://", "file"),
        ("file://host", "file://host"),
        ("kafka://b2, PLAINTEXT://B1:9092,b2:9092", "kafka://b1:9092,b2:9092"),
    ],
)
def test_a_system_has_one_namespace(namespace, plain):
    assert meant(namespace, "t")[0] == DEFAULT_RULES.namespace(namespace) == plain


@pytest.mark.parametrize(
    ("family", "namespace", "name"),
    [
        ("hosts", "sqlserver://erp", "t"),
        ("identifiers", "hive://meta:9083", "Raw.Orders"),
        ("partitions", "s3://lake", "orders/country=NL"),
        ("dates", "s3://lake", "rates_2026-03-01.csv"),
        ("shards", "bigquery", "a.b.events_20260301"),
        ("build_names", "bigquery", "a.b.c__dbt_tmp"),
    ],
)
def test_a_family_of_rules_can_be_switched_off(family, namespace, name):
    assert meant(namespace, name, rules_with(off=[family])) == (namespace, name)
    others = rules_with(off=[each for each in FAMILIES if each != family])
    assert meant(namespace, name, others) == meant(namespace, name) != (namespace, name)


@pytest.mark.parametrize(
    ("names", "is_dbt_model"),
    [
        (["shop.main.shop.sales", "shop.main.shop.sales.build.run", "model.shop.sales"], True),
        (["shop.main.shop.sales.v2.build.run", "model.shop.sales.v2"], True),
        (
            [
                "shop.main.shop.old.snapshot",
                "shop.main.shop.old.build.snapshot",
                "snapshot.shop.old",
            ],
            True,
        ),
        (["sales", "sales.build.run"], False),
        (["etl_2026_03_01_02_00_00.insert.orders", "etl_20260302.insert.orders"], False),
        ([f"adhoc-{UUID}", f"adhoc-{UUID[::-1].replace('-', '')}"], False),
        (["application_1772330400000_0001.save", "application_1772330400000_0002.save"], False),
        (["job-7-run-1001", "job-7-run-1002"], False),
    ],
)
def test_the_names_of_one_job_share_a_name(names, is_dbt_model):
    assert len({DEFAULT_RULES.shared_job(JobName("jobs", n), is_dbt_model) for n in names}) == 1


@pytest.mark.parametrize("name", ["load1", "load_1042", "dag.task.run", "model.shop.sales"])
def test_other_jobs_stay_apart(name):
    assert DEFAULT_RULES.shared_job(JobName("jobs", name), False).name == name


SETTINGS = {
    "aliases": [
        {"namespace": "postgres://db", "also": ["PostgreSQL://replica", "postgres://10.0.0.*"]},
        {"namespace": "kafka://k1", "also": ["kafka://k2"]},
    ],
    "rewrites": [
        {"namespace": "postgres://replica", "name": r"(.*)\.store_\d+", "to": r"\1.store_*"},
        {"name": "mnt/(.*)", "to": r"\1", "to_namespace": "s3://lake"},
        {"name": "a", "to": "b"},
        {"name": "b", "to": "a"},
        {"name": "(grow.*)", "to": r"\1\1"},
    ],
    "keep_apart": [{"namespace": "s3://lake", "name": "orders/region=[^/]*"}],
    "ignore": [{"namespace": "file", "name": "/tmp/.*"}],
    "jobs": [{"name": "(sync)-[a-z]{5}", "to": r"\1"}],
    "keep_jobs_apart": [{"name": "backfill_.*"}],
}
OWN = rules_with(
    KeyRule("sqlserver://erp", cluster="gold", name="Erp.{schema}.{table}"), **SETTINGS
)


@pytest.mark.parametrize(
    ("given_as", "resolved"),
    [
        (
            ("postgres://10.0.0.5", "Shop.raw.store_1042"),
            ("postgres://db:5432", "shop.raw.store_*"),
        ),
        (("postgres://10.0.1.5", "t"), ("postgres://10.0.1.5:5432", "t")),
        (("kafka://k9,k2", "t"), ("kafka://k1:9092", "t")),
        (("gs://x", "mnt/sales/dt=1"), ("s3://lake", "sales")),
        (("s3://lake", "orders/region=eu/dt=1"), ("s3://lake", "orders/region=eu")),
        (("bigquery", "a"), ("bigquery", "a")),
        (("bigquery", "grow"), ("bigquery", "grow")),
    ],
)
def test_settings_say_what_no_rule_can_know(given_as, resolved):
    assert meant(*given_as, OWN) == meant(*given_as, stored_rules(OWN.text)) == resolved


def test_settings_join_jobs_and_keep_them_apart():
    names = [
        OWN.shared_job(JobName("j", n), False).name for n in ("sync-abcde", "backfill_20260301")
    ]
    assert names == ["sync", "backfill_20260301"]


def test_a_key_rule_still_gives_the_key_that_databuilder_has():
    dataset = OWN.meant_by(dataset_name("mssql://erp:1433", "[Erp].[dbo].[Orders]"))
    assert OWN.key(dataset) == "sqlserver://gold.dbo/Orders"


PIECES = [
    *("/", ".", "_", "-", "*", '"', "`", "[", "]", " ", "=", "$", "a", "B", "None", "02", "2026"),
    *("2026-03-01", "20260301", "dt=1", "part-00000", "_SUCCESS", "__dbt_tmp", ".csv", "data"),
    *("mnt/", "grow", "store_1", "orders/region=eu", "Erp.", "ß", "İ"),
]
NAMESPACES = [
    *("s3://lake", "file", "hdfs://nn", "bigquery", "postgres://replica", "sqlserver://erp"),
    *("snowflake://a_b", "oracle://o", "trino://t", "kafka://k2,k3", "mysql://m", GLUE, "other"),
]
NAMES = st.builds(
    dataset_name,
    st.sampled_from(NAMESPACES),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join).filter(str.strip),
)


@settings(max_examples=2000)
@given(NAMES, st.sampled_from([DEFAULT_RULES, OWN]))
def test_resolving_again_changes_nothing_and_an_earlier_key_leads_there(name, rules):
    resolved = rules.meant_by(name)
    assert resolved.name
    assert rules.meant_by(resolved) == resolved
    assert rules.dataset_of_key(table_key(name)) == resolved


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"rewrites": [{"name": "a(", "to": "b"}]}, r"names.rewrites 1: 'a\(' is not a valid"),
        ({"ignore": [{"name": "a"}, {"name": "(?=a)"}]}, "names.ignore 2: .* not a valid pattern"),
        ({"jobs": [{"name": "a", "to": r"\1"}]}, "names.jobs 1: .* no such group"),
        ({"ignore": [{}]}, "names.ignore 1: give one of namespace, name"),
        ({"keep_apart": [{"name": " "}]}, "no field may be empty"),
        ({"rewrites": [{"name": "a"}]}, r"missing required field `to`.*rewrites\[0\]"),
        ({"off": ["paths"]}, "'paths'.*partitions"),
        ({"alias": []}, "unknown field `alias`.*aliases"),
        ({"aliases": [{"namespace": "a", "also": []}]}, "names.aliases 1: needs"),
        (
            {"aliases": [{"namespace": "a", "also": ["b"]}, {"namespace": "b", "also": ["c"]}]},
            "names.aliases 1: b is the `namespace` of another alias",
        ),
    ],
)
def test_a_bad_setting_is_named(names, cause):
    with pytest.raises(BadInput, match=cause):
        rules_with(**names)


def test_a_pattern_that_would_backtrack_for_ever_does_not():
    rules, name = rules_with(ignore=[{"name": "(a+)+b"}]), "a" * 100_000
    found = [rules.resolved(dataset_name("bigquery", n)).ignored_by for n in (name, f"{name}b")]
    assert found == [None, "names.ignore 1"]
