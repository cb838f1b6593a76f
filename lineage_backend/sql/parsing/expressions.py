"""Reduces an expression to the columns and subqueries that it refers to.

In `sum(a) over (partition by b)`, `a` is direct and `b` indirect. In `md5(c)`, `c` is masked.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace
from sqlglot import exp

from lineage_backend.core.passwords import HIDDEN, without_passwords
from ..plan import (
    AS_IT_IS,
    UNNAMED,
    AllColumns,
    Call,
    ColumnName,
    Reference,
    Select,
    Selected,
    Source,
    Subquery,
    Value,
)
from .calls import CalleeKind, arguments_of
from .query_reader import QueryReader

_DIRECT, _MASKED, _INDIRECT = range(3)
_LONGEST_TEXT = 400
_MASKS = re.compile(
    r"md5\w*|sha(\d\w*)?|(?!\w*geohash)\w*hash\w*|hmac\w*|crc32|digest|farm_?fingerprint"
    r"|crypt|\w*encrypt\w*|mask|count|count_?if|approx_?(count_?)?distinct"
)
_TAKES_A_KEY = re.compile(r"\w*crypt\w*|hmac\w*")
_DATE_PARTS = re.compile(r"(year|quarter|month|week|day|hour|minute|(milli|micro)?second)s?")
# These arguments of a node only pick or order rows.
_INDIRECT_ARGUMENTS: dict[type, tuple[str, ...]] = {
    exp.Window: ("partition_by", "order", "spec"),
    exp.Filter: ("expression",),
    exp.Order: ("expressions",),
}


class Expressions:
    """Those of one SELECT. `doubt` is set once one has used columns without naming them."""

    def __init__(self, queries: QueryReader, windows: Iterable[exp.Expr] = ()) -> None:
        self._queries, self.doubt = queries, ""
        self._windows = {window.name.lower(): window for window in windows}
        # The calls of routines, each with its number, by the id of its node.
        self._calls: dict[int, tuple[int, Select]] = {}

    def call(self, node: exp.Expr, *, is_source: bool = False) -> tuple[int, Select] | None:
        """Return the number and the arguments of a function, unless it is a built-in."""
        calls = self._queries.calls
        found = calls.function(node)
        if is_source and isinstance(node, exp.Anonymous):
            found = found or ((node.name,), "source")
        if found and id(node) not in self._calls:
            given = arguments_of(node)
            kind: CalleeKind = "source" if is_source else found[1]
            strings = (each.name for each in given.values() if each.is_string)
            number = calls.number(found[0], len(given), kind, strings)
            values = (Selected(name, self.value(each)) for name, each in given.items())
            self._calls[id(node)] = number, Select(tuple(values))
        return self._calls.get(id(node))

    def make_calls(self, select: Select) -> Select:
        """Each function runs for the rows of the SELECT, which is returned as it is."""
        rows, arguments = Select((), select.sources, select.filters), dict[int, list[Select]]()
        for number, given in self._calls.values():
            arguments.setdefault(number, []).append(given)
        for number, some in arguments.items():
            selected = tuple(each for given in some for each in given.selected)
            self._queries.calls.make(number, replace(rows, selected=selected))
        return select

    def references(self, *nodes: exp.Expr | None) -> tuple[Reference, ...]:
        return tuple(dict.fromkeys(found for found, _ in self._walk(nodes)))

    def value(self, *nodes: exp.Expr, keeps_fields: bool = False) -> Value:
        """Of several nodes, the first gives the text."""
        kinds: tuple[dict[Reference, None], ...] = ({}, {}, {})
        for reference, kind in self._walk(nodes):
            kinds[kind][reference] = None
        direct, masked, indirect = map(tuple, kinds)
        is_as_it_is = _name_of(nodes[0]) or variable_in(nodes[0])
        if len(nodes) == 1 and (is_as_it_is or isinstance(nodes[0], exp.Subquery)):
            return Value(direct, masked, indirect, AS_IT_IS, True)
        text = (
            self._queries.text_number(shown_text(nodes[0], self._queries.dialect))
            if any(kinds)
            else AS_IT_IS
        )
        return Value(direct, masked, indirect, text, keeps_fields)

    def all_columns(self, node: exp.Expr) -> AllColumns | None:
        """Return None unless the node is `*`, `t.*` or `t.struct.*`."""
        qualifier: tuple[str, ...] | None = ()
        star = node
        if isinstance(node, exp.Column):
            star, qualifier = node.this, tuple(part.name for part in node.parts[:-1])
        elif isinstance(node, exp.Dot):
            star, qualifier = node.expression, _name_of(node.this)
        elif isinstance(node, exp.Columns) and node.this.is_string:
            return AllColumns(pattern=node.name)
        elif isinstance(node, exp.Columns) and isinstance(node.this, exp.Array):
            names = (re.escape(each.name) for each in node.this.expressions)
            return AllColumns(pattern=f"(?i)^({'|'.join(names)})$")
        elif isinstance(node, exp.Columns):
            star = node.this
        if qualifier is None or not isinstance(star, exp.Star):
            return None
        like = re.escape(star.text("ilike")).replace("%", ".*").replace("_", ".")
        excluded, replaced, renamed = (
            star.args.get(name) or () for name in ("except_", "replace", "rename")
        )
        return AllColumns(
            qualifier,
            tuple(each.name for each in excluded),
            tuple(Selected(each.alias, self.value(each.this)) for each in replaced),
            tuple((each.this.name, each.alias) for each in renamed),
            like and f"(?i)^{like}$",
        )

    def _walk(self, nodes: Iterable[exp.Expr | None]) -> Iterator[tuple[Reference, int]]:
        """It keeps its own stack, since a thousand ORs are a tree a thousand deep."""
        stack = [(node, _DIRECT, frozenset[str]()) for node in nodes if node][::-1]
        variables = self._queries.variables
        while stack:
            node, kind, bound = stack.pop()
            if isinstance(node, exp.Literal | exp.Identifier | exp.DataType):
                continue
            if name := _name_of(node):
                if name[0].lower() not in bound:
                    yield from ((each, kind) for each in self._queries.meant_by(name))
            elif (name := variable_in(node)) and (own := variables.own_name(name)):
                if own[0][1:].isdigit() and self._queries.dialect == "snowflake":
                    self.doubt = "it picks columns by their position"
                yield from ((each, kind) for each in variables.references(own))
            elif isinstance(node, exp.Query):
                is_exists = isinstance(node.parent, exp.Exists)
                yield Subquery(self._queries.relation(node), is_exists), kind
            elif star := self.all_columns(node):
                if own := star.qualifier and variables.own_name(star.qualifier):
                    yield from ((each, kind) for each in variables.references(own))
                elif star.qualifier or not isinstance(node.parent, exp.Count | exp.Dot):
                    yield star, kind
            else:
                yield from ((each, kind) for each in self._read_by(node))
                if isinstance(node, exp.Comprehension):
                    bound |= {node.expression.name.lower()}
                below = [(child, max(kind, own), bound) for child, own in self._children(node)]
                stack += reversed(below)

    def _read_by(self, node: exp.Expr) -> Iterator[Reference]:
        """Yield what a function reads besides its arguments."""
        if not isinstance(node, exp.Func):
            return
        if isinstance(node, exp.Anonymous) and node.name.lower() in self._queries.variables:
            yield from self._queries.variables.references((node.name.lower(),))
            return
        given = node.expressions[:2]
        if node.name.lower().startswith("dictget") and given[1:] and given[0].is_string:
            names = tuple(Selected(n.name, column(n.name)) for n in given[1].find_all(exp.Literal))
            rows = self._queries.table(exp.to_table(given[0].name))
            yield Subquery(Select(names, (Source(rows),), doubt="its key is not named"))
        elif called := self.call(node):
            yield Subquery(Call(called[0]))

    def _children(self, node: exp.Expr) -> Iterator[tuple[exp.Expr, int]]:
        if isinstance(node, exp.Columns | exp.PositionalColumn):
            self.doubt = "it picks columns by a pattern or by their position"
        own = _MASKED if _is_function(node, _MASKS) else _DIRECT
        indirect = _INDIRECT_ARGUMENTS.get(type(node), ())
        if isinstance(node, exp.Order) and isinstance(node.parent, exp.WithinGroup):
            # A percentile is one of the values that it sorts.
            indirect = indirect if isinstance(node.parent.this, exp.GroupConcat) else ()
        swapped = _column_taken_for_unit(node)
        for child in node.iter_expressions():
            kind = _INDIRECT if child.arg_key in indirect else own
            yield swapped if swapped and child.arg_key == "this" else child, kind
        if isinstance(node, exp.Window):
            named = self._windows.get(node.alias.lower())
            yield from ((each, _INDIRECT) for each in self._window_parts(named))

    def _window_parts(self, window: exp.Expr | None) -> Iterator[exp.Expr]:
        """A named window may build on another."""
        for _ in self._windows:
            if window:
                yield from window.iter_expressions()
                window = self._windows.get(window.alias.lower())


def shown_text(node: exp.Expr, dialect: str) -> str:
    for function in node.find_all(exp.Func):
        if _is_function(function, _TAKES_A_KEY):
            for literal in function.find_all(exp.Literal):
                literal.set("this", HIDDEN if literal.is_string else literal.this)
    text = without_passwords(node.sql(dialect, comments=False))
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def column_name_of(node: exp.Expr, position: int) -> str:
    """Engines differ on a column with no name. A cast keeps the name of its column."""
    while isinstance(node, exp.Cast | exp.Paren):
        node = node.this
    is_named = isinstance(node, exp.Alias | exp.Column | exp.Dot)
    return (node.output_name.strip() if is_named else "") or f"{UNNAMED}{position}"


def _name_of(node: exp.Expr) -> tuple[str, ...] | None:
    """Return the parts of `a.b`, of `(a).b` and of `a[0].b`."""
    fields: list[str] = []
    while not isinstance(node, exp.Column):
        if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
            fields.append(node.expression.name)
        elif not (isinstance(node, exp.Paren) or (fields and _is_fixed_element(node))):
            return None
        node = node.this
    if not isinstance(node.this, exp.Identifier):
        return None
    return *(part.name for part in node.parts), *reversed(fields)


def variable_in(node: exp.Expr) -> tuple[str, ...] | None:
    """Return the parts of `@a`, of `:a.b` and of PL/SQL's `a(i).b`, which may be a function."""
    fields: list[str] = []
    while isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        fields.insert(0, node.expression.name)
        node = node.this
    if isinstance(node, exp.Parameter):
        is_global = isinstance(node.this, exp.Parameter)
        return f"@@{node.this.name}" if is_global else f"@{node.name}", *fields
    if isinstance(node, exp.SessionParameter):
        return (f"@@{node.name}",)
    is_element = isinstance(node, exp.Anonymous) and fields
    return (node.name, *fields) if isinstance(node, exp.Placeholder) or is_element else None


def _is_fixed_element(node: exp.Expr) -> bool:
    return isinstance(node, exp.Bracket) and all(each.is_int for each in node.expressions)


def _is_function(node: exp.Expr, names: re.Pattern[str]) -> bool:
    if not isinstance(node, exp.Func):
        return False
    return bool(names.fullmatch(node.name.lower() if isinstance(node, exp.Anonymous) else node.key))


def _column_taken_for_unit(node: exp.Expr) -> exp.Expr | None:
    """In the wrong dialect, `datediff(day, a, b)` has a column `day` and a unit `b`."""
    unit, first = node.args.get("unit"), node.args.get("this")
    if not (isinstance(unit, exp.Expr) and isinstance(first, exp.Column) and not first.table):
        return None
    is_swapped = _DATE_PARTS.fullmatch(first.name.lower()) and not _DATE_PARTS.fullmatch(
        unit.name.lower()
    )
    return exp.column(unit.name.lower()) if is_swapped and isinstance(unit, exp.Var) else None


def column(name: str) -> Value:
    return Value((ColumnName((name,)),), keeps_fields=True)
