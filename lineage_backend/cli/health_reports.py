"""The reports of `why`, `status`, `checks` and `unused`."""

from .analysis_reports import Reply, is_in_doubt, job_and_run, title
from .reports import Report
from .terminal import counted

_FINDING = ("time", "kind", "dataset", "finding", "job", "run", "state", "owners", "explained by")
_RESULTS_SHOWN = 10


def why(reply: Reply) -> Report:
    findings, checked = reply["findings"], counted(reply["checked"], "dataset")
    found = f"{counted(len(findings), 'finding')}, by root cause," if findings else _nothing(reply)
    summary = f"{found} in {checked} at or upstream of {{}}."
    if count := len(reply["unwatched"]):
        summary += f" Of these, {count:,} {'has' if count == 1 else 'have'} no known run."
    rows = [_row(each, cause) for cause in findings for each in (cause, *cause["effects"])]
    return Report(summary, ", ".join(map(title, reply["roots"])), _FINDING, rows)


def status(reply: Reply) -> Report:
    causes, checked = reply["causes"], counted(reply["checked"], "dataset")
    found = counted(len(causes), "root cause") if causes else _nothing(reply)
    summary = f"{found} in {checked}. The last event is of {reply['last_event']}."
    rows = [
        (
            *_row(each, each)[:-1],
            f"{each['downstream']:,}",
            f"{each['effect_count']:,}",
            ", ".join(e["title"] for e in each["dashboards"]),
            each["id"],
            _noted(each["note"]),
        )
        for each in causes
    ]
    header = (*_FINDING[:-1], "downstream", "effects", "dashboards", "id", "note")
    return Report(summary if reply["last_event"] else "No event has come.", "", header, rows)


def _noted(note: Reply | None) -> str:
    muted = f"muted until {note['muted_until'][:16]}" if note and note["muted_until"] else None
    return "; ".join(filter(None, [note["note"], note["by"], muted])) if note else ""


def _nothing(reply: Reply) -> str:
    return "It cannot be told whether all is well" if is_in_doubt(reply) else "Nothing was found"


def _row(finding: Reply, cause: Reply) -> tuple[str, ...]:
    def kind(each: Reply) -> str:
        return str(each["kind"].replace("_", " "))

    def where(each: Reply) -> str:
        return title(each["dataset"]) if each["dataset"] and each["kind"] != "no_events" else ""

    return (
        *(finding["time"], kind(finding), where(finding), " ".join(finding["message"].split())),
        *job_and_run(finding["run"]),
        finding["state"],
        ", ".join(finding["owners"]),
        "" if finding is cause else f"{kind(cause)} {where(cause)}".strip(),
    )


def checks(reply: Reply) -> Report:
    def words(text: str) -> str:
        return text.replace("_", " ")

    rows = [
        (
            *(each["name"], each["column"] or "", each["severity"], words(each["state"])),
            *(each["since"], each["history"][0]["actual"] or ""),
            ", ".join(words(run["outcome"]) for run in each["history"][:_RESULTS_SHOWN]),
        )
        for each in reply["checks"]
    ]
    header = "check", "column", "severity", "state", "since", "found", "latest results"
    found = counted(len(rows), "check") if rows else "no known check"
    return Report(f"{{}} has {found}.", title(reply["dataset"]), header, rows)


def unused(reply: Reply) -> Report:
    tables, jobs = reply["tables"], reply["stopped_jobs"]
    rows: list[tuple[str, ...]] = [
        (
            *("unread table", each["name"], each["namespace"], ", ".join(each["owners"])),
            *(each["last_written"], each["last_read"] or "never"),
            ", ".join(job["name"] for job in each["jobs"]),
        )
        for each in tables
    ]
    rows += (
        (
            "stopped job",
            job["name"],
            job["namespace"],
            ", ".join(job["owners"]),
            job["last_run"],
            "",
            "",
        )
        for job in jobs
    )
    rows += (
        (
            "unread column",
            f"{each['name']} / {c}",
            each["namespace"],
            ", ".join(each["owners"]),
            *[""] * 3,
        )
        for each in reply["columns"]
        for c in each["columns"]
    )
    rows += (
        ("unviewed dashboard", e["title"], "", ", ".join(e["owners"]), *[""] * 3)
        for e in reply["dashboards"]
    )
    columns = sum(len(each["columns"]) for each in reply["columns"])
    summary = (
        f"{counted(len(tables), 'table')} still written and read by no job since {reply['since']}, "
        f"{counted(columns, 'unread column')}, "
        f"and {counted(len(jobs), 'stopped job')}. "
    )
    if reply["dashboards"]:
        summary += (
            f"Nobody has viewed {counted(len(reply['dashboards']), 'dashboard')} for 30 days. "
        )
    if reply["too_new"]:
        summary += f"The history of {counted(reply['too_new'], 'table')} is too short to judge. "
    seen = "; ".join(
        f"{each['namespace']} from {each['start'][:10]} to {each['end'][:10]}"
        for each in reply["history"]
    )
    summary += (
        "The queries that are known are of {}."
        if seen
        else "No query log is loaded, so reads that send no event are not seen."
    )
    header = "kind", "name", "namespace", "owners", "last run", "last read", "could be switched off"
    return Report(summary, seen, header, rows)
