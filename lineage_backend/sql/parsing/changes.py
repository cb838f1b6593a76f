"""The statements that change a table's rows: INSERT, UPDATE, DELETE and MERGE.

Each becomes a SELECT of the values that it writes, under the names of the target's columns.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from sqlglot import exp

from ..plan import (
    UNNAMED,
    AllColumns,
    Defined,
    Reference,
    Relation,
    Select,
    Selected,
    Source,
    Subquery,
    TableName,
    Value,
    Write,
)
from .expressions import Expressions, column
from .flow import all_of
from .from_clause import FromClause
from .queries import Queries
from .tables import NotUnderstood

Change = tuple[TableName, Write]


def insert(node: exp.Insert, queries: Queries, rows: Relation | None = None) -> Iterator[Change]:
    target, given = node.this, node.expression or node.args.get("source")
    table = target.this if isinstance(target, exp.Schema) else target
    name = queries.tables.name_of(target)
    rows = rows or (queries.relation(given) if given else Select())
    if name.kind != "table":
        yield name, Write(rows, "defines")
        return
    listed = column_names_in(target) or tuple(table.alias_column_names)
    partition = node.args.get("partition") or table.args.get("partition")
    parts = partition.expressions if partition else []
    fixed = tuple(each.this.name for each in parts if isinstance(each, exp.EQ))
    if listed:
        listed += tuple(each.name for each in parts if each.name and each.name not in listed)
    yield name, Write(rows, "by_name" if node.args.get("by_name") else "by_position", listed, fixed)
    conflict = node.args.get("conflict")
    keys = conflict.args.get("conflict_keys") or [] if conflict else []
    if conflict and (conflict.expressions or keys):
        sources = _target(table, queries), Source(rows, ("excluded",), listed, side="SEMI")
        conditions = filter(None, map(conflict.args.get, ("index_predicate", "where")))
        filters = Expressions(queries).references(*keys, *conditions)
        yield name, _update(conflict.expressions, sources, filters, queries)


def multi_table_insert(node: exp.MultitableInserts, queries: Queries) -> Iterator[Change]:
    given = node.args["source"]
    number = queries.flow.define(queries.relation(given))
    source = Source(Defined(number), (given.alias_or_name.lower(),))
    conditions: tuple[Reference, ...] = ()
    for part in node.expressions:
        if isinstance(part, exp.Insert):
            yield from insert(part, queries, queries.select(part.expression, source))
            continue
        # Under FIRST or ELSE, the conditions before it decide too.
        conditions += Expressions(queries).references(part.expression)
        listed = part.this.expression
        rows = queries.relation(listed) if listed else all_of(source.relation)
        assert isinstance(rows, Select)
        yield from insert(part.this, queries, replace(rows, sources=(source,), filters=conditions))


def update_or_delete(node: exp.Update | exp.Delete, queries: Queries) -> Iterator[Change]:
    """MySQL's may change several of the tables that it joins."""
    named = node.args.get("tables") or [node.this]
    joined = {t.alias_or_name.lower(): t for t in _joined_to(named[0]) if isinstance(t, exp.Table)}
    by_table: dict[exp.Expr, list[exp.Expr]] = {} if node.expressions else {t: [] for t in named}
    for each in node.expressions:
        qualifier = each.this.text("table").lower() if _is_assignment(each) else ""
        by_table.setdefault(joined.get(qualifier, named[0]), []).append(each)
    for table, assignments in by_table.items():
        yield _change_of(table, assignments, node, queries)


def _change_of(
    named: exp.Expr, assignments: list[exp.Expr], node: exp.Expr, queries: Queries
) -> Change:
    expressions = Expressions(queries)
    others = [*(node.args.get("using") or ()), *filter(None, [node.args.get("from_")])]
    items = [node.this, *(each.this if isinstance(each, exp.From) else each for each in others)]
    tables = [t for item in filter(None, items) for t in (item, *_joined_to(item))]
    # T-SQL and MySQL name the target first, and list it again among the tables that they join.
    again = [t for t in tables if t is not named and _is_named_as(t, named)]
    target = again[0] if again else named
    joined = FromClause(queries, expressions, [])
    for item in filter(None, items):
        if item is target or item is not named:
            joined.add(item)
    own = _target(target, queries)
    sources = tuple(own if each.name == own.name else each for each in joined.sources)
    filters = (*joined.conditions, *expressions.references(node.args.get("where")))
    return queries.tables.name_of(target), _update(assignments, sources, filters, queries)


def merge(node: exp.Merge, queries: Queries) -> Iterator[Change]:
    expressions, name = Expressions(queries), queries.tables.name_of(node.this)
    joined = FromClause(queries, expressions, [])
    joined.add(node.args["using"])
    keys = tuple(each.name for each in node.args.get("using_cond") or ())
    source = tuple(joined.sources)
    both = _target(node.this, queries), replace(source[0], using=keys), *source[1:]
    on = (*joined.conditions, *expressions.references(node.args.get("on") or None))
    yield name, _update([], both, on, queries)
    for when in node.args["whens"].expressions:
        then = when.args["then"]
        conditions = when.args.get("condition"), then.args.get("where")
        filters = expressions.references(*filter(None, conditions))
        everything = Select((AllColumns(),), source, filters)
        if isinstance(then, exp.Insert):
            yield name, _merge_insert(then, everything, expressions)
        elif isinstance(then, exp.Update) and not any(map(_is_assignment, then.expressions)):
            yield name, _update([], both, filters, queries)
            yield name, Write(all_of(source[0].relation), "by_name")
        else:
            yield name, _update(then.expressions, both, filters, queries)


