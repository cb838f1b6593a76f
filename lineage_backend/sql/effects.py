"""What a statement does that changes no lineage, and may still break a job or change numbers.

Only `check` asks for these, so they are no part of a plan and are not stored.
"""

from typing import Literal, NamedTuple

from msgspec import Struct

from .plan import TableName

EffectKind = Literal["type", "required", "drops_key", "rows", "drops_schema", "unjudged", "creates"]


class EffectsQuestion(NamedTuple):
    text: str
    dialect: str


class Effect(Struct, frozen=True):
    """The column gets the type in `detail`, or an INSERT is now `required` to fill it.

    Of the other kinds, `detail` says what is done. One that `is_declared` is from a CREATE TABLE.
    What is `unjudged` takes away something that the graph does not hold, such as a sequence.
    """

    kind: EffectKind
    name: TableName
    detail: str = ""
    column: str = ""
    is_declared: bool = False
