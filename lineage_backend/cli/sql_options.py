"""The options that say where SQL runs, for `load` and `check`."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend.core.times import parse_time
from lineage_backend.naming.tables import engine_of
from lineage_backend.sources.files.reading import SUFFIXES, Sources, files_in
from lineage_backend.sources.files.sql_files import LoadedJob
from lineage_backend.sources.sql_events import SqlOrigin
from lineage_backend.sql.dialects import DIALECTS, known_dialect, scheme_of_dialect
from lineage_backend_client import Client
from .settings import setting, several
from .terminal import counted, printable
from .values import Parsed

_ANY_ENGINE = "sql"
_MOST_NAMESPACES = 10_000


def _dialect(text: str) -> str:
    if not (dialect := known_dialect(text)):
        raise BadInput(f"{text!r} is not one of {', '.join(DIALECTS)}.")
    return dialect


def sql_options(command: Callable[..., None]) -> Callable[..., None]:
    return several(
        click.argument(
            "files",
            metavar="FILE...",
            nargs=-1,
            required=True,
            type=click.Path(exists=True, allow_dash=True, path_type=Path),
        ),
        click.option("--namespace", help="Of the tables in SQL, such as postgres://db:5432."),
        click.option(
            "--dialect", type=Parsed("name", _dialect), help="By default, the namespace's."
        ),
        click.option("--database", help="For the names in SQL that leave it out."),
        click.option("--schema", help="Likewise."),
        click.option("--job-namespace", help="Of the jobs made of SQL; by default `sql` or `dbt`."),
    )(command)


user_names_option = setting(
    "--no-user-names", is_flag=True, help="Count the reads in a query log, and send no user's name."
)


def files_among(paths: tuple[Path, ...], console: Console) -> list[Path]:
    return [file for path in paths for file in _files(path, console)]


def sources_for(
    files: list[Path],
    client: Client,
    console: Console,
    namespace: str | None,
    no_user_names: bool = False,
    site: str | None = None,
    **given: Any,
) -> Sources:
    def say(text: str) -> None:
        console.out(printable(text), highlight=False)

    @cache
    def origin_of(adapter: str | None) -> SqlOrigin:
        if namespace and namespace.strip():
            return SqlOrigin(namespace, **given)
        found = _likely_namespace(client, given["dialect"] or known_dialect(adapter))
        say(f"Taking the tables to be in {found}; --namespace names another.")
        return SqlOrigin(found, **given)

    return Sources(
        files,
        origin_of,
        partial(_loaded_jobs, client),
        client.dbt_project,
        say,
        state_of=client.source_state,
        site=site,
        namespace=namespace,
        keeps_names=not no_user_names,
    )


def _loaded_jobs(client: Client, namespace: str, source: str) -> dict[str, LoadedJob]:
    return {
        each.name: LoadedJob(
            each.path,
            parse_time(each.updated_at),
            each.deleted,
            parse_time(each.retired_at) if each.retired_at else None,
        )
        for each in client.loaded_jobs(namespace, source)
    }


def _likely_namespace(client: Client, dialect: str | None) -> str:
    """Take the server's only database of that dialect, so that the tables are those it has."""
    reply = client.call("GET", "/api/v1/namespaces", params={"limit": _MOST_NAMESPACES})
    names = [each["name"] for each in client.json(reply, "namespaces")["namespaces"]]
    engines = {name: engine_of(name) for name in names if ":" in name or name == "bigquery"}
    alike = [
        name
        for name, engine in engines.items()
        if (
            known_dialect(engine) == dialect
            if dialect
            else known_dialect(engine) or engine == _ANY_ENGINE
        )
    ]
    if alike[1:]:
        raise LineageError(
            f"Say with --namespace which database the SQL runs in: {', '.join(alike)}"
        )
    if alike or dialect == "bigquery":
        return str(alike[0]) if alike else "bigquery"
    return f"{scheme_of_dialect(dialect) if dialect else _ANY_ENGINE}://default"


def _files(path: Path, console: Console) -> list[Path]:
    if not path.is_dir():
        return [path]
    files, others = files_in(path)
    kinds = f"{', '.join(SUFFIXES)}, or one of those with .gz; a table needs a column of queries"
    kinds += ", and a migration that undoes another is left out"
    if not files:
        raise click.ClickException(printable(f"{path} holds no event files ({kinds})."))
    if others:
        skipped = f"{counted(len(others), 'file')} such as {others[0].name}"
        console.out(printable(f"{path}: skipping {skipped}; only {kinds}"), highlight=False)
    return files
