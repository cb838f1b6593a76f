"""Turns the replies of the routes that answer questions into reports."""

from collections import Counter
from itertools import pairwise
from typing import Any

from .reports import Report
from .terminal import counted

Reply = dict[str, Any]


def impact(reply: Reply) -> Report:
    affected = reply["affected"]
    sure, unsure = ([a for a in affected if a["certain"] is each] for each in (True, False))
    sentences = [f"A change to {{}} affects {_kinds(sure)}."] if sure else []
    if unsure:
        subject = "It" if sure else "A change to {}"
        sentences.append(f"{subject} may affect {_kinds(unsure)}, past gaps in column lineage.")
    rows = [
        (
            each["kind"],
            title(each),
            each["namespace"],
            "affected" if each["certain"] else "may be affected",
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
    summary = " ".join(sentences) or "Nothing is known to depend on {}."
    return Report(summary, title(reply["root"]), header, rows)


def why(reply: Reply) -> Report:
    findings, checked = reply["findings"], counted(reply["checked"], "dataset")
    found = f"{counted(len(findings), 'finding')}, the earliest first" if findings else "Nothing"
    rows = [
        (
            each["time"],
            each["kind"].replace("_", " "),
            title(each["dataset"]),
            each["message"],
            *_job_and_run(each["run"]),
        )
        for each in findings
    ]
    summary = f"{found}{',' if findings else ' was found'} in {checked} at or upstream of {{}}."
    header = ("time", "kind", "dataset", "finding", "job", "run")
    return Report(summary, title(reply["root"]), header, rows)


def diff(reply: Reply) -> Report:
    rows = [
        (
            each["by"]["time"],
            each["change"],
            f"{'indirect ' * each['indirect']}{each['kind'].replace('_', ' ')}",
            _arrows([title(end) for end in (each["source"], each["target"]) if end]),
            _arrows([kind for kind in (each["type_before"], each["type_after"]) if kind]),
            *_job_and_run(each["by"]),
        )
        for each in reply["changes"]
    ]
    found = counted(len(rows), "change") if rows else "No change"
    summary = f"{found} around {{}} from {reply['start']} to {reply['end']}."
    header = ("time", "change", "kind", "what", "type", "job", "run")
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
    summary = found if rows else f"{found} from {{}}, or back."
    return Report(summary, title(nodes[reply["root"]]), ("source", "target", "jobs"), rows)


def tagged(reply: Reply) -> Report:
    statuses = {"columns": "carries it", "masked": "masked", "unknown": "may carry it"}
    rows = [
        (title(each), each["namespace"], status, str(each["distance"]), _arrows(each["path"]))
        for part, status in statuses.items()
        for each in reply[part]
    ]
    summary = f"{{}} is in {counted(len(reply['columns']), 'column')}."
    return Report(summary, reply["tag"], ("name", "namespace", "status", "distance", "path"), rows)


def title(named: Reply) -> str:
    return " / ".join(part for part in (named["name"], named["column"]) if part is not None)


def _arrows(titles: list[str]) -> str:
    return " → ".join(titles)


def _kinds(affected: list[Reply]) -> str:
    counts = sorted(Counter(each["kind"] for each in affected).items())
    *others, last = (counted(count, kind) for kind, count in counts)
    return f"{', '.join(others)} and {last}" if others else last


def _job_and_run(run: Reply) -> tuple[str, str]:
    return run["job"]["name"] if run["job"] else "", run["run_id"] or ""
