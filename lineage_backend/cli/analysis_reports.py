"""Turns the replies of the routes that answer questions into reports."""

from collections import Counter
from itertools import pairwise
from typing import Any

from .reports import Report
from .terminal import counted

Reply = dict[str, Any]
_COLUMN_STATES = {
    "gone": "already gone from the schema",
    "not_known": "not known: no event names it, and the schema is partial",
}


def impact(reply: Reply) -> Report:
    affected, tests = reply["affected"], [each for each in reply["affected"] if each["test"]]
    others = [each for each in affected if not each["test"]]
    sure, unsure = ([a for a in others if a["certain"] is each] for each in (True, False))
    sentences = [f"A change to {{}} affects {kinds_in(sure)}."] if sure else []
    if unsure:
        subject = "It" if sure else "A change to {}"
        sentences.append(f"{subject} may affect {kinds_in(unsure)}, past gaps in what is known.")
    rows = [
        (
            each["kind"],
            with_charts(each),
            each["namespace"],
            _status(each),
            str(each["distance"]),
            ", ".join(each["owners"]),
            each["last_used"] or "",
            _arrows(each["path"]),
            each.get("reason") or "",
        )
        for each in affected
    ]
    header = (
        "kind",
        "name",
        "namespace",
        "status",
        "distance",
        "owners",
        "last use",
        "path",
        "reason",
    )
    if not others and is_in_doubt(reply):
        sentences.append("It cannot be told whether anything depends on {}.")
    elif not others:
        sentences.append(
            f"Nothing{' else' * bool(tests or reply['left_out'])} is known to depend on {{}}."
        )
    if tests:
        sentences.append("The rows marked as tests are tables' own, and fail no gate.")
    if reply["left_out"]:
        sentences.append(f"The filters leave out {counted(reply['left_out'], 'row')}.")
    for state, words in _COLUMN_STATES.items():
        if count := sum(each["column_state"] == state for each in reply["roots"]):
            which = f"Of these, {counted(count, 'column')}" if reply["roots"][1:] else "The column"
            sentences.append(f"{which} {'are' if count > 1 else 'is'} {words}.")
    subject = ", ".join(map(title, reply["roots"]))
    return Report(" ".join(sentences), subject, header, rows, tell=reply["tell"])


def with_charts(row: Reply) -> str:
    return f"{title(row)}: {', '.join(row['charts'])}" if row["charts"] else title(row)


def _status(row: Reply) -> str:
    marks = [mark for mark in ("test", "dormant") if row[mark]]
    marks += [queries(row["queries"])] if row["queries"] else []
    return ", ".join(["affected" if row["certain"] else "may be affected", *marks])


def queries(count: int) -> str:
    return f"{count:,} {'query' if count == 1 else 'queries'}"


def usage(reply: Reply) -> Report:
    kinds = {"users": "user", "columns": "column", "joins": "join", "queries": "query"}
    rows = [
        (kind, f"{each['queries']:,}", each["last"] or "", each["name"])
        for part, kind in kinds.items()
        for each in reply[part]
    ]
    summary = f"{{}} was read by {queries(reply['total'])} from logs."
    if reply["unclear"]:
        summary += f" Of {reply['unclear']:,} it is not known which columns they use."
    return Report(summary, title(reply["dataset"]), ("kind", "queries", "last", "name"), rows)


def diff(reply: Reply) -> Report:
    rows = [
        (
            each["by"]["time"],
            each["change"],
            f"{'indirect ' * each['indirect']}{each['kind'].replace('_', ' ')}",
            _arrows([title(end) for end in (each["source"], each["target"]) if end]),
            _arrows(
                [
                    text
                    for key in ("type_before", "type_after", "before", "after")
                    if (text := each[key])
                ]
            ),
            *job_and_run(each["by"]),
        )
        for each in reply["changes"]
    ]
    found = counted(len(rows), "change") if rows else "No change"
    summary = f"{found} around {{}} from {reply['start']} to {reply['end']}."
    header = ("time", "change", "kind", "what", "from → to", "job", "run")
    return Report(summary, title(reply["root"]), header, rows)


def path(reply: Reply) -> Report:
    nodes = {node["id"]: node for node in reply["nodes"]}
    edges = reply["edges"]
    if any(a["target"] != b["source"] for a, b in pairwise(edges)):
        edges = edges[::-1]
    ends = [(title(nodes[edge["source"]]), title(nodes[edge["target"]])) for edge in edges]
    jobs = (", ".join(job["name"] for job in edge["jobs"]) for edge in edges)
    rows = [(*pair, names) for pair, names in zip(ends, jobs, strict=True)]
    found = f"A shortest way has {counted(len(rows), 'hop')}." if rows else "No way leads there"
    found = "It cannot be told whether a way leads there" if is_in_doubt(reply) else found
    summary = found if rows else f"{found} from {{}}, or back."
    return Report(summary, title(nodes[reply["root"]]), ("source", "target", "jobs"), rows)


def tagged(reply: Reply) -> Report:
    statuses = {
        "tables": "tagged",
        "columns": "carries it",
        "masked": "masked",
        "unknown": "may carry it",
    }

    def row(each: Reply, status: str) -> tuple[str, ...]:
        way, tags = _arrows(each.get("path", [])), ", ".join(each.get("tags", []))
        where = title({"column": None} | each), each["namespace"]
        return *where, status, str(each.get("distance", "")), way, tags, each["reason"] or ""

    rows = [row(each, status) for part, status in statuses.items() for each in reply[part]]
    rows += (row(e, "may export it" if e["reason"] else "exports it") for e in reply["exports"])
    rows += (
        (each["title"], "dashboard", status, "", "", "", "")
        for part, status in (("dashboards", "shows it"), ("possible_dashboards", "may show it"))
        for each in reply[part]
    )
    rows += (row(each, "blind spot") for each in reply["blind_spots"])
    whole = f"{counted(len(reply['tables']), 'whole table')} and " * bool(reply["tables"])
    summary = f"{{}} is in {whole}{counted(len(reply['columns']), 'column')}."
    summary += " It cannot be told whether it goes further." * is_in_doubt(reply)
    if count := reply["blind_spot_count"]:
        more = f", of which {len(reply['blind_spots'])} are listed" * (
            count > len(reply["blind_spots"])
        )
        summary += f" The answer has {counted(count, 'blind spot')}{more}."
    header = "name", "namespace", "status", "distance", "path", "tags", "reason"
    return Report(summary, reply["tag"], header, rows)


def is_in_doubt(reply: Reply) -> bool:
    return reply.get("verdict") == "cannot_tell"


def title(named: Reply) -> str:
    return " / ".join(part for part in (named["name"], named["column"]) if part is not None)


def _arrows(titles: list[str]) -> str:
    return " → ".join(titles)


def kinds_in(affected: list[Reply]) -> str:
    counts = sorted(Counter(each["kind"] for each in affected).items())
    *others, last = (counted(count, kind) for kind, count in counts)
    return f"{', '.join(others)} and {last}" if others else last


def job_and_run(run: Reply) -> tuple[str, str]:
    return run["job"]["name"] if run["job"] else "", run["run_id"] or ""
