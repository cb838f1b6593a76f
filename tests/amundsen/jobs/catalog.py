"""Databuilder jobs, run in databuilder's environment: catalog.py JOB SETTINGS."""

import json
import logging
import sys
import tempfile

from databuilder.extractor.base_extractor import Extractor
from databuilder.job.job import DefaultJob
from databuilder.loader.file_system_neo4j_csv_loader import FsNeo4jCSVLoader
from databuilder.models import query
from databuilder.models.application import AirflowApplication
from databuilder.models.badge import Badge, BadgeMetadata
from databuilder.models.dashboard.dashboard_chart import DashboardChart
from databuilder.models.dashboard.dashboard_execution import DashboardExecution
from databuilder.models.dashboard.dashboard_last_modified import DashboardLastModifiedTimestamp
from databuilder.models.dashboard.dashboard_metadata import DashboardMetadata
from databuilder.models.dashboard.dashboard_owner import DashboardOwner
from databuilder.models.dashboard.dashboard_query import DashboardQuery
from databuilder.models.dashboard.dashboard_table import DashboardTable
from databuilder.models.dashboard.dashboard_usage import DashboardUsage
from databuilder.models.es_last_updated import ESLastUpdated
from databuilder.models.feature.feature_generation_code import FeatureGenerationCode
from databuilder.models.feature.feature_metadata import FeatureMetadata
from databuilder.models.feature.feature_watermark import FeatureWatermark
from databuilder.models.report import ResourceReport
from databuilder.models.schema.schema import SchemaModel
from databuilder.models.table_column_usage import ColumnReader, TableColumnUsage
from databuilder.models.table_last_updated import TableLastUpdated
from databuilder.models.table_lineage import ColumnLineage, TableLineage
from databuilder.models.table_metadata import ColumnMetadata, TableMetadata
from databuilder.models.table_owner import TableOwner
from databuilder.models.table_source import TableSource
from databuilder.models.table_stats import TableColumnStats
from databuilder.models.user import User
from databuilder.models.watermark import Watermark
from databuilder.publisher.neo4j_csv_publisher import Neo4jCsvPublisher
from databuilder.task.task import DefaultTask
from databuilder.transformer.complex_type_transformer import ComplexTypeTransformer
from lineage_backend_databuilder import LineageBackendPublisher, LineageBackendStalenessRemovalTask
from pyhocon import ConfigFactory

ORDERS, SALES = "postgres://shop.raw/orders", "hive://gold.pos/sales"
ADA, BOB = "ada@example.com", "bob@example.com"


class Listed(Extractor):
    def __init__(self, models):
        self._models = iter(models)

    def init(self, conf):
        pass

    def extract(self):
        return next(self._models, None)


def orders():
    columns = [
        ColumnMetadata("id", "The key", "bigint", 0, ["pk"]),
        ColumnMetadata("007", None, "numeric", 1),
        ColumnMetadata("address", None, "struct<city:string,lines:array<string>>", 2),
    ]
    text = 'One row a sale,\r\n"as sent" – in €'  # noqa: RUF001
    table = TableMetadata("postgres", "shop", "raw", "orders", text, columns, tags="core")
    nesting = ComplexTypeTransformer()
    parser = {"parsing_function": "databuilder.utils.hive_complex_type_parser.parse_hive_type"}
    nesting.init(ConfigFactory.from_dict(parser))
    return nesting.transform(table)


