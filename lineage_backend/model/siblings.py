"""Siblings are the runs of one job under one parent run, such as the appends of one application.

They add up: only the first success among them replaces the edges that were stated before it.
Which one is first can change as events arrive, and that is a revision of the one that was.
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from .statements import Edges, Pair, Revision, Statement


def parents_in(pair: Pair, revisions: Iterable[Revision]) -> set[str]:
    """Return the parents under which the revisions may change which sibling is first."""
    both = (statement for revision in revisions for statement in revision if statement)
    return {each.parent for each in both if each.parent and each.is_whole(Edges(pair, False))}


def with_first_siblings(
    pair: Pair, revisions: Sequence[Revision], others: Iterable[Statement]
) -> list[Revision]:
    """Say of each statement whether it is first, and add those of `others` for which that changes.

    `others` are the first siblings, of tables and of columns, among those that are not revised.
    """
    everything = [*revisions, *(Revision(other, other) for other in others)]
    olds = _marked(pair, [old for old, _ in everything])
    news = _marked(pair, [new for _, new in everything])
    marked = [Revision(old, new) for old, new in zip(olds, news, strict=True) if new]
    count = len(revisions)
    changed = (r for r in marked[count:] if r.old and r.old.first_for != r.new.first_for)
    return [*marked[:count], *changed]


def as_first(statement: Statement, pair: Pair, *, of_tables: bool, of_columns: bool) -> Statement:
    if statement.parent is None:
        return statement
    kinds = [False] * bool(of_tables) + [True] * bool(of_columns)
    return replace(statement, first_for=frozenset(Edges(pair, kind) for kind in kinds))


def _marked(pair: Pair, statements: Sequence[Statement | None]) -> Iterator[Statement | None]:
    first: dict[tuple[str | None, bool], Statement] = {}
    for each in sorted(filter(None, statements), key=lambda each: each.stamp):
        for between_columns in (False, True):
            if each.parent and each.is_whole(Edges(pair, between_columns)):
                first.setdefault((each.parent, between_columns), each)
    for given in statements:
        tables, columns = (given and first.get((given.parent, k)) is given for k in (False, True))
        yield given and as_first(given, pair, of_tables=bool(tables), of_columns=bool(columns))
