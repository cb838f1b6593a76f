"""Makes random queries over the corpus's tables. One seed always gives the same queries."""

import random
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from .cases import Answer, Case, Oracle


class _Relation(NamedTuple):
    """Every column is compared and added up as text, so any fits anywhere."""

    sql: str
    columns: list[str]


def generated(oracle: Oracle, seed: int, cases: int) -> Iterator[Case]:
    for number in range(cases):
        sql = _Generator(random.Random(f"{seed} {number}"), oracle.columns).statement()
        yield Case(f"query {number} of seed {seed}", "duckdb", sql, Answer(oracle.needs(sql), None))


class _Generator:
    def __init__(self, rng: random.Random, tables: dict[str, list[str]]) -> None:
        self._rng, self._tables, self._numbers = rng, tables, count()
        self._ctes: list[str] = []

    def statement(self) -> str:
        query = self._query(self._rng.randint(1, 3)).sql
        return f"with {', '.join(self._ctes)} {query}" if self._ctes else query

    def _name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _query(self, depth: int) -> _Relation:
        if not (depth and self._chance(0.15)):
            return self._select(depth)
        width = self._rng.randint(1, 3)
        left, right = self._select(depth - 1, width), self._select(depth - 1, width)
        operator = self._rng.choice(["union all", "union all", "union", "except", "intersect"])
        return _Relation(f"({left.sql}) {operator} ({right.sql})", left.columns)

    def _source(self, depth: int) -> _Relation:
        if not depth or self._chance(0.3):
            table = self._rng.choice(sorted(self._tables))
            return _Relation(table, self._tables[table])
        inner = self._query(depth - 1)
        if self._chance(0.5):
            return _Relation(f"({inner.sql})", inner.columns)
        self._ctes.append(f"{(name := self._name('step'))} as ({inner.sql})")
        return _Relation(name, inner.columns)

    def _select(self, depth: int, width: int = 0) -> _Relation:
        rng = self._rng
        sources = {self._name("t"): self._source(depth) for _ in range(rng.choice([1, 1, 2, 3]))}
        names = [column for source in sources.values() for column in source.columns]
        qualified = [f"{alias}.{c}" for alias, source in sources.items() for c in source.columns]

        def column() -> str:
            chosen = rng.choice(qualified)
            bare = chosen.partition(".")[2]
            return f"{bare if names.count(bare) == 1 and self._chance(0.5) else chosen}::text"

        (first, source), *others = sources.items()
        text = f"from {source.sql} {first}"
        for alias, other in others:
            shared = [c for c in other.columns if c in source.columns and names.count(c) == 2]
            left, right = rng.choice(source.columns), rng.choice(other.columns)
            condition = f"on {first}.{left}::text = {alias}.{right}::text"
            condition = f"using ({shared[0]})" if shared and self._chance(0.7) else condition
            text += (
                f" {rng.choice(['join', 'left join', 'full join'])} {other.sql} {alias} {condition}"
            )
        if self._chance(0.5):
            text += f" where {self._condition(column(), rng.choice(qualified))}"
        if not width and self._chance(0.45):
            alias, starred = rng.choice(list(sources.items()))
            star, columns = self._star(alias, starred.columns, column())
            return _Relation(f"select {star} {text}", columns)
        columns = [self._name("c") for _ in range(width or rng.randint(1, 4))]
        if self._chance(0.25):
            values = [column(), *(f"max({column()})" for _ in columns[1:])]
            text += " group by 1" + f" having min({column()}) > ''" * self._chance(0.4)
        else:
            values = [self._value(column(), column(), column()) for _ in columns]
            if values[1:] and "select" not in values[0] and self._chance(0.15):
                values[-1] = f"{columns[0]} || 'x'"
            text += f" order by {column()} limit 5" * self._chance(0.15)
        selected = ", ".join(
            f"{value} as {name}" for value, name in zip(values, columns, strict=True)
        )
        return _Relation(f"select {selected} {text}", columns)

    def _star(self, alias: str, columns: list[str], other: str) -> tuple[str, list[str]]:
        chosen, kind, extra = self._rng.choice(columns), self._rng.randrange(5), self._name("c")
        if kind == 0 and columns[1:]:
            return f"{alias}.* exclude ({chosen})", [each for each in columns if each != chosen]
        if kind == 1:
            return f"{alias}.* replace (upper({other}) as {chosen})", columns
        if kind == 2:
            return f"{alias}.*, {other} as {extra}", [*columns, extra]
        return f"{alias}.*", columns

    def _value(self, a: str, b: str, c: str) -> str:
        table, alias, own, key = self._other_table()
        return self._rng.choice(
            [
                *(a, a, f"md5({a})", f"coalesce({a}, {b})"),
                f"case when {a} > '' then {b} else {c} end",
                f"lag({a}) over (partition by {b} order by {c})",
                f"(select max({alias}.{own}::text) from {table} {alias} "
                f"where {alias}.{key} is null)",
            ]
        )

    def _condition(self, column: str, outer: str) -> str:
        table, alias, own, key = self._other_table()
        return self._rng.choice(
            [
                f"{column} is not null",
                f"{column} in (select {alias}.{own}::text from {table} {alias})",
                f"exists (select * from {table} {alias} where {alias}.{key}::text = {outer}::text)",
            ]
        )

    def _other_table(self) -> tuple[str, str, str, str]:
        table = self._rng.choice(sorted(self._tables))
        own, key = self._rng.choices(self._tables[table], k=2)
        return table, self._name("s"), own, key
