"""What a query computes, as digests that comments, layout and aliases do not change.

Equal digests mean equal results. Unequal ones may still give the same, so a change is never missed.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

# It marks a step that is only a column of a table.
OF_A_TABLE = "\0"
_MOST_SHOWN = 6
_PICKS_ROWS = re.compile(r"(?:WHERE|HAVING|QUALIFY|LIMIT|(?:[A-Z]+ ){0,2}JOIN) ")


class MeaningQuestion(NamedTuple):
    """What does the text put into `target`? Names are in parts and in lower case.

    `tables` has the columns and their types, of the tables whose columns are all known.
    """

    text: str
    dialect: str
    target: tuple[str, ...]
    tables: dict[tuple[str, ...], list[tuple[str, str]]]


class Computed(NamedTuple):
    """A column, or which rows there are. `steps` are the expressions and clauses behind it.

    `family` is such as number or text. `cast` is the type that it is given last, if any.
    """

    digest: str
    steps: frozenset[str] = frozenset()
    family: str = ""
    cast: str = ""


class Meaning(Struct, frozen=True):
    """A column called `*` stands for those that are not known. `ungrouped` lack an aggregate.

    `new_rows` is as `rows`, without the conditions on the target's own rows: dbt compiles those
    only where an incremental model's table exists.
    """

    columns: dict[str, Computed]
    rows: Computed
    new_rows: str
    ungrouped: frozenset[str] = frozenset()

    @property
    def filters(self) -> list[str]:
        return sorted(filter(_PICKS_ROWS.match, self.rows.steps))


class Difference(NamedTuple):
    """With no `column` it is of the rows. `families` are given if its type has changed."""

    column: str | None
    before: str
    after: str
    families: tuple[str, str] | None = None


def differences(old: Meaning, new: Meaning) -> list[Difference]:
    """Columns that only one of them has are left out."""
    is_first_build = (old.rows.digest == old.new_rows) != (new.rows.digest == new.new_rows)
    is_alike = old.rows.digest == new.rows.digest or (
        is_first_build and old.new_rows == new.new_rows
    )
    found = [] if is_alike else [Difference(None, *_apart(old.rows, new.rows))]
    for name, after in new.columns.items():
        if (before := old.columns.get(name)) and before.digest != after.digest:
            families = before.family, after.family
            is_retyped = before.cast != after.cast or (all(families) and len(set(families)) > 1)
            column = None if name == "*" else name
            found.append(
                Difference(column, *_apart(before, after), families if is_retyped else None)
            )
    return found


def _apart(before: Computed, after: Computed) -> tuple[str, str]:
    """A column's own name is a step too, and is shown only if nothing else differs."""
    sides = before.steps - after.steps, after.steps - before.steps
    telling = [{each for each in side if not each.startswith(OF_A_TABLE)} for side in sides]
    old, new = (_listed(own or side) for own, side in zip(telling, sides, strict=True))
    return (old, new) if old or new else (_listed(before.steps), _listed(after.steps))


def _listed(steps: Iterable[str]) -> str:
    return "; ".join(sorted(each.removeprefix(OF_A_TABLE) for each in steps)[:_MOST_SHOWN])
