"""`names explain` and `names dry-run`, and the options that give the naming rules."""

from collections.abc import Callable
from typing import Any

import click
import msgspec
from rich.console import Console

from lineage_backend.core.errors import LineageError
from lineage_backend.naming.explaining import meaning_of
from lineage_backend.naming.key_rules import KeyRules, parse_rules
from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.rules import Rules
from lineage_backend.naming.settings import NameSettings, parse_settings
from lineage_backend_client import Client
from .connection import client_options
from .settings import config_option, setting, several
from .terminal import counted, printable, progress_bar
from .values import Parsed

_ROUTE = "/api/v1/names"


def _checked(text: str) -> NameSettings:
    return Rules(names=parse_settings(text)).names


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    return several(
        setting(
            "--key-rules",
            type=Parsed("json", parse_rules),
            help="Give datasets databuilder's keys; `doctor` prints them for the --config file.",
        ),
        setting(
            "--names",
            type=Parsed("json", _checked),
            help="Aliases, rewrites and other naming rules; [names] in the --config file.",
        ),
    )(command)


def rules_of(
    key_rules: KeyRules | None, names: NameSettings | None, reads_sql: bool = True
) -> Rules:
    return Rules(key_rules.rules if key_rules else (), names, reads_sql=reads_sql)


@click.group("names")
@config_option
def naming() -> None:
    """See what the naming rules do, and try others."""


@naming.command()
@click.argument("namespace")
@click.argument("name")
@click.option("--local", is_flag=True, help="Use the rules of these settings, and ask no server.")
@rule_options
@client_options
def explain(namespace: str, name: str, local: bool, client: Client, **given: Any) -> None:
    """Show what a dataset's name becomes, and by which of the server's rules."""
    if local:
        meaning = msgspec.to_builtins(meaning_of(DatasetName(namespace, name), rules_of(**given)))
    else:
        asked = {"namespace": namespace, "name": name}
        meaning = client.json(client.call("GET", f"{_ROUTE}/explain", params=asked), "steps")
    rows = [(step["rule"], _shown(step)) for step in meaning["steps"]]
    rows = rows or [("no rule", "changes this name")]
    if meaning["ignored_by"]:
        rows.append((meaning["ignored_by"], "leaves it out of the graph"))
    else:
        if meaning["passed_through_by"]:
            rows.append((meaning["passed_through_by"], "hides it, and lineage leads through it"))
        unknown = ", which no event has named" if meaning["in_graph"] is False else ""
        rows += [("dataset", _shown(meaning) + unknown), ("key", meaning["key"])]
    width = max(len(label) for label, _ in rows)
    for label, text in rows:
        click.echo(printable(f"{label:{width}}  {text}"))


@naming.command("dry-run")
@rule_options
@client_options
def dry_run(client: Client, **given: Any) -> None:
    """Show what the rules of these settings would merge or split, beside the server's.

    It reads every stored event, and changes nothing.
    """
    rules, state = rules_of(**given), dict[str, Any]()
    proposed = msgspec.json.encode({"names": rules.names, "key_rules": rules.keys.rules})
    with progress_bar(Console(stderr=True)) as bar:
        task = bar.add_task("Reading", total=None)
        for state in client.stream_lines("POST", f"{_ROUTE}/dry-run", data=proposed):
            bar.update(task, description=f"Read {counted(state['read'], 'event')}")
    if not state.get("done"):
        raise LineageError("It stopped early. Run it again.")
    for change in state["changes"]:
        click.echo(f"{change['change'].capitalize()}, {counted(change['count'], change['kind'])}:")
        for sign, names in (("-", change["before"]), ("+", change["after"])):
            for each in names:
                click.echo(printable(f"  {sign} {_shown(each)}"))
    click.echo(f"{counted(state['total'], 'change')}, from {counted(state['read'], 'event')}.")


def _shown(named: dict[str, str]) -> str:
    return f"{named['name']}  ({named['namespace']})"
