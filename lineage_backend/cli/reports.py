"""A report is a sentence and rows of text. It prints as a table, as Markdown or as CSV."""

import csv
import io
import re
from collections.abc import Callable
from typing import NamedTuple

from rich.cells import cell_len

from lineage_backend.cli.terminal import printable

# A spreadsheet may split at a semicolon or a tab too, and so start a cell inside ours.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


class Report(NamedTuple):
    """In `summary`, `{}` stands for `subject`, which is a user's text."""

    summary: str
    subject: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def as_table(report: Report) -> str:
    """The last cell of a row is not padded, since it may be long."""
    summary = printable(report.summary.format(report.subject))
    if not report.rows:
        return f"{summary}\n"
    rows = [[*map(str.upper, report.header)], *([*map(printable, row)] for row in report.rows)]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = [_padded(column) for column in columns]
    lines = ("  ".join(cells).rstrip() for cells in zip(*padded, strict=True))
    return "\n".join([summary, "", *lines, ""])


def as_markdown(report: Report) -> str:
    lines = [report.summary.format(_code(report.subject))]
    if report.rows:
        cells = ([_code(cell).replace("|", "\\|") for cell in row] for row in report.rows)
        header = [*map(str.capitalize, report.header)]
        rows = [header, ["---"] * len(header), *cells]
        lines += ["", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join([*lines, ""])


def as_csv(report: Report) -> str:
    text = io.StringIO()
    rows = ([_FORMULA.sub(r"\1'", printable(cell)) for cell in row] for row in report.rows)
    csv.writer(text).writerows([report.header, *rows])
    return text.getvalue()


FORMATS: dict[str, Callable[[Report], str]] = {
    "table": as_table,
    "markdown": as_markdown,
    "csv": as_csv,
}


def _padded(column: tuple[str, ...]) -> list[str]:
    width = max(map(cell_len, column))
    return [cell + " " * (width - cell_len(cell)) for cell in column]


def _code(text: str) -> str:
    """Only inside a code span does GitHub make no link, mention or markup of text."""
    if re.fullmatch(r"[a-z ]*|[0-9]+", text):
        return text
    text = printable(text).replace("\\|", "\\ |")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