def tables():
    table, column = orders(), ColumnMetadata("amount", None, "int", 0)
    sales = TableMetadata("hive", "gold", "pos", "sales", None, [column], is_view=True)
    where = {"schema": "raw", "table_name": "orders", "cluster": "shop"}
    sql = query.QueryMetadata("select " + "1, " * 60_000 + "2", [table, sales])
    yield from (table, sales, sql, SchemaModel("postgres://shop.raw", "raw", "As it came"))
    yield TableMetadata("postgres", "shop", "raw", "orders", "99.9%", description_source="quality")
    yield TableOwner("postgres", owners=[ADA], **where)
    yield TableSource("postgres", source="https://git.example.com/orders.sql", **where)
    yield TableLastUpdated(last_updated_time_epoch=1700000000, db="postgres", **where)
    yield TableColumnStats(
        col_name="id",
        stat_name="max",
        stat_val="9",
        start_epoch="1",
        end_epoch="2.0",
        db="postgres",
        **where,
    )
    for kind, day in (("low_watermark", "01"), ("high_watermark", "31")):
        yield Watermark("now", "postgres", part_name=f"ds=2026-01-{day}", part_type=kind, **where)
    yield AirflowApplication("copy", "nightly", "https://airflow.example.com", "postgres", **where)
    yield BadgeMetadata("Table", ORDERS, [Badge("beta", "table_status")])
    yield ResourceReport("Profile", "https://reports.example.com/1", ORDERS, "Table")
    for user, count in ((ADA, 3), (BOB, 10)):
        yield TableColumnUsage(
            [ColumnReader("postgres", "shop", "raw", "orders", "*", user, count)]
        )
    yield query.QueryJoinMetadata(
        table, sales, table.columns[0], column, "left join", "=", "a=b", sql
    )
    yield query.QueryWhereMetadata([table], "id > 5", "id", "5", ">", sql)
    yield query.QueryExecutionsMetadata(sql, 1700000000, 4)
    yield TableLineage(SALES, [ORDERS])
    yield ColumnLineage(f"{SALES}/amount", [f"{ORDERS}/007"])


def dashboard():
    which = {"dashboard_group_id": "finance", "dashboard_id": "7", "product": "mode"}
    yield DashboardMetadata(
        "Finance",
        "Weekly takings",
        "For Mondays",
        ["money"],
        dashboard_url="https://bi.example.com/7",
        **which,
    )
    yield DashboardTable(table_ids=[ORDERS], **which)
    yield DashboardQuery(query_name="By country", query_id="q", query_text="select 1", **which)
    yield DashboardChart(query_id="q", chart_id="c", chart_name="Heatmap", **which)
    for which_run in ("_last_execution", "_last_successful_execution"):
        yield DashboardExecution(
            execution_timestamp=5, execution_state="succeeded", execution_id=which_run, **which
        )
    yield DashboardLastModifiedTimestamp(last_modified_timestamp=6, **which)
    yield DashboardOwner(email=ADA, **which)
    yield DashboardUsage(email=BOB, view_count=12, **which)


def everything():
    yield User(ADA, "Ada", "Lovelace", "Ada Lovelace", team_name="Engines", manager_email=BOB)
    yield User(BOB, full_name="Bob Babbage")
    yield from tables()
    yield from dashboard()
    yield FeatureMetadata("shop", "spend", "1", "live", "customer", "float", ["hive"], "Per month")
    yield FeatureWatermark("shop", "spend", "1", 1700000000)
    yield FeatureGenerationCode("shop", "spend", "1", "select 2")
    yield ESLastUpdated(1700000001)


def many():
    columns = [ColumnMetadata(f"c{n}", "x" * 5000, "int", n) for n in range(500)]
    yield TableMetadata("hive", "gold", "pos", "wide", None, columns)


def publish(models, settings):
    with tempfile.TemporaryDirectory() as folder:
        nodes, relations = f"{folder}/nodes", f"{folder}/relations"
        files = {"node_files_directory": nodes, "relation_files_directory": relations}
        conf = {
            "loader.filesystem_csv_neo4j.node_dir_path": nodes,
            "loader.filesystem_csv_neo4j.relationship_dir_path": relations,
            "publisher.lineage_backend": files | {"job_publish_tag": "1"} | settings,
        }
        publisher = LineageBackendPublisher()
        if settings["url"].startswith("bolt:"):
            account = {
                "neo4j_endpoint": settings["url"],
                "neo4j_user": "neo4j",
                "neo4j_password": "x",
            }
            conf["publisher.neo4j"] = (
                conf["publisher.lineage_backend"] | account | {"neo4j_encrypted": False}
            )
            publisher = Neo4jCsvPublisher()
        task = DefaultTask(Listed(models), FsNeo4jCSVLoader())
        DefaultJob(ConfigFactory.from_dict(conf), task, publisher).launch()


def remove_stale(settings):
    conf = ConfigFactory.from_dict({"task.remove_stale_data": settings})
    DefaultJob(conf, LineageBackendStalenessRemovalTask()).launch()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    job, settings = sys.argv[1], json.loads(sys.argv[2])
    if job == "remove_stale":
        remove_stale(settings)
    else:
        models = {
            "everything": everything,
            "orders": lambda: [orders()],
            "many": many,
            "none": list,
        }
        publish(models[job](), settings)
