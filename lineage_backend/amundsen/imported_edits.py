"""What `import amundsen` sends of the things that people wrote, and what became of them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class ImportedEdit(Struct, frozen=True, forbid_unknown_fields=True):
    label: str
    key: str
    field: Literal["description", "tag", "badge", "owner", "follow"]
    name: str
    value: str
    column: str | None = None


class ImportedEdits(Struct, forbid_unknown_fields=True):
    edits: Annotated[list[ImportedEdit], Meta(max_length=100)]


class EditsTaken(Struct):
    """`refused` has the reasons. What is neither new nor refused was there already."""

    new: int
    refused: list[str]
