"""The command line: exit status 0, 1 for a failure, 2 for a wrong call."""

import errno
import io
import sys

import click

from lineage_backend.core.errors import LineageError
from lineage_backend.core.passwords import without_passwords
from . import (
    alerts,
    analysis,
    backup,
    check,
    consume,
    corrections,
    doctor,
    forwarding,
    imports,
    jobs,
    lineage,
    load,
    mcp,
    names,
    prune,
    purge,
    replay,
    serve,
    set_aside,
    sync,
)
from .settings import config_option
from .terminal import printable

_BY_PURPOSE: dict[str, list[click.Command]] = {
    "Run the service": [serve.serve, serve.neo4j, consume.consume, mcp.mcp],
    "Bring lineage in": [sync.sync, load.load, imports.importing, corrections.correct],
    "Before a change": [analysis.impact, check.check, analysis.usage, analysis.unused],
    "When something is wrong": [
        *(analysis.status, analysis.why, analysis.checks, analysis.diff, alerts.alerts)
    ],
    "Look around": [
        *(lineage.lineage, analysis.path, analysis.tagged, jobs.jobs, jobs.job, jobs.run),
        *(corrections.corrections, names.naming),
    ],
    "Look after the store": [
        *(doctor.doctor, backup.backup, backup.restore, load.export, replay.replay, prune.prune),
        *(purge.purge, set_aside.set_aside, forwarding.forwarding),
    ],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, self.commands))
        room = formatter.width - longest - 2 * formatter.indent_increment
        for purpose, commands in _BY_PURPOSE.items():
            with formatter.section(purpose):
                rows = [(f"{c.name:{longest}}", c.get_short_help_str(room)) for c in commands]
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (LineageError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise
            lines = map(printable, without_passwords(str(error)).split("\n"))
            raise click.ClickException("\n".join(lines)) from None


@click.group(
    cls=_Commands,
    commands=[command for listed in _BY_PURPOSE.values() for command in listed],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@config_option
@click.version_option(package_name="lineage-backend")
def main() -> None:
    """OpenLineage events in, table and column lineage out.

    An option is also an environment variable and a key of the --config file, in that order of
    precedence: --data-dir, LINEAGE_DATA_DIR, data_dir. Of the questions, such as impact and why,
    only --url is.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
