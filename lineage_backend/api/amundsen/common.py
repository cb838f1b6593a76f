"""What Amundsen's routes share. Replies have the field names of `amundsen_common`."""

from msgspec import Struct
from werkzeug.routing import BaseConverter

from lineage_backend.amundsen.resources import Link, linked
from lineage_backend.naming.keys import TABLE_KEY_PATTERN

TABLE = "/table/<table_key:key>"
COLUMN = f"{TABLE}/column/<path:name>"


class TableKeyConverter(BaseConverter):
    """Takes exactly one key, so a table may be called `column` or `lineage`."""

    regex = TABLE_KEY_PATTERN
    part_isolating = False


class Tag(Struct, frozen=True):
    tag_name: str
    tag_type: str


class Badge(Struct, frozen=True):
    badge_name: str
    category: str


class ProgrammaticDescription(Struct, frozen=True):
    source: str
    text: str


def badges_of(categories: dict[str, str]) -> list[Badge]:
    return [Badge(*badge) for badge in sorted(categories.items())]


def typed_tags(types: dict[str, str]) -> list[Tag]:
    return [Tag(*tag) for tag in sorted(types.items())]


def programmatic_descriptions(links: list[Link]) -> list[ProgrammaticDescription]:
    loaded = (node.properties for node in linked(links, "DESCRIPTION", "Programmatic_Description"))
    texts = ((each.text("description_source"), each.text("description")) for each in loaded)
    return [ProgrammaticDescription(*t) for t in sorted((s, t) for s, t in texts if s and t)]
