"""A PostgreSQL or a MariaDB of its own, in a temporary folder and on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from signal import SIGINT, SIGTERM
from typing import Any, NamedTuple

import psycopg
import pymysql
from pymysql.constants import CLIENT
from tenacity import Retrying, stop_after_delay, wait_fixed

ERRORS = (psycopg.Error, pymysql.Error)
# Debian keeps the servers off the path.
_FOLDERS = (*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), Path("/usr/sbin"))


def program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([*map(str, _FOLDERS), *os.get_exec_path()]))


class Database(NamedTuple):
    """`engine` is `postgres` or `mysql`."""

    engine: str
    port: int

    def connect(self, name: str | None = None, user: str = "root") -> Any:
        where = {"host": "127.0.0.1", "port": self.port, "autocommit": True}
        if self.engine == "postgres":
            return psycopg.connect(
                f"user=postgres dbname={name or 'postgres'}",
                prepare_threshold=None,
                **where,  # type: ignore[arg-type]
            )
        flags = CLIENT.MULTI_STATEMENTS
        return pymysql.connect(user=user, database=name, client_flag=flags, **where)

    def run_file(self, name: str, file: Path) -> None:
        """Run it with the engine's own client, as people do."""
        if self.engine == "postgres":
            self._client("psql", "-Upostgres", "-qvON_ERROR_STOP=1", f"-f{file}", name)
        else:
            self._client("mariadb", "-uroot", name, given=file.read_bytes())

    def dump(self, name: str) -> bytes:
        if self.engine == "postgres":
            return self._client("pg_dump", "-Upostgres", "-s", name)
        return self._client("mariadb-dump", "-uroot", "--no-data", "--routines", "--events", name)

    def _client(self, name: str, *arguments: str, given: bytes = b"") -> bytes:
        command = [str(program(name)), "--host=127.0.0.1", f"--port={self.port}", *arguments]
        done = subprocess.run(command, input=given, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return done.stdout


def is_installed(engine: str) -> bool:
    return bool(program("initdb" if engine == "postgres" else "mariadbd"))


@contextmanager
def running_database(engine: str, *settings: str) -> Iterator[Database]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        database = Database(engine, free.getsockname()[1])
    # Neither server runs as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="lineage-database-") as folder:
        shutil.chown(folder, user or os.geteuid())
        commands = _postgres if engine == "postgres" else _mariadb
        setup, serve = commands(Path(folder), database.port, settings)
        subprocess.run(setup, user=user, cwd=folder, check=True, capture_output=True)
        quiet = subprocess.DEVNULL
        with subprocess.Popen(serve, user=user, cwd=folder, stdout=quiet, stderr=quiet) as server:
            try:
                patient = Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.1), reraise=True)
                patient(database.connect).close()
                yield database
            finally:
                server.send_signal(SIGINT if engine == "postgres" else SIGTERM)


def _postgres(folder: Path, port: int, settings: Sequence[str]) -> tuple[list[str], list[str]]:
    data, own = f"-D{folder / 'data'}", ("listen_addresses=127.0.0.1", "fsync=off", *settings)
    setup = [str(program("initdb")), data, "-Atrust", "-Upostgres", "-EUTF8", "--locale=C", "-N"]
    return setup, [
        str(program("postgres")),
        data,
        f"-p{port}",
        f"-k{folder}",
        *(f"-c{s}" for s in own),
    ]


def _mariadb(folder: Path, port: int, settings: Sequence[str]) -> tuple[list[str], list[str]]:
    both = ["--no-defaults", f"--datadir={folder / 'data'}", "--innodb-flush-method=nosync"]
    setup = [str(program("mariadb-install-db")), *both, "--auth-root-authentication-method=normal"]
    own = f"port={port}", "bind-address=127.0.0.1", f"socket={folder / 'socket'}", "debug-no-sync"
    return setup, [str(program("mariadbd")), *both, *(f"--{s}" for s in (*own, *settings))]
