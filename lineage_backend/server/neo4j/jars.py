"""Fetches the jars in neo4j.lock into the user's cache, once."""

import fcntl
import hashlib
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

import requests
import tenacity

from lineage_backend.core.errors import LineageError

NEO4J_VERSION = "5.26.30"
_LOCK = Path(__file__).with_name("neo4j.lock")
_PARALLEL_DOWNLOADS = 8
_TIMEOUT_S = 30


class Jar(NamedTuple):
    sha256: str
    size: int
    path: str

    def file_in(self, folder: Path) -> Path:
        return folder / self.path.rpartition("/")[2]

    def is_intact(self, file: Path) -> bool:
        if not file.is_file():
            return False
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self.sha256


def locked_jars(lock: Path = _LOCK) -> list[Jar]:
    lines = lock.read_text(encoding="ascii").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return [Jar(sha256, int(size), path) for sha256, size, path in rows]


def missing_jars(jars: Sequence[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not jar.is_intact(jar.file_in(folder))]


def fetch_jars(
    jars: Sequence[Jar], folder: Path, repository: str | None, advance: Callable[[int], None]
) -> None:
    """A jar gets its name only once its checksum is right, so an interrupted fetch resumes."""
    download = _Download(repository or _maven_central(), folder, advance)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock, ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            for done in as_completed([pool.submit(download.fetch, jar) for jar in jars]):
                done.result()
        finally:
            download.stopped.set()


def _maven_central() -> str:
    from jgo.constants import MAVEN_CENTRAL_URL  # Slow to import, and seldom needed.

    return str(MAVEN_CENTRAL_URL)


class _Download:
    def __init__(self, repository: str, folder: Path, advance: Callable[[int], None]) -> None:
        self._repository, self._folder, self._advance = repository.rstrip("/"), folder, advance
        self._session = requests.Session()
        self.stopped = threading.Event()

    def fetch(self, jar: Jar) -> None:
        file = jar.file_in(self._folder)
        if jar.is_intact(file):
            # Another process fetched it while this one waited for the lock.
            self._advance(jar.size)
            return
        faults = requests.RequestException, LineageError
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(faults),
            wait=tenacity.wait_exponential(0.5, exp_base=4),
            stop=tenacity.stop_after_attempt(3),
            sleep=tenacity.sleep_using_event(self.stopped),
            reraise=True,
        )
        try:
            retrying(self._fetch_once, jar, file)
        except faults as error:
            raise LineageError(
                f"Could not fetch Neo4j's {file.name}: {error}\nRun again to resume. "
                "--maven-repository names a mirror; --neo4j-uri uses your own Neo4j."
            ) from None

    def _fetch_once(self, jar: Jar, file: Path) -> None:
        if self.stopped.is_set():
            return
        part, received = file.with_suffix(".part"), 0
        url = f"{self._repository}/{jar.path}"
        try:
            with self._session.get(url, stream=True, timeout=_TIMEOUT_S) as reply:
                if not reply.ok:
                    raise LineageError(f"the repository answered {reply.status_code}")
                with part.open("wb") as content:
                    for chunk in reply.iter_content(1 << 16):
                        if self.stopped.is_set() or received > jar.size:
                            break
                        received += content.write(chunk)
                        self._advance(len(chunk))
            if not jar.is_intact(part):
                raise LineageError("its SHA-256 is not the pinned one")
            part.replace(file)
        except BaseException:
            part.unlink(missing_ok=True)
            self._advance(-received)
            raise
