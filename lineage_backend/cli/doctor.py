"""`doctor`."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

import click
import msgspec

from lineage_backend.core.errors import LineageError
from lineage_backend.naming.key_rules import parse_rules
from lineage_backend.naming.settings import NameSettings, parse_settings
from lineage_backend_client import Client
from .connection import client_options
from .settings import KEY_RULES, NAMES, flagless_setting, setting
from .sql_reports import coverage_lines
from .terminal import counted, printable

_Finding = tuple[bool, str]
_SLOW_BACKLOG_S = 5
_ANY_SEARCH = {"searchTerm": "", "pageIndex": 0, "resultsPerPage": 1, "resources": ["table"]}


@click.command()
@setting("--frontend-url", metavar="URL", help="Also check that this frontend reaches the server.")
@setting("--only-rules", is_flag=True, help="Print the missing rules alone, as TOML.")
@client_options
def doctor(client: Client, frontend_url: str | None, only_rules: bool) -> None:
    """Check the set-up, and print the settings that would join tables which look alike.

    The exit status is 1 if something needs mending.
    """
    report = client.json(client.call("GET", "/api/v1/doctor"), "store")
    rules = "\n".join(line for each in report["store"]["missing_rules"] for line in _as_toml(each))
    if only_rules:
        click.echo(rules)
        return
    findings = [(True, f"The server at {client.url} answers, and so does its Neo4j.")]
    findings += _of_write_path(report["write_path"])
    findings += [(disk["status"] == "ok", disk["message"])] if (disk := report["disk"]) else []
    findings += [*_of_store(report["store"]), *_of_own_service(report["own_service"])]
    findings += _of_frontend(frontend_url) if frontend_url else []
    for is_fine, text in findings:
        click.echo(f"{'ok     ' if is_fine else 'PROBLEM'}  {printable(text)}")
    for line in coverage_lines(report["coverage"]) if "coverage" in report else ():
        click.echo(printable(line))
    if hints := [line for each in report["store"]["name_hints"] for line in _hint_as_toml(each)]:
        click.echo("\nOnly you can tell whether these belong in the --config file.")
        click.echo("`lineage-backend names dry-run` shows what they would change.")
        click.echo("\n".join(hints))
    if rules:
        click.echo(f"\nPut this at the end of the --config file, and restart `serve`:\n{rules}")
    if not all(is_fine for is_fine, _ in findings):
        raise SystemExit(1)


def _of_write_path(report: dict[str, Any]) -> Iterator[_Finding]:
    waiting, seconds, aside = report["backlog"].values()
    if waiting:
        backlog = f"Backlog: {counted(waiting, 'event')}, the oldest for {seconds:.0f} s."
        yield seconds < _SLOW_BACKLOG_S, backlog
    else:
        yield True, "Backlog: empty."
    if aside:
        reasons = "; ".join(dict.fromkeys(each["reason"] for each in report["set_aside"]))
        missing = f"Set aside, and so missing from every answer: {counted(aside, 'event')}"
        yield False, f"{missing} ({reasons}). To try again: lineage-backend set-aside --retry"
    if future := report["future"]:
        job = f", from the job {future['job']}" if future["job"] else ""
        dated = f"Dated in the future: {counted(future['events'], 'event')}"
        command = f"lineage-backend purge --after {future['after'][:19]}Z --dry-run"
        yield False, f"{dated}, up to {future['latest']}{job}. To see them: {command}"
    yield from ((False, each) for each in report["failing_webhooks"])
    if report["purging"]:
        yield False, "A purge is unfinished. If nothing is running it: lineage-backend replay"
    if report["restoring"]:
        yield False, "A restore is unfinished. If nothing is running it: restore again with --merge"


def _of_store(store: dict[str, Any]) -> Iterator[_Finding]:
    stated, loaded = store["tables_in_events"], store["tables_in_databuilder"]
    if store["events"]:
        yield True, f"Events: {store['events']:,}, naming {counted(stated, 'table')}."
    else:
        yield True, "No event has arrived yet. Point your jobs here with OPENLINEAGE_URL."
    if loaded:
        both = store["tables_in_both"]
        yield True, f"Databuilder: {counted(loaded, 'table')}; events name {both:,} of them."
    else:
        yield True, "Databuilder has loaded no table."
    if store["replaying"]:
        yield False, "A replay is unfinished. If nothing is running it: lineage-backend replay"
    own = flagless_setting(KEY_RULES)
    if own and msgspec.to_builtins(parse_rules(own).rules) != tuple(store["key_rules"]):
        yield (
            False,
            "The server has other key rules than these settings; restart `serve` with them.",
        )
    own = flagless_setting(NAMES)
    if own and parse_settings(own) != msgspec.convert(store["names"], NameSettings):
        yield False, "The server has other [names] than these settings; restart `serve` with them."
    for rule in store["idle_rules"] if store["events"] else ():
        yield False, f"This key rule matches no dataset: {json.dumps(rule, ensure_ascii=False)}"
    if apart := sum(each["tables"] for each in store["missing_rules"] if not each["doubt"]):
        yield False, f"Alike on both sides, but not joined: {counted(apart, 'table')}."
    else:
        yield True, f"Key rules: {len(store['key_rules'])}; none is clearly missing."


def _of_own_service(own: dict[str, Any] | None) -> Iterator[_Finding]:
    if own:
        yield not own["problem"], own["problem"] or f"Your metadata service {own['url']} answers."


def _of_frontend(url: str) -> Iterator[_Finding]:
    frontend = Client(url)
    calls = {
        "METADATASERVICE_BASE": ("GET", "/api/metadata/v0/tags", None),
        "SEARCHSERVICE_BASE": ("POST", "/api/search/v1/search", _ANY_SEARCH),
    }
    for variable, (method, path, body) in calls.items():
        try:
            works = frontend.json(frontend.call(method, path, json=body), "msg")["msg"] == "Success"
        except LineageError:
            works = False
        outcome = "works" if works else "fails, or no frontend answers there"
        yield works, f"The frontend at {frontend.url}: its {variable} {outcome}."


def _as_toml(missing: dict[str, Any]) -> Iterator[str]:
    yield ""
    yield f"# Joins {counted(missing['tables'], 'table')}, such as:"
    for example in missing["examples"]:
        yield printable(f"#   {example['namespace']} {example['name']}  =  {example['key']}")
    lines = ["[[key_rules]]", *(f"{f} = {_toml_text(v)}" for f, v in missing["rule"].items())]
    if missing["doubt"]:
        yield f"# Left out, since {missing['doubt']}."
    yield textwrap.indent("\n".join(lines), "# " if missing["doubt"] else "")


def _hint_as_toml(hint: dict[str, Any]) -> Iterator[str]:
    yield ""
    yield printable(f"# {hint['message']}")
    yield f"[[{NAMES}.{hint['section']}]]"
    yield from (f"{field} = {_toml_text(value)}" for field, value in hint["setting"].items())


def _toml_text(text: str | list[str]) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)
