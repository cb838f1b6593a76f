"""What Amundsen's routes share."""

from collections.abc import Callable
from typing import Any

from flask_smorest import Blueprint
from marshmallow import Schema, fields
from werkzeug.routing import BaseConverter

from lineage_backend.naming.keys import TABLE_KEY_PATTERN

TABLE = "/table/<table_key:key>"
COLUMN = f"{TABLE}/column/<path:name>"


class TableKeyConverter(BaseConverter):
    """Takes exactly one key, so a table may be called `column` or `lineage`."""

    regex = TABLE_KEY_PATTERN
    part_isolating = False


class DoneSchema(Schema):
    message = fields.String(required=True)


def answers(blueprint: Blueprint, shape: str) -> Callable[..., Any]:
    """Document a reply by the name that Amundsen gives it; tests load it with that schema."""
    return blueprint.response(200, {"type": "object"}, description=shape)  # type: ignore[no-any-return]
