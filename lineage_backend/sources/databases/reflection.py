"""Tables, columns and views of any engine that SQLAlchemy knows, in the rows of an Engine."""

import warnings
from contextlib import suppress
from typing import Any

import sqlalchemy
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import CompileError, SAWarning

from .connection import Connection

_OF_THE_SYSTEM = ("information_schema", "sys", "system", "guest", "pg_catalog")


def reflected(connection: Connection) -> tuple[list[Any], list[Any]]:
    tables, columns = list[Any](), list[Any]()
    with connection.translating(), warnings.catch_warnings(action="ignore", category=SAWarning):
        inspector = sqlalchemy.inspect(connection.raw)
        for schema in (s for s in inspector.get_schema_names() if s.lower() not in _OF_THE_SYSTEM):
            views, comments = set(inspector.get_view_names(schema)), {}
            with suppress(NotImplementedError):
                comments = inspector.get_multi_table_comment(schema, kind=ObjectKind.ANY)
            for key, listed in inspector.get_multi_columns(schema, kind=ObjectKind.ANY).items():
                name, comment = key[1], comments[key]["text"] if key in comments else None
                sql = _definition(inspector, schema, name) if name in views else ""
                tables.append((schema, name, name in views, comment, None, None, sql))
                columns += ((schema, name, c["name"], _type(c), c.get("comment")) for c in listed)
    return tables, columns


def _definition(inspector: sqlalchemy.Inspector, schema: str, name: str) -> str | None:
    with suppress(NotImplementedError, sqlalchemy.exc.NoSuchTableError):
        text = (inspector.get_view_definition(name, schema) or "").strip()
        if not text.lower().startswith(("select", "with", "(")):
            return text or None
        quoted = inspector.dialect.identifier_preparer.quote
        return f"create view {quoted(schema)}.{quoted(name)} as {text}"
    return None


def _type(column: Any) -> str | None:
    with suppress(CompileError):
        return str(column["type"])
    return None
