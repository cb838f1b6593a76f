"""`alerts dry-run`, and the rules in the settings."""

import click
import msgspec
from rich.console import Console

from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import MINUTE, format_time, parse_time
from lineage_backend.outbound.alerts.rules import WebhookRule, parse_rules
from lineage_backend_client import Client
from lineage_backend_client.replies.alerts import Alert
from .asking import asked, show
from .connection import client_options
from .reports import Report
from .settings import ALERTS, flagless_setting
from .terminal import counted, printable, progress_bar
from .values import MOMENT


def alert_rules() -> tuple[WebhookRule, ...]:
    try:
        return parse_rules(flagless_setting(ALERTS) or "[]")
    except BadInput as error:
        raise click.UsageError(str(error)) from None


@click.group()
def alerts() -> None:
    """Try the [[alerts]] of the settings file, and acknowledge or mute a cause."""


@alerts.command("dry-run")
@click.option("--since", type=MOMENT, default="7d", show_default=True, help="A time, or an age.")
@click.option("--until", type=MOMENT, default="0h", show_default="now")
@click.option(
    "--every-minutes",
    type=click.IntRange(min=1),
    default=60,
    show_default=True,
    help="A fault that comes and goes between two looks is missed.",
)
@asked
def dry_run(since: str, until: str, every_minutes: int, style: str, client: Client) -> None:
    """List the messages that the rules would have sent. Nothing is sent."""
    if not (rules := [rule.without_webhook for rule in alert_rules()]):
        raise click.UsageError("The settings have no [[alerts]]; name their file with --config.")
    start, end = parse_time(since), parse_time(until)
    if start > end:
        raise click.UsageError("--since must not be later than --until.")
    sent, still_open = list[Alert](), list[Alert]()
    with progress_bar(Console(stderr=True)) as bar:
        for time in bar.track(
            [*range(start, end, every_minutes * MINUTE), end], description="Looking"
        ):
            step = client.try_alerts(rules, format_time(time), still_open)
            sent, still_open = sent + step.sent, step.open
    rows = [
        (
            *(each.time[:19], each.rule, each.event, each.cause.kind.replace("_", " ")),
            each.cause.dataset.name if each.cause.dataset else "",
            *(
                f"{each.affected_count:,}",
                ", ".join(each.owners),
                " ".join(each.cause.message.split()),
            ),
        )
        for each in sent
    ]
    header = "time", "rule", "event", "kind", "dataset", "affects", "owners", "finding"
    summary = f"{counted(len(sent), 'message')} would have been sent since {since[:19]}."
    show(style, msgspec.to_builtins(sent), Report(summary, "", header, rows))


@alerts.command("note")
@click.argument("cause")
@click.argument("note", default="")
@click.option("--mute-until", metavar="TIME", help="Send no alert of it before then.")
@client_options
def note_cause(cause: str, note: str, mute_until: str | None, client: Client) -> None:
    """Acknowledge CAUSE, an id from `status`. With no NOTE and no time, take that back."""
    if (note or mute_until) and all(each.id != cause for each in client.status().causes):
        raise click.ClickException(printable(f"`status` has no cause with the id {cause!r}."))
    client.note_cause(cause, note, muted_until=mute_until)
    click.echo("Noted." if note or mute_until else "Taken back.")
