"""`serve` and `neo4j` as users run them: with their default settings, each on a new data folder."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import neo4j
import psutil

from benchmarks import client, warehouse
from benchmarks.floor import Floor
from lineage_backend.server.neo4j.folder import DataFolder

# These say where Neo4j and Java come from; no other setting may leak in.
_KEPT = ("LINEAGE_CACHE_DIR", "LINEAGE_MAVEN_REPOSITORY", "LINEAGE_JAVA")
_ENVIRONMENT = {k: v for k, v in os.environ.items() if k in _KEPT or not k.startswith("LINEAGE_")}
_PROGRAM = sys.executable, "-m", "lineage_backend"
_EMPTY = """
MATCH (node) WHERE NOT node:LineageStore|LineageLease
CALL (node) { MATCH (store:LineageStore) SET store.writes = store.writes + 1 DETACH DELETE node }
IN TRANSACTIONS OF 2000 ROWS
"""


class Program:
    """`checkout` is a folder with other code of this project, which then runs instead."""

    def __init__(
        self, command: str, folder: Path, *options: str, checkout: str | None = None
    ) -> None:
        own = {"PYTHONPATH": f"{checkout}:{checkout}/integrations/client", "PYTHONSAFEPATH": "1"}
        self.environment = _ENVIRONMENT | (own if checkout else {})
        self.folder, self._log = DataFolder(folder), folder.with_suffix(".log")
        arguments = [command, "--data-dir", str(folder), "--bolt-port", "0", *options]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*_PROGRAM, *arguments], stdout=log, stderr=log, env=self.environment
            )

    def port(self, scheme: str) -> int:
        """Wait until the program says where it listens."""
        while not (ready := re.search(rf"ready at {scheme}://[\d.]+:(\d+)", self._log.read_text())):
            if self.process.poll() is not None:
                raise RuntimeError(self._log.read_text())
            time.sleep(0.02)
        return int(ready[1])

    def driver(self, port: int | None = None) -> neo4j.Driver:
        uri = f"bolt://127.0.0.1:{port or self.port('bolt')}"
        auth = "neo4j", self.folder.password_file.read_text()
        return neo4j.GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF")

    def java(self) -> psutil.Process:
        return psutil.Process(int(self.folder.pid_file.read_text()))

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


class Server:
    def __init__(self, program: Program) -> None:
        self._program, self.port = program, program.port("http")
        self.java, self._hosts = program.java(), count()

    def new_namespace(self) -> str:
        """Nothing that a worker remembers of one round is of use in the next."""
        return f"postgres://warehouse{next(self._hosts)}:5432"

    def workers(self) -> list[psutil.Process]:
        children = psutil.Process(self._program.process.pid).children()
        return [worker for child in children if child != self.java for worker in child.children()]

    def empty(self) -> None:
        self.await_search()
        with self._program.driver() as driver, driver.session(database="neo4j") as session:
            session.run(_EMPTY).consume()

    def load_rate(self, lines: list[bytes]) -> float:
        """Return the events a second of the `load` command, its own start included."""
        command = [*_PROGRAM, "load", "-", "--url", f"http://127.0.0.1:{self.port}"]
        text, start = b"\n".join(lines), time.perf_counter()
        subprocess.run(command, input=text, env=_ENVIRONMENT, check=True, capture_output=True)
        client.ask(self.port, [client.ANY_READ])
        return len(lines) / (time.perf_counter() - start)

    def command(self, *arguments: str) -> float:
        """Return the most megabytes that it held."""
        command = [*_PROGRAM, *arguments, "--url", f"http://127.0.0.1:{self.port}"]
        with tempfile.TemporaryFile() as said:
            own = subprocess.Popen(command, env=self._program.environment, stdout=said, stderr=said)
            most = 0
            while own.poll() is None:
                with suppress(psutil.Error):
                    most = max(most, psutil.Process(own.pid).memory_info().rss)
                time.sleep(0.02)
            if own.returncode:
                said.seek(0)
                raise RuntimeError(said.read().decode())
        return most / 2**20

    def await_search(self) -> float:
        """Return the seconds until search has caught up, after which the server is idle."""
        return client.ask(self.port, ["/popular_tables/"])[0].ms / 1000

    def warm_up(self, tables: int) -> None:
        lines = warehouse.lines(tables, 3, self.new_namespace())
        client.ingest_rate(self.port, lines[: len(lines) // 4], batch=1)
        client.ingest_rate(self.port, lines[len(lines) // 4 :])
        self.empty()


@contextmanager
def running(
    command: str, folder: Path, *options: str, checkout: str | None = None
) -> Iterator[Program]:
    program = Program(command, folder, *options, checkout=checkout)
    try:
        yield program
    finally:
        program.close()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lineage-benchmark-") as parent:
        yield Path(parent) / "data"


@contextmanager
def warm_server(tables: int, *options: str) -> Iterator[Server]:
    with scratch_folder() as folder, running("serve", folder, "--port", "0", *options) as program:
        server = Server(program)
        server.warm_up(tables)
        yield server


@contextmanager
def warm_floor(lines: list[bytes]) -> Iterator[Floor]:
    """On a Neo4j of its own, with the settings of the server's."""
    with (
        scratch_folder() as folder,
        running("neo4j", folder) as program,
        program.driver() as driver,
        driver.session(database="neo4j") as session,
    ):
        floor = Floor(session)
        floor.write(lines, client.BATCH)
        floor.write(lines[: len(lines) // 4], client.CLIENTS)
        floor.write(lines[: len(lines) // 10], 1)
        yield floor
