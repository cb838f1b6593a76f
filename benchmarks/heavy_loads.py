"""What readers notice of a bulk load of new SQL, and of a few very wide events."""

from collections.abc import Callable
from functools import partial

from benchmarks import client, warehouse
from benchmarks.figures import Size, Table, Target, number
from benchmarks.programs import Server, warm_server
from benchmarks.shapes import Site
from benchmarks.stalls import during, small_events
from benchmarks.warehouse import encoded

_COLUMNS, _STEPS = 40, 6


def heavy_loads(size: Size) -> None:
    with warm_server(size.tables, "--max-wait-seconds", "900") as server:
        _after_wide_events(server, size)
        table = Table("A reader during a load", "Load", "s", "Slowest read, ms", "Target")
        _during_long_queries(table, "from `load`", server, server.load_rate, 0, size.of(1600))
        singly = partial(client.ingest_rate, server.port, batch=1, clients=1)
        _during_long_queries(table, "one a request", server, singly, 1600, size.of(400))


def _during_long_queries(
    table: Table,
    how: str,
    server: Server,
    send: Callable[[list[bytes]], object],
    first: int,
    queries: int,
) -> None:
    site = Site(server.new_namespace())
    events = (
        site.event(f"j{n}", 0, "COMPLETE", n, [f"s.a{n}"], [f"s.b{n}"], sql=_long_query(n))
        for n in range(first, first + queries)
    )
    seconds, _, reads = during(partial(send, [*map(encoded, events)]), server, small_events(site))
    figures = number(seconds), number(max(reads)), Target(2000).verdict(max(reads))
    table.row(f"{queries:,} new, long queries, {how}", *figures)


def _long_query(n: int) -> dict[str, str]:
    listed = ", ".join(f"coalesce(c{c}, 0) + {n} as c{c}" for c in range(_COLUMNS))
    sources = [f"s.a{n}", *(f"step{step}" for step in range(_STEPS - 1))]
    steps = (f"step{i} as (select {listed} from {s} where c{i} > 0)" for i, s in enumerate(sources))
    return {
        "query": f"create table s.b{n} as with {', '.join(steps)} select * from step{_STEPS - 1}"
    }


def _after_wide_events(server: Server, size: Size) -> None:
    def times() -> dict[str, list[float]]:
        server.await_search()
        asked = {path: client.ask(server.port, [path] * (1 + size.rounds)) for path in paths}
        return {path: [reply.ms for reply in replies[1:]] for path, replies in asked.items()}

    paths, side = ["/api/v1/doctor", "/api/v1/sql/coverage"], size.of(300)
    client.ingest_rate(server.port, warehouse.lines(size.tables, 1, server.new_namespace()))
    before, site = times(), Site(server.new_namespace())
    reads, writes = ([f"{kind}{n}" for n in range(side)] for kind in "ab")
    wide = (site.event(f"wide{n}", 0, "COMPLETE", n, reads, writes) for n in range(4))
    client.post_singly(server.port, map(encoded, wide))
    after = times()
    title = f"After four events of {side} inputs and {side} outputs"
    table = Table(title, "Route", "Before, ms", "After, ms", "Ratio", "Target")
    for path in paths:
        table.compare(f"`{path}`", before[path], after[path], Target(1.5))
