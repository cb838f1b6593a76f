"""Finds the column that a name means, though the columns of some tables may not be known.

A name that no source lists belongs to the one source that may have it. If several may, it is only
possibly each one's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .plan import Source
from .rows import (
    NOTHING,
    Chance,
    Column,
    Origin,
    Origins,
    Rows,
    Unlisted,
    Use,
    field_of,
    merged_by_name,
    used_as,
    without,
)

# Functions and pseudo-columns that some engine writes as it does a column.
_NO_COLUMNS = frozenset(
    [
        "current_role",
        "current_schema",
        "current_user",
        "default",
        "localtime",
        "localtimestamp",
        "nextval",
        "rowid",
        "rownum",
        "session_user",
        "sysdate",
        "systimestamp",
        "_partitiondate",
        "_partitiontime",
        "_table_suffix",
        "_file_name",
        "_metadata",
        "input__file__name",
        "grouping__id",
        "connect_by_isleaf",
        "currval",
        "metadata$action",
        "metadata$isupdate",
        "metadata$row_id",
        "metadata$filename",
        "$action",
    ]
)
_OF_VARIABLES = ("_", "p_", "v_", "l_", "in_", "out_", "tg_")


@dataclass
class Uses:
    """What a query uses, apart from the values that it gives."""

    tables: set[int] = field(default_factory=set)
    filters: set[Origin] = field(default_factory=set)
    # Without one of these the query does not run, even if nothing comes of it.
    named: set[Origin] = field(default_factory=set)
    # The columns that a table must have, though they are not listed.
    revealed: set[tuple[int, str]] = field(default_factory=set)
    # Why any column of a table may be used.
    doubts: dict[int, str] = field(default_factory=dict)
    # It inserts by position into a table whose columns are not known.
    needs_target: bool = False
    # Why it would not run, if the columns are as they are known.
    errors: list[str] = field(default_factory=list)

    def add(self, other: "Uses") -> int:
        """Return how much was added."""
        self.tables |= other.tables
        self.filters |= other.filters
        self.named |= other.named
        self.revealed |= other.revealed
        self.doubts = other.doubts | self.doubts
        self.errors += (each for each in other.errors if each not in self.errors)
        return len(other.named) + len(other.filters)

    def doubt(self, tables: frozenset[int] | set[int], reason: str) -> None:
        self.doubts = dict.fromkeys(tables, reason) | self.doubts

    def claim(self, candidates: list[Unlisted], name: str) -> Origins:
        """Give a name to the likeliest of those that may have it."""
        best = min(each.chance for each in candidates)
        likeliest = [each for each in candidates if each.chance == best]
        origins = field_of(NOTHING.union(*(each.origins for each in likeliest)), [name])
        if len(likeliest) > 1:
            return frozenset(used_as(origins, Use.POSSIBLE))
        if len(candidates) == 1:
            rows = (each for each in candidates[0].origins if each.keeps_fields)
            self.revealed.update((each.table, name) for each in rows if not each.column)
        return origins


class Scope:
    """The sources of one SELECT. Without LATERAL, `outer` is only a last resort."""

    def __init__(self, outer: "Scope | None", uses: Uses, *, is_correlated: bool = True) -> None:
        self._outer, self.uses, self._is_correlated = outer, uses, is_correlated
        self._sources: list[tuple[tuple[str, ...], Rows]] = []
        # What `*` gives, and what only the conditions see.
        self.rows = self._semi_joined = Rows()
        self.aliases: dict[str, Origins] = {}
        self._ambiguous: set[str] = set()

    def join(self, source: Source, right: Rows) -> None:
        left, shared = self.rows, list(source.using)
        self._sources.append((source.name, right))
        if source.is_natural:
            shared = [
                c.name
                for c in merged_by_name(left.columns).values()
                if c.name.lower() in right.by_name
            ]
            if not (left.is_complete and right.is_complete):
                reason = "a NATURAL JOIN is of tables whose columns are not all known"
                self.uses.doubt(left.tables | right.tables, reason)
        keys = []
        for name in shared:
            sides = self.in_rows(left, name), self.in_rows(right, name)
            self.uses.filters.update(*sides)
            taken = {"RIGHT": sides[1], "FULL": sides[0] | sides[1]}.get(source.side, sides[0])
            keys.append(Column(name, taken))
        if source.side == "SEMI":
            seen = self._semi_joined
            self._semi_joined = Rows(seen.columns + right.columns, seen.unlisted + right.unlisted)
            self.rows = Rows(left.columns, left.unlisted, left.tables | right.tables)
            return
        hidden = {name.lower() for name in shared}
        if left.columns:
            self._ambiguous |= (left.by_name.keys() & right.by_name.keys()) - hidden
        others = (each for each in left.columns + right.columns if each.name.lower() not in hidden)
        unlisted = without(left.unlisted + right.unlisted, hidden)
        self.rows = Rows((*keys, *others), unlisted, left.tables | right.tables)

    def source_named(self, qualifier: tuple[str, ...]) -> Rows | None:
        wanted = tuple(part.lower() for part in qualifier)
        for scope in self._outwards():
            for name, rows in scope._sources:
                common = min(len(name), len(wanted))
                if common and name[-common:] == wanted[-common:]:
                    return rows
        return None

    def find(self, parts: tuple[str, ...], *, sees_aliases: bool, is_selected: bool) -> Origins:
        for length in range(min(len(parts) - 1, 3), 0, -1):
            is_likely = length == 1 or not self.source_named(parts[:1])
            if is_likely and (rows := self.source_named(parts[:length])):
                return field_of(self.in_rows(rows, parts[length]), parts[length + 1 :])
        return field_of(self._unqualified(parts[0], sees_aliases, is_selected), parts[1:])

    def find_if_any(self, parts: tuple[str, ...]) -> Origins:
        """Find the column, if there is one, that has a variable's name."""
        if parts[1:]:
            is_column = self.source_named(parts[:1])
            return self.find(parts, sees_aliases=False, is_selected=False) if is_column else NOTHING
        [name], unknown = parts, list[Unlisted]()
        for scope in self._outwards():
            if (known := scope.rows.by_name.get(name.lower())) is not None:
                return known
            unknown += scope._unknown_with(name)
        may_be_a_column = not name.lower().startswith(_OF_VARIABLES)
        return frozenset(used_as(_fields(unknown, name), Use.POSSIBLE) if may_be_a_column else ())

    def in_rows(self, rows: Rows, name: str) -> Origins:
        if (known := rows.by_name.get(name.lower())) is not None:
            return known
        if name.lower() in _NO_COLUMNS:
            return NOTHING
        if candidates := rows.that_may_have(name):
            return self._claim(candidates, name)
        self.uses.errors.append(f"there is no column {name}")
        self.uses.doubt(rows.tables, f"it uses a column {name} that none of its sources gives")
        return NOTHING

    def _unqualified(self, name: str, sees_aliases: bool, is_selected: bool) -> Origins:
        key = name.lower()
        if (known := self.rows.by_name.get(key)) is not None:
            if key in self._ambiguous and (is_selected or key not in self.aliases):
                self.uses.errors.append(f"several of its tables have a column {name}")
            return known
        if key in _NO_COLUMNS:
            return NOTHING
        unknown = self._unknown_with(name)
        semi_joined = [] if is_selected else self._unknown_with(name, self._semi_joined)
        meant = self.aliases.get(key) if sees_aliases else None
        if meant is None and (row := self.source_named((name,))):
            meant = row.everything
            return frozenset(each._replace(keeps_fields=False) for each in meant)
        if meant is not None:
            self.uses.named.update(used_as(_fields(unknown, name), Use.POSSIBLE))
            return meant
        # What a subquery selects is its own; a condition may be on the row outside it.
        is_elsewhere = semi_joined or key in self._semi_joined.by_name or self._may_be_outside(name)
        if unknown and (is_selected or not is_elsewhere):
            return self.uses.claim(self.rows.that_may_have(name), name)
        return self._outside(name, unknown + semi_joined)

    def _outside(self, name: str, unknown: list[Unlisted]) -> Origins:
        key = name.lower()
        for scope in self._outwards():
            if (
                known := scope.rows.by_name.get(key, scope._semi_joined.by_name.get(key))
            ) is not None:
                possible = used_as(_fields(unknown, name) | known, Use.POSSIBLE)
                return frozenset(possible) if unknown else known
            unknown = unknown if scope is self else unknown + scope._unknown_with(name)
        if not unknown and (alias := self._alias_anywhere(key)) is not None:
            return alias
        others = [each for scope in self._outwards() for each in scope.rows.that_may_have(name)]
        if candidates := unknown or others:
            return self._claim(candidates, name)
        return self.in_rows(self.rows, name)

    def _claim(self, candidates: list[Unlisted], name: str) -> Origins:
        if all(each.chance is Chance.KNOWN_TABLE for each in candidates):
            self.uses.errors.append(f"there is no column {name}")
        return self.uses.claim(candidates, name)

    def _alias_anywhere(self, key: str) -> Origins | None:
        return next((s.aliases[key] for s in self._outwards() if key in s.aliases), None)

    def _may_be_outside(self, name: str) -> bool:
        scope = self
        while scope._outer and scope._is_correlated:
            scope = scope._outer
            if name.lower() in scope.rows.by_name or scope._unknown_with(name):
                return True
        return False

    def _unknown_with(self, name: str, rows: Rows | None = None) -> list[Unlisted]:
        return [
            e for e in (rows or self.rows).that_may_have(name) if e.chance is not Chance.KNOWN_TABLE
        ]

    def _outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope._outer


def _fields(unlisted: list[Unlisted], name: str) -> Origins:
    return field_of(NOTHING.union(*(each.origins for each in unlisted)), [name])
