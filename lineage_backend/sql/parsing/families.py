"""Whether a value is a number, a text, a time or a truth. An empty family is not known."""

from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types

_FAMILIES = {
    **dict.fromkeys(exp.DataType.NUMERIC_TYPES, "number"),
    **dict.fromkeys(exp.DataType.TEXT_TYPES, "text"),
    **dict.fromkeys(exp.DataType.TEMPORAL_TYPES, "time"),
    exp.DataType.Type.BOOLEAN: "truth",
}


def family_of(node: exp.Expr) -> str:
    if isinstance(node, exp.Mul | exp.Div | exp.Sum | exp.Avg):
        return "number"
    with suppress(SqlglotError):
        if found := annotate_types(node.copy()).type:
            return _FAMILIES.get(found.this, "")
    return ""


def family_of_type(text: str, dialect: str) -> str:
    with suppress(SqlglotError, ValueError):
        return _FAMILIES.get(exp.DataType.build(text, dialect=dialect).this, "") if text else ""
    return ""
