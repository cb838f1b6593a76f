"""The commands that ask questions of the graph, such as `impact` and `why`.

Their options are no settings: a `limit` that was saved for `lineage` must not cut a gate short.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from lineage_backend.core.decoding import read_text
from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend_client.replies.changes import AffectedKind
from . import analysis_reports, health_reports
from .asking import GATE_CLOSED, answer, asked
from .settings import several
from .values import MOMENT, choice

_option = partial(click.option, show_default=True)
_namespace = _option("--namespace", help="Needed only if several namespaces have NAME.")
_named = several(click.argument("find", metavar="NAME"), _namespace)
_limit = _option("--limit", type=click.IntRange(min=1), help="The most nodes to walk.")
_as_of = _option("--as-of", type=MOMENT, help="As it was then: a time, or an age such as 7d.")


def _gate(condition: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    words = f"Exit with {GATE_CLOSED} if {condition}, or if that cannot be told."
    return _option("--fail-if-any", is_flag=True, help=words)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1)
@_option(
    "--names-from",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with a name on each line.",
)
@_namespace
@_option("--column", help="Follow one column, with its indirect uses.")
@_option("--kind", type=choice(*get_args(AffectedKind)), multiple=True)
@_option("--depth", type=click.IntRange(min=0), default=0, help="Hops; 0 is no limit.")
@_option("--pattern", multiple=True, help="Only the names that match, such as '*.mart.*'.")
@_option("--since", type=MOMENT, help="Only what has been used or written since then.")
@_gate("anything but a table's own test is listed")
@_limit
@asked
def impact(names: tuple[str, ...], names_from: Path | None, **given: Any) -> None:
    """List what breaks if NAME changes: datasets, columns, jobs, dashboards and users."""
    if not (found := [*names, *(_names_in(names_from) if names_from else ())]):
        raise click.UsageError("Give a NAME, or a file with some in --names-from.")
    answer("impact", "affected", analysis_reports.impact, find=found, **given)


def _names_in(file: Path) -> list[str]:
    try:
        lines = [line.strip(" \t\ufeff\x1a") for line in read_text(file).splitlines()]
    except BadInput as error:
        raise LineageError(f"{file}: {error}") from None
    return [line for line in lines if line and not line.startswith("#")]


@click.command()
@_named
@_as_of
@_option("--since", type=MOMENT, help="Changes count from then on.")
@_option("--depth", type=click.IntRange(min=0), default=0, help="Hops; 0 is no limit.")
@_gate("anything is broken")
@_limit
@asked
def why(**given: Any) -> None:
    """List what could explain bad or late data in NAME, by root cause."""
    answer("why", "findings", health_reports.why, **given)


@click.command()
@_as_of
@_gate("anything is broken")
@asked
def status(**given: Any) -> None:
    """List what is broken on the whole platform, by root cause."""
    answer("status", "causes", health_reports.status, **given)


@click.command()
@_named
@_as_of
@asked
def checks(**given: Any) -> None:
    """List the checks on NAME, each with its state and its last results."""
    answer("checks", "checks", health_reports.checks, **given)


@click.command()
@_option("--since", type=MOMENT, help="By default, 30 days before the latest event.")
@_gate("anything is listed")
@asked
def unused(**given: Any) -> None:
    """List the tables and columns that are not read, and the jobs that have stopped."""
    answer("unused", "tables", health_reports.unused, **given)


@click.command()
@_named
@asked
def usage(**given: Any) -> None:
    """List who reads NAME, the use of each column, and its commonest queries and joins."""
    answer("usage", "users", analysis_reports.usage, **given)


@click.command()
@_named
@_option("--from", type=MOMENT, required=True, help="A time, or an age such as 7d.")
@_option("--to", type=MOMENT, help="By default, now.")
@_option("--direction", type=choice("upstream", "downstream", "both"), default="both")
@_option("--depth", type=click.IntRange(min=0), default=1, help="Hops; 0 is no limit.")
@asked
def diff(**given: Any) -> None:
    """List the edges and columns that came and went around NAME, and the runs that did it."""
    answer("diff", "changes", analysis_reports.diff, **given)


@click.command()
@click.argument("from")
@click.argument("to")
@_option("--from-column", help="With --to-column.")
@_option("--to-column", help="With --from-column.")
@_option("--include-indirect", is_flag=True, help="Take a filter or a join if that way is shorter.")
@_as_of
@_gate("there is a way")
@_limit
@asked
def path(**given: Any) -> None:
    """Print a shortest way between two datasets or columns, each a name or an Amundsen key."""
    answer("path", "edges", analysis_reports.path, **given)


@click.command()
@click.argument("tag")
@_gate("its values go anywhere unmasked")
@_limit
@asked
def tagged(**given: Any) -> None:
    """List the tables and columns that have TAG, and where their values go unmasked."""
    answer("tagged", "columns", analysis_reports.tagged, **given)
