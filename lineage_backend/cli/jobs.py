"""`jobs`, `job` and `run`."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, get_args

import click

from lineage_backend_client.replies.common import RunState
from .analysis_reports import Reply, job_and_run
from .asking import answer, asked
from .reports import Report
from .settings import several
from .terminal import counted, printable
from .values import choice

_paged = several(
    click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True),
    click.option("--offset", type=click.IntRange(min=0), default=0, help="How many to skip."),
)
_HEADER = "kind", "name", "time", "state", "took", "rows", "run", "details"


@click.command()
@click.argument("q", metavar="[TEXT]", default="")
@click.option("--namespace", help="Only the jobs of this namespace.")
@click.option("--state", type=choice(*get_args(RunState)), help="That of the latest run.")
@_paged
@asked
def jobs(**given: Any) -> None:
    """List the jobs with TEXT in their name, the last to report first."""
    answer("jobs", "jobs", _jobs, **given)


@click.command()
@click.argument("find", metavar="NAME")
@click.option("--namespace", help="Needed only if several namespaces have NAME.")
@_paged
@asked
def job(**given: Any) -> None:
    """Show a job's runs, inputs, outputs and SQL, and its parents and children."""
    _print_sql(answer("job", "job", _job, **given), given["style"])


@click.command()
@click.argument("run_id")
@asked
def run(**given: Any) -> None:
    """Show a run: the versions that it read and wrote, its SQL, and the runs around it."""
    _print_sql(answer("run", "run", _run, **given), given["style"])


def _jobs(reply: Reply) -> Report:
    rows = [(j["name"], j["namespace"], j["state"] or "", j["time"] or "") for j in reply["jobs"]]
    summary = f"{len(rows):,} of {counted(reply['total'], 'job')}."
    return Report(summary, "", ("job", "namespace", "state", "last run"), rows)


def _job(reply: Reply) -> Report:
    rows = [_run_row("run", each) for each in reply["runs"]]
    for side in ("input", "output"):
        rows += ((side, d["name"], "", "", "", "", "", d["namespace"]) for d in reply[f"{side}s"])
    rows += _relatives(reply["latest"]) if reply["latest"] else ()
    summary = (
        f"{{}} has {counted(reply['total'], 'run')}, of which {len(reply['runs']):,} are shown."
    )
    return Report(summary, reply["job"]["name"], _HEADER, rows)


def _run(reply: Reply) -> Report:
    rows = [_run_row("run", reply["run"])]
    for kind, side in (("read", "inputs"), ("wrote", "outputs")):
        for each in reply[side]:
            version, count = each["version"], "" if each["rows"] is None else f"{each['rows']:,.0f}"
            time, made_by = (version["time"], version["run_id"] or "") if version else ("", "")
            rows.append(
                (kind, each["name"], time, "", "", count, made_by, ", ".join(each["paths"]))
            )
    return Report(
        "A run of {}.", job_and_run(reply["run"])[0], _HEADER, [*rows, *_relatives(reply)]
    )


def _relatives(run: Reply) -> Iterator[tuple[str, ...]]:
    for parent in run["parents"]:
        name, run_id = job_and_run(parent)
        yield "parent", name, "", "", "", "", run_id, ""
    yield from (_run_row("  " * (c["level"] - 1) + "child", c) for c in run["children"])


def _run_row(kind: str, run: Reply) -> tuple[str, ...]:
    name, run_id = job_and_run(run)
    took = "" if run["seconds"] is None else str(timedelta(seconds=round(run["seconds"])))
    state, error = (
        "SILENT" if run["silent"] else run["state"],
        " ".join((run["error"] or "").split()),
    )
    return kind, name, run["time"], state, took, "", run_id, error


def _print_sql(reply: Reply, style: str) -> None:
    if style == "table" and reply["sql"]:
        click.echo("\n".join(["", *map(printable, reply["sql"].expandtabs().splitlines())]))
