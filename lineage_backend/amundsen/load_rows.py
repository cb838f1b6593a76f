"""What databuilder's publisher sends: rows of its loader's files, and which are stale."""

from typing import Annotated

from msgspec import Meta, Struct

from lineage_backend.core.errors import TooLarge

ROWS_PER_CHUNK = 10_000
# A label, a type and a tag go into an index together, and an entry holds about 8 kB.
_LONGEST = 200

_Tag = Annotated[str, Meta(min_length=1, max_length=_LONGEST)]
Value = str | bool | Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | float
_Percent = Annotated[float, Meta(ge=0)]


class NodeRow(Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    key: str
    properties: dict[str, Value] = {}

    def __post_init__(self) -> None:
        _check_names("label", self.label)
        _check_properties(self.properties)


class RelationRow(Struct, frozen=True, forbid_unknown_fields=True):
    start_label: str
    start_key: str
    end_label: str
    end_key: str
    type: str
    reverse_type: str
    properties: dict[str, Value] = {}

    def __post_init__(self) -> None:
        _check_names("label", self.start_label, self.end_label)
        _check_names("relationship type", self.type, self.reverse_type)
        _check_properties(self.properties)


class Chunk(Struct, frozen=True, forbid_unknown_fields=True):
    published_tag: _Tag
    nodes: list[NodeRow] = []
    relations: list[RelationRow] = []

    def __post_init__(self) -> None:
        if len(self.nodes) + len(self.relations) > ROWS_PER_CHUNK:
            raise TooLarge(f"body: more than {ROWS_PER_CHUNK} rows; send them in chunks")


class Removal(Struct, frozen=True, forbid_unknown_fields=True):
    published_tag: _Tag
    nodes: list[str] = []
    relations: list[str] = []
    max_percent: _Percent = 5
    max_percent_of: dict[str, _Percent] = {}
    dry_run: bool = False

    def __post_init__(self) -> None:
        _check_names("label", *self.nodes)
        _check_names("relationship type", *self.relations)


def _check_names(kind: str, *names: str) -> None:
    for name in names:
        if not name.isidentifier() or len(name) > _LONGEST:
            shown = name[:_LONGEST]
            raise ValueError(f"the {kind} {shown!r} must be up to {_LONGEST} letters, digits and _")


def _check_properties(properties: dict[str, Value]) -> None:
    for name in properties:
        if not 0 < len(name) <= _LONGEST or not name.isprintable() or name.startswith("@"):
            raise ValueError(
                f"the property name {name[:_LONGEST]!r} must be 1 to {_LONGEST} printable "
                "characters, and not start with @"
            )
