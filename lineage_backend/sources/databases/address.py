"""What a database's URL means: its engine, and the namespace that producers give its tables."""

from typing import NamedTuple

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from lineage_backend.core.errors import BadInput
from lineage_backend.naming.hosts import plain_namespace
from lineage_backend.naming.names import unified_namespace
from .bigquery import BIGQUERY
from .clickhouse import CLICKHOUSE
from .databricks import DATABRICKS
from .duckdb import DUCKDB
from .engine import Engine, all_gone
from .mysql import MYSQL
from .postgres import POSTGRES
from .redshift import REDSHIFT
from .snowflake import SNOWFLAKE

_OWN = (POSTGRES, MYSQL, CLICKHOUSE, DUCKDB, SNOWFLAKE, BIGQUERY, REDSHIFT, DATABRICKS)
ENGINES = {each.scheme: each for each in _OWN}
ENGINES |= {"postgresql": POSTGRES, "mariadb": MYSQL, "clickhousedb": CLICKHOUSE}
ENGINES["sqlite"] = Engine("sqlite", gone=all_gone)
_FILES = ("duckdb", "sqlite")


class Address(NamedTuple):
    url: URL
    engine: Engine
    namespace: str

    @property
    def is_file(self) -> bool:
        return self.engine.scheme in _FILES

    @property
    def database(self) -> str:
        own = self.url.host if self.engine is BIGQUERY else self.url.query.get("catalog")
        return "" if self.is_file else str(own or self.url.database or "").partition("/")[0]

    @property
    def name(self) -> str:
        """It is known before any connection, so that a failure to connect has a name."""
        return f"{self.namespace}/{self.database}".rstrip("/")


def address_of(text: str, password: str | None, namespace: str | None) -> Address:
    """Raises BadInput. The text may hold a password, so no message repeats it."""
    try:
        url = make_url(text.strip().removeprefix("jdbc:"))
    except (ArgumentError, ValueError):
        raise BadInput("the URL must look like postgresql://reader@db:5432/shop") from None
    if "@" in (url.host or ""):
        raise BadInput("write the @ in the URL's password as %40, or set LINEAGE_SOURCE_PASSWORD")
    backend = url.get_backend_name()
    engine = ENGINES.get(backend) or Engine(backend)
    if engine.driver and "+" not in url.drivername:
        url = url.set(drivername=engine.driver)
    if password and url.password is None:
        url = url.set(password=password)
    return Address(
        url, engine, plain_namespace(unified_namespace(namespace or _namespace(url, engine)))
    )


def _namespace(url: URL, engine: Engine) -> str:
    if engine is BIGQUERY:
        return "bigquery"
    if engine.scheme in _FILES:
        return f"{engine.scheme}://{url.database}"
    host, port = url.host or "localhost", url.port or engine.port
    return f"{engine.scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}"
