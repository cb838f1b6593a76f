"""The files of a dbt `target/` folder, as far as they are read."""

import json
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from lineage_backend.core.decoding import as_text, read_text
from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import parse_time
from lineage_backend.core.walk import Path as Walked
from lineage_backend.core.walk import walk
from lineage_backend.openlineage.dbt import EPHEMERAL
from ..sql_events import Json

MANIFEST = "manifest.json"
BUILT = ("model", "snapshot")
SEMANTIC = ("semantic_model", "metric", "saved_query")
_MARK, _HEAD = "dbt_schema_version", 1 << 16
# These settings decide which rows a table keeps, or change them afterwards.
_OF_ROWS = (
    *("unique_key", "strategy", "check_cols", "updated_at", "hard_deletes", "column_types"),
    *(
        "incremental_strategy",
        "merge_update_columns",
        "merge_exclude_columns",
        "pre-hook",
        "post-hook",
    ),
)
_Shape = TypeVar("_Shape")


class Described(Struct, kw_only=True):
    name: str
    description: str | None = None
    # Only a column has it.
    data_type: str | None = None
    meta: Json | None = None
    tags: Any = None
    config: Json | None = None

    def setting(self, name: str) -> Any:
        return (self.config or {}).get(name)

    @property
    def all_meta(self) -> Json:
        return (self.meta or {}) | (self.setting("meta") or {})


class _Needs(Struct):
    nodes: list[str] = []
    macros: list[str] = []


class Node(Described, kw_only=True):
    resource_type: str
    original_file_path: str = ""
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    relation_name: str | None = None
    unrendered_schema: str | None = None
    version: Any = None
    columns: dict[str, Described] = {}
    depends_on: _Needs = msgspec.field(default_factory=_Needs)
    language: str = "sql"
    raw_code: str | None = None
    compiled_code: str | None = None
    compiled_sql: str | None = None
    checksum: Json | None = None
    group: str | None = None
    # Of a test.
    test_metadata: Json | None = None
    attached_node: str | None = None
    column_name: str | None = None
    # Of an exposure.
    type: str | None = None
    url: str | None = None
    label: str | None = None
    owner: Json | None = None
    # Of the semantic layer.
    entities: list[Json] | None = None
    dimensions: list[Json] | None = None
    measures: list[Json] | None = None
    defaults: Json | None = None
    type_params: Json | None = None
    filter: Json | None = None
    query_params: Json | None = None

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(
            filter(None, (self.database, self.schema, self.identifier or self.alias or self.name))
        )

    @property
    def materialized(self) -> str:
        return self.setting("materialized") or self.resource_type

    @property
    def sql(self) -> str | None:
        return (self.compiled_code or self.compiled_sql) if self.language == "sql" else None

    @property
    def place(self) -> str:
        """Where the project says that it is, whichever target builds it."""
        own = (self.unrendered_schema or self.schema, self.identifier) if self.identifier else ()
        return digest_of([*own, *map(self.setting, ("database", "schema", "alias"))])

    @property
    def rows_settings(self) -> str:
        return digest_of([self.setting(each) or None for each in _OF_ROWS])

    @property
    def enforced_types(self) -> list[tuple[str, str]]:
        """Each column of its contract with its type, if it enforces one.

        They are pairs, since a value under a key such as `password` would be hidden.
        """
        is_enforced = (self.setting("contract") or {}).get("enforced")
        return [(n, each.data_type or "") for n, each in self.columns.items() if is_enforced]


class _Group(Struct):
    name: str
    owner: Json = {}


class _Macro(Struct):
    macro_sql: str = ""
    depends_on: _Needs = msgspec.field(default_factory=_Needs)


class Metadata(Struct):
    generated_at: str
    adapter_type: str | None = None
    project_name: str | None = None
    invocation_id: str | None = None

    @property
    def time(self) -> int:
        return time_in(self.generated_at)


class _Manifest(Struct):
    metadata: Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node] = {}
    exposures: dict[str, Node] = {}
    semantic_models: dict[str, Node] = {}
    metrics: dict[str, Node] = {}
    saved_queries: dict[str, Node] = {}
    groups: dict[str, _Group] = {}
    macros: dict[str, _Macro] = {}
    disabled: dict[str, Any] | None = None


class CatalogColumn(Struct):
    name: str
    type: str | None = None
    index: int = 0
    comment: str | None = None


