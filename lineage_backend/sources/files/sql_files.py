"""Makes ordinary events of `.sql` files. The server parses their SQL."""

import re
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from lineage_backend.core.decoding import as_text
from lineage_backend.core.times import now
from lineage_backend.naming.tables import engine_of
from lineage_backend.openlineage.facets import SQL_DEFAULTS, SQL_FILE
from lineage_backend.sql.dialects import dialect_of
from lineage_backend.sql.scripts.jobs import FileJob, jobs_in
from lineage_backend.sql.scripts.scanning import scan
from ..source import SourceEvent
from ..sql_events import Json, SqlOrigin, event_text, facet, job_deletion_text, sql_facets
from .event_files import opened
from .file_times import FileTimes, repository_name, repository_of
from .migrations import MigrationTimes, is_migration, without_undoing

_TAKES_AWAY = re.compile(r"\b(drop|\w*rename|exchange|swap|change|set\s+schema)\b", re.IGNORECASE)
_MAY_INCLUDE = re.compile(r"\\i|:r\s|@|source\s|start\s|\\\.|!load|\.read", re.IGNORECASE)


class LoadedJob(NamedTuple):
    """As the server has it. `retired_at` is when its file was last found to be gone."""

    path: str
    latest_time: int
    is_deleted: bool
    retired_at: int | None


# Given a namespace of jobs and a source, returns the jobs by their names.
ListLoaded = Callable[[str, str], dict[str, LoadedJob]]
_Line = tuple[Path, int]


class _Source(NamedTuple):
    root: Path
    job_namespace: str
    id: str


class SqlFiles:
    """`files` are all that are loaded together."""

    def __init__(self, files: Sequence[Path], list_loaded: ListLoaded, times: FileTimes) -> None:
        self._is_alone, self._list_loaded, self._times = (
            not files[1:],
            list_loaded,
            MigrationTimes(times),
        )
        self._loaded: dict[_Source, dict[str, LoadedJob]] = {}
        self._sources: dict[Path, _Source] = {}
        self._read: set[Path] = set()
        self._jobs: dict[str, tuple[int, FileJob, list[_Line]]] = {}

    @property
    def sources(self) -> list[tuple[str, str]]:
        """Return each as its namespace of jobs and its id."""
        return [(each.job_namespace, each.id) for each in self._loaded]

    def events(self, file: Path, text: str, origin: SqlOrigin) -> Iterator[SourceEvent]:
        source, dialect = (
            self._source_of(file, origin),
            dialect_of(origin.dialect, None, [origin.namespace]),
        )
        lines = list(
            _with_includes(file, without_undoing(text), dialect, source.root, {file.resolve()})
        )
        whole, places = "\n".join(line for line, _ in lines), [place for _, place in lines]
        time = max(map(self._times.of, {file, *(each for each, _ in places)}))
        path, place = _path_of(file, source.root), (origin.database or "", origin.schema or "")
        jobs = jobs_in(whole, dialect, engine_of(origin.namespace), *place) if whole.strip() else []
        for number, job in enumerate(jobs, start=1):
            name = job.name or (path if number == 1 else f"{path} (part {number})")
            facets = sql_facets(job.text, origin) | _file_facet(source, path)
            if not (self._is_alone or is_migration(file)) and _TAKES_AWAY.search(job.text):
                facets[SQL_DEFAULTS.name]["mayNotHaveRun"] = True
            # A file that has come back keeps its old date, which its retirement would cover.
            known = self._loaded[source].get(name)
            own = (
                max(time, known.retired_at + 1 + len(self._read))
                if known and known.retired_at
                else time
            )
            if own >= self._jobs.get(name, (own,))[0]:
                self._jobs[name] = own, job, places
            described = {"namespace": source.job_namespace, "name": name, "facets": facets}
            yield SourceEvent(
                number, job.passages[-1].line, event_text("JobEvent", own, job=described)
            )
        self._read.add(file.resolve())

    def retirements(self, given: Sequence[Path]) -> Iterator[str]:
        """Yield a deletion for each job that has left a file, or whose file has left a folder."""
        folders = [each.resolve() for each in given if each.is_dir()]
        for source, loaded in self._loaded.items():
            for name, job in sorted(loaded.items()):
                file = source.root / job.path
                is_gone = not file.exists() and any(map(file.is_relative_to, folders))
                if (is_gone or file in self._read) and not (job.is_deleted or name in self._jobs):
                    time, facets = max(now(), job.latest_time + 1), _file_facet(source, job.path)
                    yield job_deletion_text(source.job_namespace, name, time, **facets)

    def place_of(self, job: str, line: int) -> str | None:
        """Say where a line of a job's SQL is, if the job was made here."""
        if job not in self._jobs:
            return None
        _, own, places = self._jobs[job]
        file, number = places[min(own.line_in_file(max(line, 1)), len(places)) - 1]
        return f"{file}:{number}"

    def _source_of(self, file: Path, origin: SqlOrigin) -> _Source:
        """A repository goes by its name, so that it is one source in every clone."""
        repository = repository_of(file)
        if (root := repository or Path.cwd().resolve()) not in self._sources:
            said = repository_name(root) if repository else root, origin.namespace, *origin[2:4]
            digest = blake2b(repr(tuple(map(str, said))).encode(), digest_size=8).hexdigest()
            self._sources[root] = source = _Source(root, origin.job_namespace or "sql", digest)
            self._loaded[source] = self._list_loaded(source.job_namespace, source.id)
        return self._sources[root]


def _path_of(file: Path, root: Path) -> str:
    path = file.resolve()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _file_facet(source: _Source, path: str) -> Json:
    return {SQL_FILE.name: facet(source=source.id, path=path)}


def _with_includes(
    file: Path, text: str, dialect: str, root: Path, seen: set[Path]
) -> Iterator[tuple[str, _Line]]:
    """Yield the lines, with those of each `.sql` file near it in the place of its first `\\i`."""
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    tokens = scan(text, dialect) if _MAY_INCLUDE.search(text) else []
    includes = {each.line: each.text for each in tokens if each.kind == "include"}
    for number, line in enumerate(text.split("\n"), start=1):
        other = _included(includes[number], file, root) if number in includes else None
        if other is None:
            yield line, (file, number)
            continue
        if other.resolve() not in seen:
            seen.add(other.resolve())
            with opened(other, lambda _: None) as data, as_text(data) as included:
                yield from _with_includes(other, included.read(), dialect, root, seen)
        yield ";", (file, number)


def _included(name: str, file: Path, root: Path) -> Path | None:
    """A script is not trusted to name any other file, since its text is sent to the server."""
    own = name.replace("\\", "/") + ".sql" * (not Path(name).suffix)
    for found in (folder / own for folder in (file.parent, Path(), root)):
        is_near = any(map(found.resolve().is_relative_to, (root, file.resolve().parent)))
        if is_near and found.resolve().suffix.lower() == ".sql" and found.is_file():
            return found
    return None
