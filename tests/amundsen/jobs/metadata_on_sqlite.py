"""The stock metadata service with two tables, on its SQL back end: its Cypher fails on Neo4j 5."""

import os

from amundsen_rds.models.base import Base
from amundsen_rds.models.cluster import Cluster
from amundsen_rds.models.column import TableColumn
from amundsen_rds.models.database import Database
from amundsen_rds.models.schema import Schema
from amundsen_rds.models.table import Table
from metadata_service import create_app
from metadata_service.config import MySQLConfig
from sqlalchemy import create_engine, event
from sqlalchemy.engine import Engine
from sqlalchemy.orm import Session


class Config(MySQLConfig):
    PROXY_CLIENT_KWARGS = {}  # noqa: RUF012


@event.listens_for(Engine, "connect")
def add_mysqls_collation(connection, _):
    connection.create_collation("latin1_general_cs", lambda a, b: (a > b) - (a < b))


engine = create_engine(os.environ["SQLALCHEMY_DATABASE_URI"])
Base.metadata.create_all(engine)
session = Session(engine)
session.add(Database(rk="database://postgres", name="postgres"))
session.add(Cluster(rk="postgres://shop", name="shop", database_rk="database://postgres"))
session.add(Schema(rk="postgres://shop.raw", name="raw", cluster_rk="postgres://shop"))
for name in ("orders", "unseen"):
    key = f"postgres://shop.raw/{name}"
    session.add(Table(rk=key, name=name, is_view=False, schema_rk="postgres://shop.raw"))
    session.add(TableColumn(rk=f"{key}/id", name="id", type="theirs", sort_order=0, table_rk=key))
for record in session.new:
    record.published_tag, record.publisher_last_updated_epoch_ms = "1", 0
session.commit()

application = create_app(config_module_class=Config)
