"""Queries with their right answers: the corpus, and what DuckDB's binder says of a query.

In the corpus, `-- case:` starts a case. `-- edges:` lists each written column with the columns
that its values come from, and `-- needs:` the other columns that the statement uses. A query with
neither is judged by DuckDB. The queries and their answers are model-written.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb

CORPUS = Path(__file__).with_name("corpus")
SCHEMA = {
    "orders": "id int, user_id int, placed_at date, total int, currency text, status text, "
    "card text",
    "lines": "order_id int, product_id int, quantity int, price int, discount int, note text",
    "users": "id int, email text, country text, joined_at date, referrer_id int, segment text",
    "products": "id int, title text, category text, cost int, supplier_id int, tags text[]",
    "rates": "currency text, valid_on date, to_eur int, bank text",
    "visits": "user_id int, seen_at date, page text, device struct(os text, model text), "
    "items int[]",
    "refunds": "order_id int, amount int, reason text, refunded_at date",
    "people": "person_id int, mail text, region text",
    "totals": "who int, revenue int, period date",
}
Schema = dict[str, str]


class Answer(NamedTuple):
    """`edges` are "target <- table.column", and `needs` are "table.column". None is not judged."""

    needs: frozenset[str]
    edges: frozenset[str] | None


class Case(NamedTuple):
    name: str
    dialect: str
    sql: str
    answer: Answer


class Oracle:
    """A query needs a column if, without it, it no longer binds or gives other columns."""

    def __init__(self, schema: Schema = SCHEMA) -> None:
        self._database, self.columns = duckdb.connect(), dict[str, list[str]]()
        for table, columns in schema.items():
            self._database.execute(f"create table {table} ({columns})")
            self.columns[table] = self._described(table)

    def needs(self, query: str) -> frozenset[str]:
        whole, needed = self._described(query), set()
        for table in (table for table in self.columns if table in query.lower()):
            for column in self.columns[table]:
                self._database.execute(f"begin; alter table {table} drop column {column}")
                try:
                    is_needed = self._described(query) != whole
                except duckdb.Error:
                    is_needed = True
                self._database.execute("rollback")
                needed |= {f"{table}.{column}"} if is_needed else set()
        return frozenset(needed)

    def _described(self, query: str) -> list[str]:
        return [row[0] for row in self._database.execute(f"describe {query}").fetchall()]


def corpus(oracle: Oracle) -> Iterator[Case]:
    for file in sorted(CORPUS.glob("*.sql")):
        for text in file.read_text().split("-- case: ")[1:]:
            title, *lines = text.strip().splitlines()
            dialect, _, name = title.partition(", ")
            sql = "\n".join(
                line for line in lines if not line.startswith(("-- edges:", "-- needs:"))
            )
            edges = {
                f"{target.strip()} <- {source}"
                for each in _notes(lines, "edges").split(";")
                for target, _, sources in [each.partition("=")]
                for source in sources.split()
            }
            needs = {*_notes(lines, "needs").split(), *(e.partition(" <- ")[2] for e in edges)}
            answer = Answer(frozenset(map(top_level, needs)), frozenset(edges))
            yield Case(name, dialect, sql, answer if needs else Answer(oracle.needs(sql), None))


def top_level(column: str) -> str:
    return ".".join(column.split(".")[:2])


def _notes(lines: list[str], kind: str) -> str:
    start = f"-- {kind}:"
    return " ".join(line.removeprefix(start) for line in lines if line.startswith(start))
