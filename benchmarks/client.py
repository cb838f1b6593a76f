"""Times requests on connections that stay open. Any reply but a success ends the benchmark."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName

EVENT = "/api/v1/lineage"
# The cheapest read. Like any other, it waits for the events that are acknowledged.
ANY_READ = "/api/v1/tags?limit=1"
BATCH = 500
CLIENTS = 16
_TIMEOUT_S = 900


class Reply(NamedTuple):
    ms: float
    body: bytes

    @property
    def nodes(self) -> int:
        """Of an answer of the graph route; counted without the time that decoding it would take."""
        return self.body.count(b'"upstream_level":')


class Client:
    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=_TIMEOUT_S)

    def request(self, path: str, body: bytes | None = None, method: str = "POST") -> Reply:
        start = time.perf_counter()
        headers = {"Content-Type": "application/json"}
        self._connection.request(method if body else "GET", path, body, headers)
        reply = self._connection.getresponse()
        answer = reply.read()
        ms = (time.perf_counter() - start) * 1000
        # A batch gets 200 only if some of its events were refused or drew a warning.
        if reply.status != (204 if path.endswith("/batch") else 200):
            raise RuntimeError(f"{path}: {reply.status} {answer[:500]!r}")
        return Reply(ms, answer)

    def close(self) -> None:
        self._connection.close()


def ask(port: int, paths: Iterable[str]) -> list[Reply]:
    with closing(Client(port)) as client:
        return [client.request(path) for path in paths]


def describe(port: int, namespace: str, name: str) -> None:
    with closing(Client(port)) as client:
        path = f"/table/{table_key(DatasetName(namespace, name))}/description"
        client.request(path, b'{"description": "Checked."}', "PUT")


def post_singly(port: int, lines: Iterable[bytes]) -> list[float]:
    with closing(Client(port)) as client:
        return [client.request(EVENT, line).ms for line in lines]


def ingest_rate(port: int, lines: list[bytes], batch: int = BATCH, clients: int = CLIENTS) -> float:
    """Return events a second, until a read shows the last.

    A client sends two requests in a row: with one event each, a run.
    """
    turns = iter(range(0, len(lines), 2 * batch))

    def send(_: int) -> None:
        with closing(Client(port)) as client:
            for turn in turns:
                for first in range(turn, min(turn + 2 * batch, len(lines)), batch):
                    if batch == 1:
                        client.request(EVENT, lines[first])
                    else:
                        body = b"[%s]" % b",".join(lines[first : first + batch])
                        client.request(f"{EVENT}/batch", body)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(send, range(clients)))
    ask(port, [ANY_READ])
    return len(lines) / (time.perf_counter() - start)


def graph_path(namespace: str, name: str, depth: int, **more: object) -> str:
    query = {"namespace": namespace, "name": name, "depth": depth, **more}
    return f"/api/v1/graph/lineage?{urlencode(query)}"


def amundsen_path(namespace: str, name: str, depth: int) -> str:
    return f"/table/{table_key(DatasetName(namespace, name))}/lineage?direction=both&depth={depth}"