class _CatalogTable(Struct):
    columns: dict[str, CatalogColumn] = {}


class _Catalog(Struct):
    nodes: dict[str, _CatalogTable] = {}
    sources: dict[str, _CatalogTable] = {}


class Manifest:
    """Raises BadInput. `nodes` has every kind by its id, and `tables` those that are datasets."""

    def __init__(self, file: Path) -> None:
        self.folder, own = file.parent, read(file, _Manifest)
        catalog = self.beside("catalog.json", _Catalog) or _Catalog()
        self._catalog, self._macros = catalog.nodes | catalog.sources, own.macros
        self.metadata, self.disabled = own.metadata, list(own.disabled or ())
        self.group_owners = {each.name: each.owner for each in own.groups.values()}
        kinds = (
            own.nodes,
            own.sources,
            own.exposures,
            own.semantic_models,
            own.metrics,
            own.saved_queries,
        )
        self.nodes = dict(sorted(item for each in kinds for item in each.items()))
        self.tables = {
            key: node
            for key, node in self.of_kind(*BUILT, "seed", "source", *SEMANTIC).items()
            if node.materialized != EPHEMERAL
        }
        self.project = own.metadata.project_name or next(map(package_of, self.nodes), "dbt")
        self._macro_digest = cache(self._digest_of_macro)

    def beside(self, name: str, shape: type[_Shape]) -> _Shape | None:
        return read(self.folder / name, shape) if (self.folder / name).exists() else None

    def of_kind(self, *kinds: str) -> dict[str, Node]:
        return {key: node for key, node in self.nodes.items() if node.resource_type in kinds}

    def catalog_columns(self, key: str) -> list[CatalogColumn]:
        return sorted(
            self._catalog.get(key, _CatalogTable()).columns.values(), key=lambda c: c.index
        )

    def tables_behind(self, key: str) -> list[str]:
        """An ephemeral model stands for what it reads."""
        return sorted(
            each for each in self._with_ephemerals(key) if each in self.tables and each != key
        )

    def code_digest(self, key: str) -> str:
        """It changes with the node's own file, its ephemeral models, and their macros."""
        own = [
            self.nodes[each]
            for each in self._with_ephemerals(key)
            if each == key or self._is_ephemeral(each)
        ]
        macros = {macro for node in own for macro in node.depends_on.macros}
        texts = [node.raw_code or (node.checksum or {}).get("checksum") for node in own]
        return digest_of([texts, sorted(filter(None, map(self._macro_digest, macros)))])

    def _digest_of_macro(self, key: str) -> str | None:
        """Those of dbt itself change with its version, and not with a pull request."""

        def is_own(each: str) -> bool:
            return each in self._macros and package_of(each) not in (
                "dbt",
                f"dbt_{self.metadata.adapter_type}",
            )

        def called(keys: list[str], _: int) -> dict[str, list[str]]:
            return {each: self._macros[each].depends_on.macros for each in keys if is_own(each)}

        found = sorted(filter(is_own, walk([Walked(key)], called).paths))
        return digest_of([self._macros[each].macro_sql for each in found]) if found else None

    def _with_ephemerals(self, key: str) -> list[str]:
        def inside(keys: list[str], _: int) -> dict[str, list[str]]:
            return {
                k: self.nodes[k].depends_on.nodes for k in keys if k == key or self._is_ephemeral(k)
            }

        return list(walk([Walked(key)], inside).paths)

    def _is_ephemeral(self, key: str) -> bool:
        return key in self.nodes and self.nodes[key].materialized == EPHEMERAL


def package_of(key: str) -> str:
    return [*key.split("."), "dbt"][1]


def is_manifest(file: Path) -> bool:
    if not (file.name == MANIFEST and file.is_file()):
        return False
    with as_text(file.open("rb"), errors="replace") as text:
        # dbt writes it first, and a manifest can be very large.
        head = text.read(_HEAD)
        return _MARK in head or _MARK in head + text.read()


def digest_of(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=5).hexdigest()


def time_in(text: str) -> int:
    try:
        return parse_time(text)
    except ValueError:
        raise BadInput(f"{text[:60]!r} is not an ISO 8601 time") from None


def read(file: Path, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.convert(json.loads(read_text(file)), shape)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise BadInput(f"{file.name} is not as dbt writes it: {error}") from None
