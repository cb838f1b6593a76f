"""A second spelling of a key, for Amundsen's frontend, which shows a table as `schema.table`.

>>> readable_key("kafka://broker:9092._/clicks")
'kafka://broker:9092.(topic)/clicks'
>>> stored_key("https://api.io:443 (path).rates/daily")
'https://api.io:443._/rates~2Fdaily'

What it adds stands in brackets. The other spelling escapes those, so the two never meet.
"""

import re
from functools import lru_cache

from .databuilder_keys import KeyParts, joining_key, parts_of
from .keys import dataset_of, key_part, split_key, table_key, unescaped
from .names import DatasetName, is_location, scheme_of

_GLUE = re.compile(r"arn:aws:glue:([a-z0-9-]+):([0-9]+)")
_GLUE_CLUSTER = re.compile(r"([0-9]+) \(([a-z0-9-]+)\)")
_GLUE_TABLE = re.compile(r"table/([^/]+)/([^/]+)")
_PATH = " (path)"
_STREAMS = ("kafka", "pubsub", "pulsar")
_NO_FOLDER = {"~": "(top)", "~rel": "(relative)"}
# The frontend takes the last dot of a key for the start of the schema.
_DOT_LOOK_ALIKE = "\u2024"
# These survive in the frontend's URLs.
_IN_A_PLACE = re.compile("~(?:20|21|27|2A|5B|5D)")
_IN_A_TABLE = re.compile("~(?:20|21|27|28|29|2A|2E|3A|5B|5D)")


@lru_cache(maxsize=8192)
def readable_key(key: str) -> str:
    """Take the key of a table or of a column."""
    table, column = split_key(key)
    dataset = dataset_of(table) if "~" in table or "._/" in table else None
    if dataset is None or not (parts := _parts(dataset)):
        return key
    schema = _NO_FOLDER.get(parts.schema, parts.schema)
    if schema == "_":
        schema = "(topic)" if scheme_of(dataset.namespace) in _STREAMS else "(no schema)"
    places = (
        _shown(part.replace("~2E", _DOT_LOOK_ALIKE), _IN_A_PLACE)
        for part in (parts.cluster, schema)
    )
    shown = KeyParts(
        parts.database, next(places), next(places), _shown(parts.table, _IN_A_TABLE)
    ).key
    return key if stored_key(shown) != table else shown if column is None else f"{shown}/{column}"


def stored_key(key: str) -> str:
    """The inverse of `readable_key`, for a table."""
    if not (parts := parts_of(key)):
        return key
    cluster, schema = (part.replace(_DOT_LOOK_ALIKE, "~2E") for part in parts[1:3])
    if parts.database == "glue" and (glue := _GLUE_CLUSTER.fullmatch(cluster)):
        name = f"table/{unescaped(schema)}/{unescaped(parts.table)}"
        return table_key(DatasetName(f"arn:aws:glue:{glue[2]}:{glue[1]}", name))
    if schema.startswith("("):
        schema = next((mark for mark, words in _NO_FOLDER.items() if words == schema), "_")
    plain = joining_key(parts._replace(cluster=cluster.removesuffix(_PATH), schema=schema).key)
    path = dataset_of(plain, as_path=True) if cluster.endswith(_PATH) else None
    return table_key(path) if path else plain


def _parts(dataset: DatasetName) -> KeyParts | None:
    glue, table = _GLUE.fullmatch(dataset.namespace), _GLUE_TABLE.fullmatch(dataset.name)
    if glue and table:
        return KeyParts("glue", f"{glue[2]} ({glue[1]})", key_part(table[1]), key_part(table[2]))
    # `shop.a/b` is a table with an odd name.
    first, *others = dataset.name.split("/")
    is_path = len(others) > ("." in first) and not is_location(dataset)
    parts = parts_of(table_key(dataset, as_path=is_path))
    return parts._replace(cluster=parts.cluster + _PATH) if parts and is_path else parts


def _shown(part: str, surviving: re.Pattern[str]) -> str:
    text = surviving.sub(lambda found: unescaped(found[0]), part)
    return text if text == text.strip() and text.strip(".") else part
