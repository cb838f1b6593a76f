"""Reduces a query to digests of its columns and of its rows.

A column's name is replaced by the digest of what it refers to, so an alias or a common table
expression leaves no trace. What is not read for its meaning counts by all its syntax.
"""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

from sqlglot import exp

from ..meaning import OF_A_TABLE, Computed, MeaningQuestion
from .expressions import column_name_of, shown_text
from .families import family_of, family_of_type

_MAKE_ROWS = (exp.Explode, exp.Unnest, exp.GenerateSeries, exp.ExplodingGenerateSeries)
_IN_ANY_ORDER = (exp.EQ, exp.NEQ)
_READ_APART = ("expressions", "from_", "joins", "with_", "where", "group", "order", "windows")
_MAY_NAME_ALIASES = ("group", "having", "qualify", "distinct")
_OF_A_STAR = ("except_", "replace", "rename")


class Relation(NamedTuple):
    """A column that is not listed is a field of `rest`."""

    rows: Computed
    columns: list[tuple[str, Computed]]
    rest: Computed | None = None

    @property
    def values(self) -> list[Computed]:
        return [*(each for _, each in self.columns), *filter(None, [self.rest])]

    @property
    def whole(self) -> Computed:
        return combined("whole", [self.rows, *self.values])


_Defined = Mapping[str, Relation]


class _Scope(NamedTuple):
    defined: _Defined
    outer: "_Scope | None"
    sources: list[tuple[str, Relation]]
    aliases: dict[str, Computed]
    windows: dict[str, exp.Expr]


def combined(label: object, parts: Iterable[Computed], *steps: str) -> Computed:
    listed = list(parts)
    said = repr([label, *(each.digest for each in listed)]).encode()
    return Computed(
        blake2b(said, digest_size=12).hexdigest(),
        frozenset(steps).union(*(each.steps for each in listed)),
    )


