"""The data folder: its lock, its password, and Neo4j's home inside it."""

import fcntl
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lineage_backend.core.errors import LineageError

_HASH_ITERATIONS = 1024


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.password_file = self.path / "neo4j-password"
        self.home = self.path / "neo4j"
        self.pid_file = self.home / "pid"
        self.console_log = self.home / "logs" / "console.log"
        self._data = self.home / "data"
        self._unfinished = self.home / "first-start-unfinished"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system drops the lock when its holder dies, so none is ever stale."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self.home.mkdir(mode=0o700, exist_ok=True)
            self.console_log.parent.mkdir(exist_ok=True)
            lock = (self.path / "lock").open("a+")
        except OSError as error:
            cause = "it is a file" if self.path.is_file() else error.strerror
            raise LineageError(f"Cannot use the data folder {self.path}: {cause}.") from None
        with lock:
            lock.seek(0)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LineageError(
                    f"The data folder {self.path} is in use by another lineage-backend "
                    f"(process {lock.read()}). Stop it, or choose another with --data-dir."
                ) from None
            lock.truncate()
            lock.write(str(os.getpid()))
            lock.flush()
            yield

    def begin_start(self) -> None:
        """Neo4j cannot open a store whose creation was cut short. It has served no one: drop it."""
        if self._unfinished.exists() and self._data.exists():
            shutil.rmtree(self._data)
        if not self._data.exists():
            self._unfinished.touch()

    def finish_start(self) -> None:
        self._unfinished.unlink(missing_ok=True)
        # A mark that came back after a power cut would cost the whole store.
        descriptor = os.open(self.home, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def last_errors(self) -> list[str]:
        """Java complains on the console; once Neo4j runs, it does so in its own log."""
        own_log = self.console_log.with_name("neo4j.log")
        lines = _last_lines(self.console_log)
        return _last_lines(own_log) if not lines and own_log.exists() else lines

    def stored_password(self, wanted: str | None) -> str:
        """Return the password that Neo4j has. A new folder gets `wanted`, or a generated one."""
        is_new = not (self._data / "databases" / "system").exists()
        if self.password_file.exists():
            password = self.password_file.read_text(encoding="utf-8").rstrip("\r\n")
        elif is_new or wanted:
            password = wanted or secrets.token_hex(24)
            self.save_password(password)
        else:
            raise LineageError(
                f"{self.password_file} is missing. Restore it, or set LINEAGE_NEO4J_PASSWORD "
                "to the password that it held."
            )
        if is_new:
            _write_private(self._data / "dbms" / "auth.ini", _initial_user(password))
        return password

    def save_password(self, password: str) -> None:
        _write_private(self.password_file, password)

    def save_settings(self, settings: Mapping[str, object]) -> None:
        lines = [f"{name}={value}\n" for name, value in settings.items()]
        text = "".join(["# Written anew at each start.\n", *lines])
        _write_private(self.home / "conf" / "neo4j.conf", text)


def _last_lines(log: Path) -> list[str]:
    """Leave out stack frames, and Java's notice of options from the environment."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    own = [line for line in lines if line.strip() and not line.startswith(("\t", "Picked up"))]
    return own[-4:]


def _initial_user(password: str) -> str:
    """Spell the user as `neo4j-admin` does; that tool would show the password in its arguments."""
    salt = secrets.token_bytes(32)
    hashed = salt + password.encode()
    for _ in range(_HASH_ITERATIONS):
        hashed = hashlib.sha256(hashed).digest()
    return f"neo4j:SHA-256,{hashed.hex()},{salt.hex()},{_HASH_ITERATIONS}:\n"


def _write_private(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.new")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with os.fdopen(descriptor, "w", encoding="utf-8") as content:
        content.write(text)
        content.flush()
        os.fsync(descriptor)
    draft.replace(file)
