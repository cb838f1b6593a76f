"""One connection to a database. No error that leaves this module holds the password."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

from lineage_backend.core.errors import LineageError
from lineage_backend.core.passwords import without_passwords
from ..snapshots import Gap
from .address import Address
from .engine import TableName

# It tells our own queries in a history. Some engines drop a comment that comes first.
OWN_MARK = "/* lineage-backend */"


class QueryFailed(LineageError):
    """The connection still stands."""


class Connection:
    def __init__(self, address: Address, connection: sqlalchemy.Connection) -> None:
        self._address, self.raw, self.gaps = address, connection, list[Gap]()

    def rows(self, query: str, **parameters: object) -> list[Any]:
        with self.translating():
            result = self._execute(query, parameters)
            return list(result) if result.returns_rows else []

    def stream(self, query: str, **parameters: object) -> Iterator[dict[str, Any]]:
        with self.translating():
            yield from map(dict, self._execute(query, parameters, stream_results=True).mappings())

    def error_in_describing(self, table: TableName) -> BaseException | None:
        name = ".".join(map(self.raw.dialect.identifier_preparer.quote_identifier, table))
        try:
            self.rows(f"describe {name}".replace("%%", "%").replace(":", r"\:"))
        except QueryFailed as error:
            return error.__cause__
        return None

    @contextmanager
    def translating(self) -> Iterator[None]:
        """Some drivers raise errors that SQLAlchemy does not wrap."""
        try:
            yield
        except LineageError:
            raise
        except Exception as error:
            own = getattr(error, "orig", None) or error
            if self.raw.invalidated:
                raise LineageError(
                    f"the connection was lost: {_said(own, self._address)}"
                ) from None
            self.raw.rollback()
            raise QueryFailed(_said(own, self._address)) from own

    def _execute(self, query: str, parameters: dict[str, object], **options: bool) -> Any:
        region = str(self._address.url.query.get("location", "us")).lower()
        first, _, rest = query.strip().replace("{location}", region).partition(" ")
        marked = sqlalchemy.text(f"{first} {OWN_MARK} {rest}")
        return self.raw.execute(marked, parameters, execution_options=options)


@contextmanager
def connected(address: Address) -> Iterator[Connection]:
    engine, url = address.engine, address.url
    if address.is_file and not Path(url.database or "").is_file():
        raise LineageError(f"there is no file {url.database}; an absolute path has four slashes")
    own = (engine.connect_args or {}) if url.drivername == engine.driver else {}
    try:
        pool = sqlalchemy.create_engine(url, connect_args=own, poolclass=sqlalchemy.NullPool)
    except (ImportError, NoSuchModuleError) as error:
        raise LineageError(_how_to_install(address, error)) from None
    try:
        connection = pool.connect()
    except Exception as error:
        cause = getattr(error, "orig", None) if isinstance(error, SQLAlchemyError) else None
        raise LineageError(f"cannot connect: {_said(cause or error, address)}") from None
    with connection:
        yield Connection(address, connection)


def _how_to_install(address: Address, error: Exception) -> str:
    engine, driver = address.engine, address.url.drivername
    if driver == engine.driver:
        return (
            f"the driver is missing; in this project's folder, run: pip install "
            f"'.[{engine.scheme}]'"
        )
    if isinstance(error, ImportError) and error.name:
        return f"the driver is missing; run: pip install {error.name}"
    return f"SQLAlchemy knows no {driver!r}; check the URL, or pip install its SQLAlchemy dialect"


def _said(error: BaseException, address: Address) -> str:
    text = " ".join(str(error).split())
    if password := address.url.password:
        text = text.replace(password, "***").replace(quote(password, safe=""), "***")
    return without_passwords(text)[:500]
