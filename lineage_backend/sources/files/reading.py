"""Tells what kind of file each is, and reads it as events."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from lineage_backend.core.decoding import as_text, decoding_fault
from lineage_backend.core.errors import BadInput, LineageError
from lineage_backend.core.times import now
from ..dashboards import lookml
from ..dashboards.any_tool import is_of_dashboards, site_in
from ..dashboards.sites import AskForState, Site
from ..dashboards.superset_export import TOOL, Export
from ..dbt.checking import DbtCheck
from ..dbt.loading import DbtLoading
from ..dbt.manifest import MANIFEST, Manifest, is_manifest
from ..dbt.production import AskForProject
from ..logs import postgres
from ..logs.csv_rows import NoLog, rows_of_csv
from ..logs.query_log import QueryLog
from ..logs.rows import is_logged_query
from ..source import SourceEvent, numbered
from ..sql_events import Json, SqlOrigin
from .event_files import STANDARD_INPUT, opened, read_events
from .file_times import FileTimes
from .migrations import undoes_a_migration
from .sql_files import ListLoaded, SqlFiles

_OF_TABLES = (".csv", ".tsv")
SUFFIXES = (".json", ".ndjson", ".jsonl", ".sql", *_OF_TABLES)
_SUPERSET, _LOOKML = ".zip", "*.lkml"
Advance = Callable[[int], None]


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's files to load and its other files. Hidden ones are neither.

    A dbt project, or its `target/`, is its manifest alone. A LookML project is read as one.
    """
    for manifest in (folder / MANIFEST, folder / "target" / MANIFEST):
        if is_manifest(manifest):
            return [manifest], []
    if next(folder.rglob(_LOOKML), None):
        return [folder], []
    if (folder / "dbt_project.yml").exists():
        raise BadInput(f"{folder} is a dbt project with no target/; run `dbt docs generate` first.")
    visible = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    )
    others = [
        file
        for file in visible
        if suffix_of(file) not in SUFFIXES or _is_data(file) or undoes_a_migration(file)
    ]
    return sorted(set(visible) - set(others)), others


def _is_data(file: Path) -> bool:
    """Tell a CSV file that is no query log, such as a seed. One that is damaged may be a log."""
    if suffix_of(file) not in _OF_TABLES:
        return False
    try:
        with opened(file, lambda _: None) as data, as_text(data, errors="replace") as text:
            next(rows_of_csv(text), None)
    except Exception as error:
        return isinstance(error, NoLog)
    return False


