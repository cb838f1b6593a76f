"""Binds a plan to what is known of its tables' columns, which gives its column lineage.

For `select a + 1 as x from t where b > 0`, there is an edge from `a` to `x`, and `b` is a filter.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .plan import AS_IT_IS, Plan
from .positions import side_by_side
from .relations import MOST_STEPS, Relations, Shared, TooComplex
from .rows import UNKNOWN, Chance, Column, Rows, TableColumns, Use
from .scope import Uses

# A table's number in the plan, and one of its columns.
SourceColumn = tuple[int, str]


class BoundEdge(NamedTuple):
    """`expression` is empty if the value is copied as it is."""

    table: int
    source: str
    target: str
    use: Use
    expression: str


class Binding(NamedTuple):
    """`columns` are those that it writes. They are complete only if it defines the table."""

    columns: TableColumns
    edges: list[BoundEdge]
    # These decide which rows there are, or must exist for the query to run.
    filters: set[SourceColumn]
    possible: set[SourceColumn]
    # The tables whose columns a `*` passes on, and those that any `*` uses.
    copied: set[int]
    whole: set[int]
    doubts: dict[int, str]
    revealed: set[SourceColumn]
    tables: set[int]
    steps: int
    needs_target: bool = False
    # Why it would not run.
    errors: Sequence[str] = ()

    @property
    def value_sources(self) -> set[int]:
        return self.copied | {edge.table for edge in self.edges if edge.use < Use.INDIRECT}


def bind(
    plan: Plan,
    known: Mapping[int, TableColumns],
    target: TableColumns = UNKNOWN,
    wanted: Iterable[str] = (),
) -> Binding:
    """`wanted` are columns that others read from the target, and that a `*` may be bringing."""
    shared, uses = Shared(known), Uses()
    try:
        rows = side_by_side(Relations(plan, shared).whole(target, uses))
    except (TooComplex, RecursionError):
        doubts = dict.fromkeys(uses.tables | set(known), "it is too large to follow")
        return Binding(
            UNKNOWN, [], set(), set(), set(), set(), doubts, set(), {*doubts}, MOST_STEPS
        )
    written = TableColumns(
        tuple(each.name for each in rows.columns), plan.gives_all_columns and rows.is_complete
    )
    columns = [*rows.columns, *_brought(rows, target, wanted, uses)]
    passed = {origin for each in rows.unlisted for origin in each.origins}

    texts = list(shared.texts)
    edges = [
        BoundEdge(o.table, o.column, name, o.use, "" if o.text == AS_IT_IS else texts[o.text])
        for name, origins in columns
        for o in origins
        if o.column and o.use is not Use.POSSIBLE
    ]
    flowing = {(edge.table, edge.source.lower()) for edge in edges}
    # A struct that a `*` opens has fields that nothing lists.
    idle = {o for o in uses.named | passed if (o.table, o.column.lower()) not in flowing}
    everything = uses.filters.union(uses.named, passed, *(origins for _, origins in columns))
    return Binding(
        columns=written,
        edges=edges,
        filters={o[:2] for o in uses.filters | idle if o.column and o.use is not Use.POSSIBLE},
        possible={o[:2] for o in everything if o.column and o.use is Use.POSSIBLE},
        copied={each.table for each in passed if not each.column},
        whole={each.table for each in everything if not each.column},
        doubts=uses.doubts,
        revealed=uses.revealed,
        tables=uses.tables,
        steps=shared.steps,
        needs_target=uses.needs_target,
        errors=uses.errors,
    )


def _brought(rows: Rows, target: TableColumns, wanted: Iterable[str], uses: Uses) -> list[Column]:
    """The target's own schema is no reason to doubt a source's that looks complete."""
    asked = {name.lower(): name for name in wanted}
    columns = []
    for key, name in ({name.lower(): name for name in target.names} | asked).items():
        candidates = [] if key in rows.by_name else rows.that_may_have(name)
        if key not in asked:
            candidates = [each for each in candidates if each.chance is not Chance.KNOWN_TABLE]
        if candidates:
            columns.append(Column(name, uses.claim(candidates, name)))
    return columns
