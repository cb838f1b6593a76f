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
)
from .settings import config_option
from .terminal import printable

_SERVERS = serve.serve, serve.neo4j, consume.consume, mcp.mcp
_JOBS = jobs.jobs, jobs.job, jobs.run
_BY_PEOPLE = corrections.correct, corrections.corrections, alerts.alerts
_QUESTIONS = analysis.impact, analysis.why, analysis.diff, analysis.path, analysis.tagged
_HEALTH = analysis.status, analysis.checks, analysis.unused
_EVENTS = load.load, load.export, replay.replay, prune.prune, purge.purge, set_aside.set_aside
_MAINTENANCE = backup.backup, backup.restore, forwarding.forwarding, doctor.doctor, names.naming


class _Commands(click.Group):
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
    commands=[
        *_SERVERS,
        lineage.lineage,
        check.check,
        *_QUESTIONS,
        *_HEALTH,
        *_JOBS,
        *_BY_PEOPLE,
        *_EVENTS,
        imports.importing,
        *_MAINTENANCE,
    ],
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