def suffix_of(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


class Sources:
    """`origin_of` is given a dbt adapter or None, and is asked only if there is SQL to place."""

    def __init__(
        self,
        files: list[Path],
        origin_of: Callable[[str | None], SqlOrigin],
        list_loaded: ListLoaded,
        ask_for_project: AskForProject,
        warn: Callable[[str], None],
        *,
        state_of: AskForState,
        site: str | None = None,
        namespace: str | None = None,
        keeps_names: bool = True,
    ) -> None:
        self._origin_of, self._warn, self._keeps_names = origin_of, warn, keeps_names
        # The namespaces of the jobs that were made of query logs and dbt projects.
        self.job_namespaces: set[str] = set()
        self._ask_for_project, self._state_of, self._site = ask_for_project, state_of, site
        self._file_times, self._namespace = FileTimes(), namespace
        self.sql_files = SqlFiles(files, list_loaded, self._file_times)

    def read(self, file: Path, advance: Advance) -> Iterator[SourceEvent]:
        if is_manifest(file):
            return self._of_dbt(file, advance)
        if file.is_dir() or suffix_of(file) == _SUPERSET:
            return self._of_dashboards(file)
        return self._of_other(file, advance)

    def _of_dashboards(self, path: Path) -> Iterator[SourceEvent]:
        if path.is_dir():
            site = lookml.site_of(path, self._site or path.resolve().name, self._origin_of(None))
            time = now()
        else:
            with path.open("rb") as file:
                export = Export(file, self._namespace)
            site = Site(TOOL, self._site or "default", [*export.dashboards.values()], export.faults)
            time = self._time_of(path)
        yield from self._of_site(site, time)

    def _of_site(self, site: Site, time: int) -> Iterator[SourceEvent]:
        self.job_namespaces.add(site.namespace)
        return site.events(self._state_of, time)

    def _time_of(self, file: Path) -> int:
        return now() if file == STANDARD_INPUT else self._file_times.of(file)

    def _place(self) -> Json:
        own = self._origin_of(None)
        return {
            field: getattr(own, field) for field in ("namespace", "database", "schema", "dialect")
        }

    def _of_other(self, file: Path, advance: Advance) -> Iterator[SourceEvent]:
        log = QueryLog(partial(self._time_of, file), self._origin, keeps_names=self._keeps_names)
        is_text = suffix_of(file) in (".sql", *_OF_TABLES)
        try:
            yield from (self._of_text if is_text else self._of_json)(file, advance, log)
        except BadInput:
            # What came before the damage is kept.
            yield from log.events()
            raise
        yield from log.events()
        for outcome, count in sorted(log.left_out.items()):
            self._warn(f"{file}: leaving out {count:,} of its queries, which {outcome}")
        if log.cut_short:
            self._warn(
                f"{file}: warning: the engine has cut {log.cut_short:,} of its queries short"
            )

    def _origin(self, adapter: str | None = None) -> SqlOrigin:
        origin = self._origin_of(adapter)
        self.job_namespaces.add(origin.job_namespace or ("dbt" if adapter else "sql"))
        return origin

    def to_check(self, file: Path, given: SqlOrigin) -> Iterator[SourceEvent]:
        """`given` has the options as they are, with an empty namespace if there is none."""
        if not is_manifest(file):
            return self.read(file, lambda _: None)
        manifest = Manifest(file)
        origin = partial(self._origin, manifest.metadata.adapter_type or "dbt")
        return numbered(DbtCheck(manifest, given, origin, self._ask_for_project).events())

    def _of_dbt(self, file: Path, advance: Advance) -> Iterator[SourceEvent]:
        manifest = Manifest(file)
        origin = self._origin(manifest.metadata.adapter_type or "dbt")
        loading = DbtLoading(manifest, origin, self._ask_for_project)
        if names := loading.uncompiled:
            self._warn(
                f"{file}: warning: no compiled SQL for {len(names):,} of its models, such as "
                f"{names[0]}, and so no column lineage; run `dbt docs generate` or `dbt compile`"
            )
        yield from numbered(loading.events())
        advance(file.stat().st_size)

    def _of_text(self, file: Path, advance: Advance, log: QueryLog) -> Iterator[SourceEvent]:
        is_sql = suffix_of(file) == ".sql"
        try:
            with opened(file, advance) as data, as_text(data) as text:
                if is_sql:
                    yield from self.sql_files.events(file, text.read(), self._origin_of(None))
                    return
                for number, (line, row) in enumerate(rows_of_csv(text), start=1):
                    yield from log.add(SourceEvent(number, line, ""), row)
        except UnicodeDecodeError as error:
            raise BadInput(decoding_fault(error)) from None
        except LineageError:
            raise
        except Exception as error:
            raise BadInput(f"cannot be read to its end: {error}") from None

    def _of_json(self, file: Path, advance: Advance, log: QueryLog) -> Iterator[SourceEvent]:
        for found in read_events(file, advance):
            row = None if found.fault or '"eventTime"' in found.text else json.loads(found.text)
            if isinstance(row, dict) and (postgres.is_message(row) or is_logged_query(row)):
                yield from log.add(found._replace(text=""), row)
            elif is_of_dashboards(row):
                yield from self._of_site(
                    site_in(found, row or {}, self._place), self._time_of(file)
                )
            else:
                yield found