class Digests:
    """With `ignores_target`, a condition that reads the target itself is left out."""

    def __init__(self, asked: MeaningQuestion, *, ignores_target: bool = False) -> None:
        self._asked, self._ignores_target = asked, ignores_target
        self.ungrouped: set[str] = set()

    def relation(self, node: exp.Expr, defined: _Defined, outer: _Scope | None = None) -> Relation:
        defined = self._with_definitions(node, defined, outer)
        if isinstance(node, exp.Select):
            return self._select(node, _Scope(defined, outer, [], {}, {}))
        if isinstance(node, exp.SetOperation):
            return self._set_operation(node, _Scope(defined, outer, [], {}, {}))
        if not any(
            value
            for key, value in node.args.items()
            if key not in ("this", "alias", "db", "catalog", "with_")
        ):
            if isinstance(node, exp.Subquery | exp.Paren):
                return _renamed(self.relation(node.this, defined, outer), node)
            if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
                return _renamed(self._table(node, defined), node)
        own = self._by_its_syntax(node, _Scope(defined, outer, [], {}, {}))
        own = combined(node.alias_column_names, [own], self._text(node))
        return Relation(own, [], own)

    def _with_definitions(
        self, node: exp.Expr, defined: _Defined, outer: _Scope | None
    ) -> _Defined:
        for each in node.args["with_"].expressions if node.args.get("with_") else ():
            # A recursive one is read as if it named a table, and any part of it may decide its
            # rows.
            own, name = _renamed(self.relation(each.this, defined, outer), each), each.alias.lower()
            if name not in defined and any(
                t.name.lower() == name and not t.db for t in each.this.find_all(exp.Table)
            ):
                own = (
                    own._replace(rows=own.whole)
                    if isinstance(each.this.unnest(), exp.SetOperation)
                    else own
                )
            defined = {**defined, name: own}
        return defined

    def _table(self, node: exp.Table, defined: _Defined) -> Relation:
        if not node.db and node.name.lower() in defined:
            return defined[node.name.lower()]
        given = tuple(part.name.lower() for part in node.parts)
        alike = [each for each in self._asked.tables if each[-len(given) :] == given]
        place = self._asked.target[: max(len(self._asked.target) - len(given), 0)]
        name = alike[0] if len(alike) == 1 else (*place, *given)
        rows = combined(name, [], f"FROM {'.'.join(name[-2:])}")
        rest = Computed(rows.digest, frozenset([f"{OF_A_TABLE}{name[-1]}"]))
        if name not in self._asked.tables:
            return Relation(rows, [], rest)
        columns = [
            (
                column,
                _field(rest, column)._replace(family=family_of_type(kind, self._asked.dialect)),
            )
            for column, kind in self._asked.tables[name]
        ]
        return Relation(rows, columns)

    def _set_operation(self, node: exp.SetOperation, scope: _Scope) -> Relation:
        parts = [
            self.relation(each, scope.defined, scope.outer) for each in (node.this, node.expression)
        ]
        (left, right), kind = parts, f"{node.key.upper()}{' ALL' * (not node.args.get('distinct'))}"
        is_aligned = len(left.columns) == len(right.columns) and not (
            left.rest or right.rest or node.args.get("by_name")
        )
        by_name, columns = dict(right.columns), []
        for place, (name, own) in enumerate(left.columns):
            named = by_name.get(name) if node.args.get("by_name") else None
            other = right.columns[place][1] if is_aligned else named or right.whole
            columns.append(
                (name, combined(kind, [own, other])._replace(family=own.family, cast=own.cast))
            )
        rest = None if is_aligned else combined(kind, [each.whole for each in parts])
        scope.sources.append(("", found := Relation(left.rows, columns, rest)))
        compared = found.values if kind != "UNION ALL" else []
        limits = self._limits(node, scope, found)
        return found._replace(
            rows=combined(kind, [left.rows, right.rows, *compared, *limits], kind)
        )

    def _select(self, node: exp.Select, scope: _Scope) -> Relation:
        scope.windows.update((each.name.lower(), each) for each in node.args.get("windows") or ())
        clauses = self._sources(node, scope)
        found = self._selected(node, scope)
        where = node.args["where"].this if node.args.get("where") else None
        conditions = (where.flatten() if isinstance(where, exp.And) else [where]) if where else []
        clauses += sorted(
            combined("where", [self._value(each, scope)], f"WHERE {self._text(each)}")
            for each in conditions
            if not (self._ignores_target and self._reads_the_target(each))
        )
        clauses += self._groups(node, scope, found)
        clauses += self._limits(node, scope, found)
        for key in _MAY_NAME_ALIASES:
            clauses += self._shadowing(node.args.get(key), scope)
        for key, value in sorted(node.args.items()):
            if value and key not in (*_READ_APART, "limit", "offset", "laterals", "into", "hint"):
                own = [self._argument(value, scope), *(found.values if key == "distinct" else ())]
                clauses.append(
                    combined(
                        key, own, *([self._text(value)] if isinstance(value, exp.Expr) else ())
                    )
                )
        clauses += (self._value(each, scope) for each in node.expressions if _own(each, _MAKE_ROWS))
        return found._replace(rows=clauses[0] if len(clauses) == 1 else combined("rows", clauses))

    def _sources(self, node: exp.Select, scope: _Scope) -> list[Computed]:
        first, clauses = [node.args["from_"]] if node.args.get("from_") else [], []
        for item in [*first, *(node.args.get("laterals") or ()), *(node.args.get("joins") or ())]:
            source = item if isinstance(item, exp.Lateral) else item.this
            rows = self.relation(source, scope.defined, scope)
            # Two readings of one table have different values.
            if place := len(scope.sources):
                columns = [(name, _tagged(place, each)) for name, each in rows.columns]
                rows = Relation(rows.rows, columns, rows.rest and _tagged(place, rows.rest))
            scope.sources.append((source.alias_or_name.lower(), rows))
            clauses.append(rows.rows)
            if isinstance(item, exp.Join):
                clauses.append(self._join(item, scope))
        return clauses

    def _join(self, node: exp.Join, scope: _Scope) -> Computed:
        kind = " ".join(
            filter(
                None,
                [
                    node.method,
                    node.side,
                    node.kind.replace("OUTER", "").replace("INNER", ""),
                    "JOIN",
                ],
            )
        )
        keys = [each.name.lower() for each in node.args.get("using") or ()]
        used = [each for _, rows in scope.sources for key in keys for each in _having(rows, key)]
        used += (each.whole for _, each in scope.sources if node.method == "NATURAL")
        conditions = [each for key in ("on", "match_condition") if (each := node.args.get(key))]
        used += (self._value(each, scope) for each in conditions)
        on = [
            *(f"ON {shown_text(each, self._asked.dialect)}" for each in conditions),
            *(f"USING {key}" for key in keys),
        ]
        return combined((kind, keys), used, " ".join([kind, *on]))

    def _selected(self, node: exp.Select, scope: _Scope) -> Relation:
        columns, rest = list[tuple[str, Computed]](), list[Computed]()
        for place, each in enumerate(node.expressions):
            star = each.this if isinstance(each, exp.Column) else each
            named = [r for name, r in scope.sources if each.text("table").lower() in ("", name)]
            if isinstance(star, exp.Star) and named and not star.args.get("ilike"):
                own = self._starred(star, [c for rows in named for c in rows.columns], scope)
                changes = [self._argument(star.args.get(key), scope) for key in _OF_A_STAR]
                columns += (c for c in own if c[0] not in dict(columns))
                others = [rows.rest for rows in named if rows.rest]
                rest += (
                    [combined("*", [*others, *changes])]
                    if others and any(map(star.args.get, _OF_A_STAR))
                    else others
                )
            elif each.is_star or each.find(exp.Columns) or isinstance(each, exp.Aliases):
                rest.append(
                    combined(
                        "*",
                        [self._by_its_syntax(each, scope), *(r.whole for _, r in scope.sources)],
                        self._text(each),
                    )
                )
            else:
                name, value = (
                    column_name_of(each, place).lower(),
                    self._value(each, scope, is_step=True),
                )
                columns.append(
                    (
                        name,
                        scope.aliases.setdefault(name, value)
                        if name not in dict(columns)
                        else value,
                    )
                )
        return Relation(
            Computed(""),
            columns,
            rest[0] if len(rest) == 1 else combined("*", rest) if rest else None,
        )

    def _starred(
        self, star: exp.Star, columns: list[tuple[str, Computed]], scope: _Scope
    ) -> list[tuple[str, Computed]]:
        left_out, replaced, renamed = (star.args.get(key) or () for key in _OF_A_STAR)
        hidden, names = (
            {e.name.lower() for e in left_out},
            {e.this.name.lower(): e.alias.lower() for e in renamed},
        )
        values = {each.alias.lower(): self._value(each, scope, is_step=True) for each in replaced}
        return [(names.get(n, n), values.get(n, own)) for n, own in columns if n not in hidden]

    def _groups(self, node: exp.Select, scope: _Scope, found: Relation) -> list[Computed]:
        plain = [each for each in node.expressions if not _own(each, (exp.AggFunc, exp.Window))]
        if not (group := node.args.get("group")):
            return [combined("one row", [], "an aggregate of all rows")] * any(
                map(_aggregates, node.expressions)
            )
        keys = {self._key(each, scope, found) for each in group.expressions}
        others = {key: value for key, value in group.args.items() if value and key != "expressions"}
        if others.pop("all", None):
            keys |= {self._value(each, scope) for each in plain}
        elif not others and not any(
            each.find(exp.Rollup, exp.Cube, exp.GroupingSets) for each in group.expressions
        ):
            digests = {each.digest for each in keys}
            for each in plain:
                self._note_ungrouped(each, scope, digests)
        more = [self._argument(others[key], scope) for key in sorted(others)]
        return [
            combined(
                "group", [*sorted({k.digest: k for k in keys}.values()), *more], self._text(group)
            )
        ]

    def _note_ungrouped(self, node: exp.Expr, scope: _Scope, keys: set[str]) -> None:
        if isinstance(node, exp.Query | exp.Lambda) or self._value(node, scope).digest in keys:
            return
        if isinstance(node, exp.Column):
            is_listed = any(node.name.lower() in dict(rows.columns) for _, rows in scope.sources)
            self.ungrouped.update([node.name] * is_listed)
        elif not isinstance(node, exp.Anonymous):
            for each in node.iter_expressions():
                self._note_ungrouped(each, scope, keys)

    def _limits(self, node: exp.Expr, scope: _Scope, found: Relation) -> list[Computed]:
        """An order decides which rows there are only beside a limit or a DISTINCT ON."""
        limits = [each for key in ("limit", "offset") if (each := node.args.get(key))]
        distinct, order = node.args.get("distinct"), node.args.get("order")
        own = [combined("limit", [self._value(each, scope)], self._text(each)) for each in limits]
        if order and (limits or (isinstance(distinct, exp.Expr) and distinct.args.get("on"))):
            keys = [self._key(each.this, scope, found) for each in order.expressions]
            keys += self._shadowing(order, scope)
            own.append(combined("order", [self._value(order, scope), *keys], self._text(order)))
        return own

    def _shadowing(self, clause: exp.Expr | None, scope: _Scope) -> list[Computed]:
        """Engines differ on whether a name here means an alias, or the column that it hides."""
        bare = (each for each in clause.find_all(exp.Column) if not each.table) if clause else ()
        return [
            alias
            for each in bare
            if (alias := scope.aliases.get(each.name.lower()))
            and alias.digest != self._value(each, scope).digest
        ]

    def _key(self, node: exp.Expr, scope: _Scope, found: Relation) -> Computed:
        if node.is_int and 0 < int(node.name) <= len(found.columns):
            return found.whole if found.rest else found.columns[int(node.name) - 1][1]
        return self._value(node, scope)

    def _value(self, node: exp.Expr, scope: _Scope, *, is_step: bool = False) -> Computed:
        while isinstance(node, exp.Alias | exp.Paren):
            node = node.this
        if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
            return _meant_by([part.name.lower() for part in node.parts], scope)
        if isinstance(node, exp.Query):
            return self.relation(node, scope.defined, scope).whole
        own = self._by_its_syntax(node, scope)
        if not is_step:
            return own
        cast = node.to.sql() if isinstance(node, exp.Cast) else ""
        return Computed(own.digest, own.steps | {self._text(node)}, family_of(node), cast)

    def _by_its_syntax(self, node: exp.Expr, scope: _Scope) -> Computed:
        if isinstance(node, exp.Connector):
            return combined(node.key, sorted(self._value(each, scope) for each in node.flatten()))
        if isinstance(node, _IN_ANY_ORDER):
            return combined(
                node.key, sorted(self._value(e, scope) for e in (node.left, node.right))
            )
        if isinstance(node, exp.Literal):
            return combined((node.is_string, node.name), [])
        given = sorted(
            key for key, value in node.args.items() if value and key not in ("alias", "quoted")
        )
        parts = [self._argument(node.args[key], scope) for key in given]
        if isinstance(node, exp.Window) and (named := scope.windows.get(node.alias.lower())):
            others = {name: each for name, each in scope.windows.items() if each is not named}
            parts.append(self._by_its_syntax(named, scope._replace(windows=others)))
        elif isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count):
            parts += (rows.whole for _, rows in scope.sources)
        elif isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            parts.append(self._table(node, scope.defined).whole)
        return combined((node.key, given), parts)

    def _argument(self, value: object, scope: _Scope) -> Computed:
        if isinstance(value, exp.Expr):
            return self._value(value, scope)
        if isinstance(value, list):
            return combined("list", (self._argument(each, scope) for each in value))
        return combined(str(value), [])

    def _reads_the_target(self, node: exp.Expr) -> bool:
        return any(each.name.lower() == self._asked.target[-1] for each in node.find_all(exp.Table))

    def _text(self, node: exp.Expr) -> str:
        """Aliases are left out, so that renaming one does not show beside a real change."""
        own = node.copy()
        for each in own.find_all(exp.Column):
            each.set("table", None)
        return shown_text(own, self._asked.dialect)


