"""Runs `lineage-backend` as its users do."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import venv
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import requests
from werkzeug import Client, Request, Response
from werkzeug.serving import make_server

PROGRAM = [sys.executable, "-m", "lineage_backend"]
PROJECT = Path(__file__).parents[2]
# These say where Neo4j and Java come from; any other setting of the developer's must not leak in.
_KEPT = ("LINEAGE_CACHE_DIR", "LINEAGE_MAVEN_REPOSITORY", "LINEAGE_JAVA")

_READY = {
    "serve": r"is ready at (http://\S+)",
    "neo4j": r"is ready at (bolt://\S+)",
    "consume": r"(Consuming)",
}

http = requests.Session()
http.trust_env = False


def environment(more=None):
    kept = {k: v for k, v in os.environ.items() if k in _KEPT or not k.startswith("LINEAGE_")}
    return kept | (more or {})


def command(*arguments, stdin=b"", env=None, program=PROGRAM):
    done = subprocess.run(
        [*program, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=environment(env),
        timeout=300,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def install(folder, *requirements):
    """Return the programs' folder of a new virtual environment, filled by uv for its speed."""
    venv.create(folder)
    python = folder / "bin" / "python"
    uv_pip = [sys.executable, "-m", "uv", "pip", "install", "-q", "--python", python]
    # Flask 1 and Amundsen import pkg_resources without asking for it.
    subprocess.run([*uv_pip, "setuptools<80", *requirements], check=True)
    return python.parent


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.1)
    return result


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def shared(path):
    file = PROJECT.parent / "shared" / path
    if not file.exists():
        pytest.skip(f"needs ../shared/{path}, which is not part of the project")
    return file


class Daemon:
    """`serve` or `neo4j`, from when it says that it is ready at `url`; or `consume`."""

    def __init__(self, *arguments, env=None, program=PROGRAM):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            stdout=self._log,
            stderr=self._log,
            env=environment(env),
            cwd=tempfile.gettempdir(),
        )
        ready = _READY[arguments[0]]
        try:
            self.url = wait_until(lambda: self._logged(ready), seconds=900)
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        self.process.terminate()
        return self.process.wait(120)

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [worker for child in children for worker in child.children()]

    def java(self):
        return next(process for process in self.descendants() if process.name() == "java")

    def _logged(self, pattern):
        assert self.process.poll() is None, self.log
        found = re.search(pattern, self.log)
        return found and found[1]


def on_store(address):
    return {"LINEAGE_NEO4J_URI": address.uri, "LINEAGE_NEO4J_PASSWORD": address.password}


def serving(address, *arguments, env=None):
    """`serve` on a Neo4j that is already running."""
    return Daemon("serve", "--port", 0, *arguments, env=on_store(address) | (env or {}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def client_of(url):
    """A real server behind the interface of Flask's test client."""

    @Request.application
    def relay(request):
        target = url + request.environ["RAW_URI"].partition("?")[0]
        reply = http.request(request.method, target, request.query_string, request.get_data())
        return Response(reply.content, reply.status_code, mimetype="application/json")

    return Client(relay)


@contextmanager
def listening(app):
    """Serve an app of the test's own process, and give its URL."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()
