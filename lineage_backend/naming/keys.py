"""Amundsen keys: `database://cluster.schema/table`, one for each dataset (docs/reference/keys.md).

Amundsen's frontend puts a key's parts into URLs unescaped, and `%` does not survive that trip.
So a character that would be read as a separator becomes `~` and its UTF-8 bytes in hex.
"""

import re
from functools import lru_cache

from .names import FILE_SYSTEMS, DatasetName, is_location, scheme_of

_ABSENT = "_"
_EMPTY = "~"
_RELATIVE = "~rel"
# Not `\w`: that grows with each version of Unicode, and a key must never change.
SAFE = r"A-Za-z0-9_=@$,\-\u00a0-\U0010ffff"
_UNSAFE_IN_PART = re.compile(rf"\s|[^{SAFE}]")
_UNSAFE_IN_DATABASE = re.compile(rf"\s|[^{SAFE}:]")
_UNSAFE_IN_HOST = re.compile(rf"\s|[^{SAFE}:.]")
_UNSAFE_IN_COLUMN = re.compile(r"[/\\?#%~\x00-\x1f\x7f-\x9f\u2028\u2029]|^\.(?=\.?$)")
_ESCAPES = re.compile(r"(?:~[0-9A-F]{2})+")
_MARKED_HOST = re.compile(r"(.*:[0-9]+|.*(?=:)):?\.(.*)", re.DOTALL)
_ENDS_IN_PORT = re.compile(r":[0-9]+$")

TABLE_KEY_PATTERN = r"[^/]+://[^/]+/[^/]+"
_COLUMN_KEY = re.compile(f"({TABLE_KEY_PATTERN})/(.+)", re.DOTALL)


@lru_cache(maxsize=8192)
def table_key(dataset: DatasetName, *, as_path: bool = False) -> str:
    database, has_host, host = dataset.namespace.partition("://")
    parts = _name_parts(dataset, "/" if as_path or is_location(dataset) else ".")
    if has_host:
        # A BigQuery project stands where a host would, so a real host is marked there.
        parts.insert(0, _host(host, marked=database == "bigquery"))
    elif database != "bigquery" or len(parts) < 3:
        parts.insert(0, _ABSENT)
    if len(parts) < 3:
        parts.insert(1, _ABSENT)
    database = _UNSAFE_IN_DATABASE.sub(hex_escape, database) or _EMPTY
    return f"{database}://{'.'.join(parts[:-1])}/{parts[-1]}"


def dataset_of(key: str, *, as_path: bool = False) -> DatasetName | None:
    """The inverse of `table_key`. None if it gives that key to no dataset."""
    database, _, place = key.partition("://")
    place, _, table = place.partition("/")
    marked = _MARKED_HOST.fullmatch(place)
    host, rest = marked.groups() if marked else place.partition(".")[::2]
    parts, namespace = [*rest.split("."), table], "" if database == _EMPTY else unescaped(database)
    if marked or (host != _ABSENT and namespace != "bigquery"):
        namespace += f"://{unescaped(host)}"
    elif host != _ABSENT:
        parts.insert(0, host)
    parts = parts[parts[0] == _ABSENT :]
    if scheme_of(namespace) in FILE_SYSTEMS:
        parts = parts[1:] if parts[0] == _RELATIVE else [_EMPTY, *parts]
    separator = "/" if as_path or is_location(DatasetName(namespace, "")) else "."
    name = separator.join("" if part == _EMPTY else unescaped(part) for part in parts)
    return (
        found if table_key(found := DatasetName(namespace, name), as_path=as_path) == key else None
    )


def column_key(table: str, column: str) -> str:
    return f"{table}/{column_in_key(column)}"


def column_in_key(column: str) -> str:
    return _UNSAFE_IN_COLUMN.sub(hex_escape, column)


def split_key(key: str) -> tuple[str, str | None]:
    """Return the table's key and, from a column's key, the column as the key spells it."""
    column = _COLUMN_KEY.fullmatch(key)
    return (column[1], column[2]) if column else (key, None)


def unescaped(text: str) -> str:
    return _ESCAPES.sub(
        lambda found: bytes.fromhex(found[0].replace("~", "")).decode(errors="replace"), text
    )


def _name_parts(dataset: DatasetName, separator: str) -> list[str]:
    parts = [key_part(text) for text in dataset.name.split(separator)]
    if scheme_of(dataset.namespace) in FILE_SYSTEMS:
        return parts[1:] if dataset.name.startswith("/") else [_RELATIVE, *parts]
    return parts


def key_part(text: str) -> str:
    return "~5F" if text == _ABSENT else _UNSAFE_IN_PART.sub(hex_escape, text) or _EMPTY


def _host(host: str, *, marked: bool) -> str:
    """Show where the host ends: at its port, else at a `:`, else at the first dot."""
    host = _UNSAFE_IN_HOST.sub(hex_escape, host)
    if _ENDS_IN_PORT.search(host):
        return host
    return f"{host}:" if marked or host in ("", _ABSENT) or "." in host or ":" in host else host


def hex_escape(found: re.Match[str]) -> str:
    return "".join(f"~{byte:02X}" for byte in found[0].encode())
