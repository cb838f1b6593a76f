"""Ten times the tables, and ten times the nights, each beside the base workload."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple

from benchmarks import client, warehouse
from benchmarks.against_floor import DEPTHS, NIGHTS
from benchmarks.figures import Size, Table, Target, number
from benchmarks.programs import Server, warm_server

_SLACK = 1.5
_WORKER_MB = Target(200)
_SAMPLE_EVERY_S = 0.25


class _Outcome(NamedTuple):
    rate: float
    search_s: float
    # At each depth, for each round.
    us_per_node: dict[int, list[float]]
    worker_mb: list[float]
    java_mb: float


def growth(size: Size) -> None:
    memory = {}
    with warm_server(size.tables) as server:
        _measure(server, size, size.tables, NIGHTS)
        for name, tables, nights in (
            ("Ten times the tables", size.tables * 10, NIGHTS),
            ("Ten times the nights", size.tables, NIGHTS * 10),
        ):
            base = _measure(server, size, size.tables, NIGHTS)
            memory[name] = grown = _measure(server, size, tables, nights)
            table = Table(name, "Work", "Base", "Ten times", "Ratio", "Target")
            table.compare("ingest, events/s", [base.rate], [grown.rate], Target(1 / _SLACK, True))
            for depth in DEPTHS:
                sides = base.us_per_node[depth], grown.us_per_node[depth]
                table.compare(f"depth {depth}, µs a node", *sides, Target(_SLACK))
            table.compare("search catches up, s", [base.search_s], [grown.search_s], None)
        if not server.java.is_running():
            raise RuntimeError("Neo4j was started again; it may have run out of heap")

    columns = (
        "Largest worker in each quarter of the ingest",
        "Then under queries",
        "Target",
        "Neo4j",
    )
    table = Table("Resident memory, MB", "Workload", *columns)
    for name, grown in memory.items():
        *quarters, queried = map(number, grown.worker_mb)
        verdict = _WORKER_MB.verdict(max(grown.worker_mb))
        table.row(name.lower(), ", ".join(quarters), queried, verdict, number(grown.java_mb))


def _measure(server: Server, size: Size, tables: int, nights: int) -> _Outcome:
    server.empty()
    namespace = server.new_namespace()
    lines, roots = warehouse.lines(tables, nights, namespace), warehouse.roots(tables, size.of(100))
    with _watching_workers(server) as ingesting:
        rate = client.ingest_rate(server.port, lines)
    search_s = server.await_search()

    def per_node(depth: int) -> float:
        replies = client.ask(server.port, (client.graph_path(namespace, r, depth) for r in roots))
        return median(reply.ms * 1000 / reply.nodes for reply in replies)

    with _watching_workers(server) as asking:
        rounds = [{depth: per_node(depth) for depth in DEPTHS} for _ in range(1 + size.rounds)][1:]
    ends = [len(ingesting) * quarter // 4 for quarter in range(5)]
    quarters = [max(ingesting[ends[n] : ends[n + 1] + 1]) for n in range(4)]
    by_depth = {depth: [each[depth] for each in rounds] for depth in DEPTHS}
    java_mb = server.java.memory_info().rss / 1e6
    return _Outcome(rate, search_s, by_depth, [*quarters, max(asking)], java_mb)


@contextmanager
def _watching_workers(server: Server) -> Iterator[list[float]]:
    """Collect the resident megabytes of the largest worker."""
    workers, samples, done = server.workers(), list[float](), threading.Event()

    def sample() -> None:
        while not samples or not done.wait(_SAMPLE_EVERY_S):
            samples.append(max(worker.memory_info().rss for worker in workers) / 1e6)

    watcher = threading.Thread(target=sample)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()
