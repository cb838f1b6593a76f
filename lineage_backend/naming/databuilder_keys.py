"""Keys that others made: databuilder's, and those of key rules (docs/reference/keys.md)."""

import re
from typing import NamedTuple

from .keys import SAFE, hex_escape, unescaped
from .names import DatasetName

_KEY = re.compile(r"([^/]+?)://(?!\./)([^.]*\.[^/]*)/(.+)", re.DOTALL)
# Most keys, which need no escape.
_PLAIN = re.compile(r"\w+://\w[\w:.-]*\.[\w-]+/[\w-]+", re.ASCII)
_NEVER_IN_PLACE = re.compile(rf"\s|[^{SAFE}:.~]|^\.(?=\.?$)")
_NEVER_IN_TABLE = re.compile(rf"\s|[^{SAFE}~]")
_LOST_IN_URL = re.compile(r"[/\\?#%\x00-\x1f\x7f-\x9f\u2028\u2029]|^\.(?=\.?$)|\s$")


class KeyParts(NamedTuple):
    database: str
    cluster: str
    schema: str
    table: str

    @property
    def key(self) -> str:
        return f"{self.database}://{self.cluster}.{self.schema}/{self.table}"

    @property
    def dataset(self) -> DatasetName:
        """A name for a table whose key is that of no dataset."""
        database, cluster, schema, table = map(unescaped, self)
        return DatasetName(f"{database}://{cluster}", f"{schema}.{table}")


def parts_of(key: str) -> KeyParts | None:
    """Split a table's key as the frontend does. None if it is no such key."""
    if not (found := _KEY.fullmatch(key)):
        return None
    cluster, _, schema = found[2].rpartition(".")
    return KeyParts(found[1], cluster, schema, found[3])


def joining_key(key: str) -> str:
    """Escape what `table_key` always escapes, so that both spellings of a key are one table."""
    if _PLAIN.fullmatch(key) or not (parts := parts_of(key)):
        return key
    database, cluster, schema = (_NEVER_IN_PLACE.sub(hex_escape, part) for part in parts[:-1])
    return KeyParts(database, cluster, schema, _NEVER_IN_TABLE.sub(hex_escape, parts.table)).key


def shown_key(key: str) -> str:
    """Escape only what would not survive the frontend, so that people's links keep working."""
    parts = parts_of(key)
    return KeyParts(*(_LOST_IN_URL.sub(hex_escape, part) for part in parts)).key if parts else key