def _meant_by(parts: list[str], scope: _Scope) -> Computed:
    own: _Scope | None = scope
    depth = 0
    while own:
        if found := _in_scope(parts, own):
            return _tagged(-depth, found) if depth else found
        own, depth = own.outer, depth + 1
    return combined(
        parts, [rows.whole for _, rows in scope.sources if parts[0] in ("", *dict(scope.sources))]
    )


def _in_scope(parts: list[str], scope: _Scope) -> Computed | None:
    """A name that several sources may have counts as that of each."""
    names = dict(scope.sources)
    start = next((n + 1 for n in reversed(range(len(parts) - 1)) if parts[n] in names), 0)
    sources = [names[parts[start - 1]]] if start else [rows for _, rows in scope.sources]
    name, *fields = parts[start:]
    found = [each for rows in sources for own, each in rows.columns if own == name]
    if not found:
        found = [scope.aliases[name]] if not start and name in scope.aliases else []
        is_outside = fields and scope.outer and not start
        found += (_field(rows.rest, name) for rows in sources if rows.rest and not is_outside)
    if not found:
        return None
    own = found[0] if len({each.digest for each in found}) == 1 else combined("either", found)
    return combined(fields, [own]) if fields else own


def _having(rows: Relation, name: str) -> list[Computed]:
    return [each for own, each in rows.columns if own == name] or rows.values[-1:]


def _field(rest: Computed, name: str) -> Computed:
    steps = (f"{each}.{name}" if each.startswith(OF_A_TABLE) else each for each in rest.steps)
    return Computed(combined(name, [rest]).digest, frozenset(steps))


def _tagged(place: int, value: Computed) -> Computed:
    return value._replace(digest=combined(place, [value]).digest)


def _renamed(rows: Relation, node: exp.Expr) -> Relation:
    if not (names := [each.lower() for each in node.alias_column_names]):
        return rows
    if rows.rest:
        return Relation(rows.rows, [], combined(names, rows.values))
    columns = [(name, each) for name, (_, each) in zip(names, rows.columns, strict=False)]
    return rows._replace(columns=[*columns, *rows.columns[len(names) :]])


def _own(node: exp.Expr, kinds: tuple[type, ...]) -> bool:
    """Tell whether it holds such a node, outside its subqueries."""
    return any(isinstance(e, kinds) for e in node.walk(prune=lambda e: isinstance(e, exp.Query)))


def _aggregates(node: exp.Expr) -> bool:
    inside = node.walk(prune=lambda each: isinstance(each, exp.Query | exp.Window))
    return any(isinstance(each, exp.AggFunc) for each in inside)