def changes_in(node: exp.Expr, queries: Queries, rows: Relation | None = None) -> list[Change]:
    """`rows` stand in for the query of an INSERT."""
    if isinstance(node, exp.Insert):
        return list(insert(node, queries, rows))
    if isinstance(node, exp.MultitableInserts):
        return list(multi_table_insert(node, queries))
    if isinstance(node, exp.Merge):
        return list(merge(node, queries))
    if isinstance(node, exp.Update | exp.Delete):
        return list(update_or_delete(node, queries))
    raise NotUnderstood("it is no statement that is known")


def returned(
    node: exp.Expr, listed: list[exp.Expr], changes: list[Change], queries: Queries
) -> Select:
    """Read RETURNING or OUTPUT, which may also name the other tables of the statement."""
    (name, write), target = (
        changes[0],
        (node.args.get("tables") or [node.this])[0],
    )
    target = target.this if isinstance(target, exp.Schema) else target
    rows = Source(queries.tables.read(name), ((target.alias_or_name or name.word).lower(),))
    joined = write.relation.sources if isinstance(write.relation, Select) else ()
    others = () if isinstance(node, exp.Insert) else joined
    for column_node in (each for item in listed for each in item.find_all(exp.Column)):
        if column_node.table.lower() in ("inserted", "deleted"):
            column_node.set("table", exp.to_identifier(rows.name[0]))
    select = queries.select(exp.Select(expressions=listed), rows)
    others = tuple(replace(s, side="SEMI", using=()) for s in others if s.name[-1:] != rows.name)
    changed = tuple(Subquery(each.relation, is_exists=True) for _, each in changes)
    return replace(select, sources=select.sources + others, filters=changed)


def column_names_in(node: exp.Expr) -> tuple[str, ...]:
    listed = node.expressions if isinstance(node, exp.Schema | exp.Tuple) else ()
    kinds = exp.Identifier, exp.Column, exp.ColumnDef
    return tuple(each.name for each in listed if isinstance(each, kinds))


def _merge_insert(node: exp.Insert, everything: Select, expressions: Expressions) -> Write:
    """A row that matched nothing has only the source's columns."""
    listed = column_names_in(node.this) if node.this else ()
    if not isinstance(node.expression, exp.Tuple):
        return Write(everything, "by_name" if isinstance(node.this, exp.Star) else "by_position")
    cells = enumerate(node.expression.expressions)
    selected = (Selected(c.output_name or f"{UNNAMED}{n}", expressions.value(c)) for n, c in cells)
    return Write(replace(everything, selected=tuple(selected)), "by_position", listed)


def _update(
    assignments: Iterable[exp.Expr],
    sources: tuple[Source, ...],
    filters: tuple[Reference, ...],
    queries: Queries,
) -> Write:
    expressions = Expressions(queries)
    selected = tuple(each for node in assignments for each in _assigned(node, expressions, queries))
    select = Select(selected, sources, filters, doubt=expressions.doubt)
    return Write(expressions.make_calls(select), "by_name")


def _assigned(node: exp.Expr, expressions: Expressions, queries: Queries) -> Iterator[Selected]:
    if not _is_assignment(node):
        raise NotUnderstood("SET has something other than column = value")
    names, given = column_names_in(node.this), node.expression
    if not names:
        target, value = node.this.unnest(), expressions.value(given)
        # `list[i] = x` writes a part of the column.
        while isinstance(target, exp.Bracket):
            places = expressions.references(*target.expressions)
            target, value = target.this, replace(value, indirect=value.indirect + places)
        yield Selected(target.name, value)
    elif isinstance(given, exp.Tuple):
        yield from map(Selected, names, map(expressions.value, given.expressions))
    else:
        row = Source(queries.relation(given), (), names, is_lateral=True)
        for name in names:
            one = Subquery(Select((Selected(name, column(name)),), (row,)))
            yield Selected(name, Value((one,), keeps_fields=True))


def _is_assignment(node: exp.Expr) -> bool:
    return isinstance(node, exp.EQ)


def _target(table: exp.Expr, queries: Queries) -> Source:
    relation = queries.tables.read(queries.tables.name_of(table), as_target=True)
    parts = [table.alias] if table.alias else [part.name for part in getattr(table, "parts", ())]
    return Source(relation, tuple(part.lower() for part in parts))


def _joined_to(item: exp.Expr) -> list[exp.Expr]:
    return [join.this for join in item.args.get("joins") or ()]


def _is_named_as(table: exp.Expr, named: exp.Expr) -> bool:
    is_same = table.alias_or_name.lower() == named.name.lower() and not named.alias
    return is_same and isinstance(table, exp.Table) and named.text("db") in ("", table.db)
