"""The result of `check` as a comment on a pull request."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote

from .analysis_reports import Reply, is_in_doubt, kinds_in, title, with_charts
from .drawing import mermaid_label
from .reports import Report, as_code, closing_lines, markdown_table
from .terminal import counted, printable

# A workflow finds its own comment by this.
MARK = "<!-- lineage-backend check -->"
# GitHub takes 65,536.
_LONGEST = 60_000
_ROWS_UNFOLDED = 5
_LONGEST_TEXT = 300
_GRAPH_NODES = 20
KINDS = {
    "breaking": "breaking",
    "new": "a new table",
    "type": "a type changes",
    "rows": "its rows change",
    "values": "values change",
    "removals": "removals that nothing is known to use",
    "additions": "only additions",
    "none": "no change in meaning",
}


def comment(reply: Reply, closing: Report) -> str:
    """If it is too long, it is written again with less of each list."""
    for most in (200, 50, 10, 3, 1):
        text = "\n".join([*_lines(reply, closing, most), "", MARK, ""])
        if len(text) <= _LONGEST:
            return text
    return f"{verdict_line(reply)}\n\nThe rest is too long to show.\n\n{MARK}\n"


def verdict_line(reply: Reply) -> str:
    changes = [each for each in reply["changes"] if each["kind"] != "none"]
    data = [each for each in changes if each["differences"]]
    if reply["verdict"] == "yes":
        return (
            f"**This breaks "
            f"{counted(len({each[1] for each in breakages(reply) if each[2]}), 'thing')}.**"
        )
    if is_in_doubt(reply):
        return "**It cannot be told whether this breaks anything.**"
    if data:
        below = {(e["kind"], e["name"]): e for each in data for e in each["reaches"]}
        more = f", which reaches {kinds_in(list(below.values()))}" if below else ""
        return f"**Nothing breaks. Numbers change in {counted(len(data), 'table')}{more}.**"
    return (
        f"**Nothing breaks, and no number changes.** "
        f"{counted(reply['compared'], 'table')} compared."
    )


def breakages(reply: Reply) -> list[tuple[str, str, bool, str]]:
    """Return the kind and the name of each, whether it breaks for certain, and why."""
    failed = {each["name"]: each["table"]["name"] for each in reply["failures"]}
    found = [("job", each["name"], True, each["reason"]) for each in reply["failures"]]
    found += (
        (
            row["kind"],
            with_charts(row),
            row["certain"],
            row["reason"] or f"it needs {title(each['target'])}",
        )
        for each in reply["removed"]
        for row in each["affected"]
        if row["kind"] != "column"
        and not (row["test"] or row["name"] in (*failed, *failed.values()))
    )
    return list({each[:2]: each for each in reversed(found)}.values())[::-1]


def _lines(reply: Reply, closing: Report, most: int) -> Iterator[str]:
    yield verdict_line(reply)
    rows = [
        (name, "breaks" if sure else "may break", why) for _, name, sure, why in breakages(reply)
    ]
    yield from _table(("what", "status", "why"), rows, most)
    changes = [each for each in reply["changes"] if each["kind"] != "none"]
    for change in sorted(changes, key=lambda each: list(KINDS).index(each["kind"]))[:most]:
        yield from _change(change, most)
    if changes[most:]:
        yield from (
            "",
            f"And {counted(len(changes) - most, 'more change')}, which `--format json` lists.",
        )
    copies = [
        (each["tag"], title(each["source"]), title(each["target"])) for each in reply["tagged"]
    ]
    yield from _table(("tag", "of", "newly reaches"), copies, most)
    yield from closing_lines(closing._replace(tell=reply["tell"][: most * 5]), as_code)
    yield from _graph(changes)
    if selected := reply["select"]:
        command = printable(shlex.join(["dbt", "build", "--select", *selected]))
        yield from (
            ("", "To build all that can change:", "", f"    {command}")
            if len(command) < 200 * most
            else ()
        )


def _change(change: Reply, most: int) -> Iterator[str]:
    link = f" ([lineage]({quote(change['link'], safe=':/?=&%')}))" if change["link"] else ""
    # One file can create or drop many, and no rows follow that would name them.
    has_rows = change["differences"] or change["added"] or change["removed"]
    name = "" if has_rows else f", {as_code(change['table']['name'])}"
    yield from ("", f"### {as_code(change['file'])}: {KINDS[change['kind']]}{name}{link}")
    rows = [
        (each["column"] or "its rows", each["before"], each["after"])
        for each in change["differences"]
    ]
    rows += ((name, "", "added") for name in change["added"])
    rows += ((name, "", "removed") for name in change["removed"])
    yield from _table((change["table"]["name"], "before", "after"), rows, most)
    reached = [
        (
            title(each),
            each["kind"],
            ", ".join(each["charts"] or each["columns"]) or each["reason"] or "",
            ", ".join(each["owners"]),
        )
        for each in sorted(change["reaches"], key=lambda each: each["kind"] != "dashboard")
    ]
    yield from _table(("reaches", "kind", "what changes", "owners"), reached, most)


def _table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]], most: int) -> Iterator[str]:
    shown = [tuple(cell[:_LONGEST_TEXT] for cell in row) for row in rows[:most]]
    if shown:
        yield from ("", *markdown_table(header, shown[:_ROWS_UNFOLDED]))
    if shown[_ROWS_UNFOLDED:]:
        yield from ("", f"<details><summary>{len(shown) - _ROWS_UNFOLDED:,} more</summary>", "")
        yield from (*markdown_table(header, shown[_ROWS_UNFOLDED:]), "", "</details>")
    if rows[most:]:
        yield from ("", f"And {len(rows) - most:,} more, which `--format json` lists.")


def _graph(changes: list[Reply]) -> Iterator[str]:
    """The ways to dashboards come first. Mermaid's entities keep a name text."""
    rows = sorted(
        (row for each in changes for row in each["reaches"]),
        key=lambda row: row["kind"] != "dashboard",
    )
    nodes, edges = dict[str, int](), dict[tuple[int, int], None]()
    for path in (row["path"] for row in rows):
        if len({*nodes, *path}) <= _GRAPH_NODES:
            edges |= dict.fromkeys(pairwise(nodes.setdefault(each, len(nodes)) for each in path))
    if edges:
        yield from ("", "```mermaid", "flowchart LR")
        yield from (f"  n{number}[{mermaid_label(name[-60:])}]" for name, number in nodes.items())
        yield from (*(f"  n{a} --> n{b}" for a, b in edges), "```")
