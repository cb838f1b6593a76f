"""Puts the coverage of column lineage, and the result of `check`, into words."""

from collections.abc import Callable, Iterator

from .analysis_reports import Reply, is_in_doubt, title
from .reports import Report
from .terminal import counted

_SHOWN = 10


def coverage_lines(
    coverage: Reply, place_of: Callable[[str, int], str | None] = lambda *_: None
) -> Iterator[str]:
    """Every statement for which `place_of` has a file and a line is listed."""
    if not (jobs := coverage["jobs"]):
        return
    among = " that reported last" if coverage["truncated"] else ""
    share = f"{coverage['complete']:,} of {counted(jobs, 'job')}{among} ({coverage['share']:.0%})"
    yield ""
    yield f"Column lineage is complete for {share}."
    others = []
    for gap in coverage["gaps"]:
        places = [(place_of(gap["job"]["name"], e["line"] or 0), e) for e in gap["statements"]]
        yield from (f"  {at}: not understood: {each['reason']}" for at, each in places if at)
        others += [] if any(at for at, _ in places) else [gap]
    for gap in others[:_SHOWN]:
        kind = "SQL not understood: " if gap["kind"] == "not_understood" else ""
        yield f"  {gap['job']['name']}: {kind}{gap['reason']}"
    if more := others[_SHOWN:]:
        yield f"  and {len(more):,} more, which /api/v1/sql/coverage lists"


def check(reply: Reply) -> Report:
    rows = [
        (each["name"], "", "not understood", "", "", "may break anything", "", each["reason"])
        for each in reply["not_understood"]
    ]
    rows += (
        (
            each["file"] or "",
            title(each["table"]),
            "would fail",
            "job",
            each["name"],
            "breaks",
            "",
            each["reason"],
        )
        for each in reply["failures"]
    )
    for change in reply["changes"]:
        for each in change["differences"]:
            what = (
                change["file"],
                title(change["table"] | {"column": each["column"]}),
                change["kind"],
            )
            rows.append((*what, "", "", "changes", "", f"{each['before']} → {each['after']}"))
        for each in change["reaches"] if change["differences"] else ():
            what = change["file"], title(change["table"]), change["kind"]
            rows.append(
                (
                    *what,
                    each["kind"],
                    title(each),
                    "can change",
                    ", ".join(each["owners"]),
                    each["reason"] or "",
                )
            )
    for removal in reply["removed"]:
        what = removal["by"], title(removal["target"]), removal["change"].replace("_", " ")
        rows += [
            (
                *what,
                each["kind"],
                title(each),
                "breaks" if each["certain"] else "may break",
                ", ".join(each["owners"]),
                each["reason"] or "",
            )
            for each in removal["affected"]
        ] or [
            (
                *what,
                "",
                "",
                "no use of it is known" if reply["doubts"] else "nothing is known to use it",
                "",
                "",
            )
        ]
    header = ("file", "column", "change", "kind", "used by", "status", "owners", "reason")
    return Report(
        " ".join(_sentences(reply)),
        ", ".join(reply["new"][:_SHOWN]),
        header,
        rows,
        tell=reply["tell"],
    )


def _sentences(reply: Reply) -> Iterator[str]:
    removed, compared = reply["removed"], counted(reply["compared"], "table")
    columns = sum(each["target"]["column"] is not None for each in removed)
    counts = ((columns, "column"), (len(removed) - columns, "table"))
    if gone := " and ".join(counted(*each) for each in counts if each[0]):
        yield f"{gone} would go; {sum(bool(each['affected']) for each in removed):,} still in use."
    else:
        yield f"No column would go from the {compared} compared."
    if failures := len(reply["failures"]):
        yield f"{counted(failures, 'job')} would fail."
    if changed := sum(bool(each["differences"]) for each in reply["changes"]):
        yield f"Numbers change in {counted(changed, 'table')}."
    if is_in_doubt(reply):
        yield "It cannot be told whether anything would break."
    if unread := len(reply["not_understood"]):
        yield f"The SQL of {counted(unread, 'file')} is not understood."
    if new := len(reply["new"]):
        yield f"Not in the graph, and so not compared: {{}}{' and more' * (new > _SHOWN)}."
