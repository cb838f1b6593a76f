"""Reads the rows of a query log that is a CSV file."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from lineage_backend.core.errors import BadInput
from ..sql_events import Json
from . import postgres
from .rows import QUERY_COLUMNS, is_logged_query

_LINES_ABOVE_A_HEADER = 20


class NoLog(BadInput):
    """No line at the top of a CSV file names a column of queries."""


def rows_of_csv(text: IO[str]) -> Iterator[tuple[int, Json]]:
    """Yield each row with its line. The header tells which character parts the cells."""
    csv.field_size_limit(2**31 - 1)
    if not (first := text.readline()):
        return
    lines, is_csvlog = chain([first], text), postgres.starts_a_csvlog(first)
    above, delimiter, names = (0, ",", postgres.CSVLOG_COLUMNS) if is_csvlog else _header(lines)
    rows, line = csv.reader(lines, delimiter=delimiter, strict=True), above + 1
    try:
        for cells in rows:
            if any(cells[len(names) :]):
                raise csv.Error(f"{len(cells)} cells under {len(names)} names; quote the query")
            if cells != names:
                yield line, dict(zip(names, cells, strict=False))
            line = rows.line_num + above + 1
    except csv.Error as error:
        raise BadInput(f"line {line}: {error}") from None


def _header(text: Iterator[str]) -> tuple[int, str, list[str]]:
    """A spreadsheet may put a title, empty rows or a `sep=;` line above it."""
    for number, line in enumerate(islice(text, _LINES_ABOVE_A_HEADER + 1), start=1):
        delimiter = max(",;\t|", key=line.count)
        names = next(csv.reader([line], delimiter=delimiter), [])
        if is_logged_query(dict.fromkeys(names, "-")):
            return number, delimiter, names
    raise NoLog(f"no column holds the query; call it one of {', '.join(QUERY_COLUMNS)}")
