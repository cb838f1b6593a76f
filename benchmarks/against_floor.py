"""Ingest and queries on the base workload, each beside bare Neo4j on the same work."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from statistics import median
from urllib.parse import urlencode

from benchmarks import client, warehouse
from benchmarks.client import BATCH, CLIENTS, amundsen_path, graph_path
from benchmarks.figures import Size, Table, Target, number, percentile
from benchmarks.floor import Floor
from benchmarks.programs import Server, warm_floor, warm_server

DEPTHS = (1, 3, 5, 10)
NIGHTS = 3
_BATCHES, _SINGLES = Target(0.45, is_least=True), Target(0.4, is_least=True)
_FOUR_TIMES, _FIVE_TIMES = Target(4), Target(5)


def ingest(size: Size) -> None:
    bare = warehouse.lines(size.tables, NIGHTS, "postgres://warehouse:5432")
    few, some = size.of(600), size.of(4800)
    found: dict[str, list[float]] = defaultdict(list)
    with warm_floor(bare) as floor, warm_server(size.tables) as server:

        def anew(nights: int = NIGHTS) -> list[bytes]:
            server.empty()
            return warehouse.lines(size.tables, nights, server.new_namespace())

        for _ in range(size.rounds):
            # The floor runs while the store is empty, so that the server has nothing to index.
            lines = anew(2 * NIGHTS)
            found["floor batches"].append(floor.write_rate(bare, BATCH))
            found["batches"].append(client.ingest_rate(server.port, lines[: len(bare)]))
            server.await_search()
            found["reruns"].append(client.ingest_rate(server.port, lines[len(bare) :]))
            found["load"].append(server.load_rate(anew()))
            found["one loader"].append(client.ingest_rate(server.port, anew(), clients=1))
            lines = anew()
            found["floor 16"].append(floor.write_rate(bare[:some], CLIENTS))
            found["singles"].append(client.ingest_rate(server.port, lines, batch=1))
            lines = anew()
            found["floor 1"].append(median(floor.write(bare[:few], 1)))
            found["alone"].append(median(client.post_singly(server.port, lines[:few])))

    table = Table("Ingest into an empty store", "Work", "Floor", "Service", "Ratio", "Target")
    for work, base, ours, target in (
        ("batches of 500 from 16 clients, events/s", "floor batches", "batches", _BATCHES),
        ("nights 4 to 6 likewise, events/s", "floor batches", "reruns", Target(0.6, is_least=True)),
        ("batches of 500 from `load`, events/s", "floor batches", "load", _BATCHES),
        ("batches of 500, one at a time, events/s", "floor batches", "one loader", _BATCHES),
        ("one event a request from 16 clients, events/s", "floor 16", "singles", _SINGLES),
        ("one client alone, ms to the reply", "floor 1", "alone", _FIVE_TIMES),
    ):
        table.compare(work, found[base], found[ours], target)


def queries(size: Size) -> None:
    roots = warehouse.roots(size.tables, size.of(300))
    bare = warehouse.lines(size.tables, NIGHTS, "postgres://warehouse:5432")
    with warm_floor(bare) as floor, warm_server(size.tables) as server:
        floor.link()
        namespace = server.new_namespace()
        lines = warehouse.lines(size.tables, NIGHTS * 3, namespace)
        client.ingest_rate(server.port, lines[: len(bare)])
        server.await_search()
        _at_rest(floor, server, namespace, roots, size)
        _questions(server, namespace, size)
        _under_ingest(server, namespace, roots, lines[len(bare) :])


def platform_questions(size: Size) -> None:
    """`status` and `unused`, each beside table lineage at depth 5."""

    def compare(title: str, route: str, target: Target | None) -> None:
        asked = [*paths, *[f"/api/v1/graph/{route}"] * 5]
        rounds = [client.ask(server.port, asked) for _ in range(1 + size.rounds)][1:]
        lineage = [median(reply.ms for reply in each[: len(paths)]) for each in rounds]
        answers = [median(reply.ms for reply in each[len(paths) :]) for each in rounds]
        table.compare(title, lineage, answers, target)

    with warm_server(size.tables) as server:
        namespace = server.new_namespace()
        server.empty()
        nights = warehouse.lines(size.tables, NIGHTS * 2, namespace)
        client.ingest_rate(server.port, nights)
        server.await_search()
        paths = [graph_path(namespace, n, 5) for n in warehouse.roots(size.tables, size.of(100))]
        columns = "Question", "Table lineage, ms", "Service, ms", "Ratio", "Target"
        table = Table("Questions about the whole platform", *columns)
        compare("`status`", "status", _FIVE_TIMES)
        compare("`unused`", "unused?since=2026-01-03", Target(10))
        failed = warehouse.failed_night(size.tables, NIGHTS * 2, namespace)
        for title, lines in (
            ("once every table has tests", warehouse.runs_of_tests(nights, "2026-01-03")),
            (
                "once every job and test has then failed",
                [*failed, *warehouse.runs_of_tests(failed)],
            ),
        ):
            client.ingest_rate(server.port, lines)
            server.await_search()
            compare(f"`status` {title}", "status", None)


def _at_rest(floor: Floor, server: Server, namespace: str, roots: list[str], size: Size) -> None:
    def one_round(depth: int, *routes: str) -> dict[str, float]:
        columns = zip(roots, cycle(warehouse.COLUMNS))
        paths = {
            "table": [graph_path(namespace, name, depth) for name in roots],
            "amundsen": [amundsen_path(namespace, name, depth) for name in roots],
            "column": [graph_path(namespace, name, depth, column=c) for name, c in columns],
        }
        found = {"floor": median(floor.read(roots, depth))}
        for route in routes or paths:
            replies = client.ask(server.port, paths[route])
            found[route] = median(reply.ms for reply in replies)
            found[f"{route} nodes"] = median(reply.nodes for reply in replies)
        return found

    # Both Neo4js get as many queries to warm up on.
    for depth in DEPTHS * 2:
        floor.read(roots * 2, depth)
        one_round(depth)
    rounds = [{depth: one_round(depth) for depth in DEPTHS} for _ in range(size.rounds)]
    # From the first edit or load on, Amundsen's route looks up each node's badges and use.
    client.describe(server.port, namespace, roots[0])
    one_round(DEPTHS[1], "amundsen")
    edited = [{depth: one_round(depth, "amundsen") for depth in DEPTHS} for _ in range(size.rounds)]

    for title, taken, base, ours, target in (
        ("Table lineage on the graph route", rounds, "floor", "table", _FOUR_TIMES),
        ("Table lineage on Amundsen's route", rounds, "floor", "amundsen", _FOUR_TIMES),
        ("The same, with an edit in the store", edited, "floor", "amundsen", _FOUR_TIMES),
        ("Column lineage", rounds, "table", "column", Target(1)),
    ):
        beside = "Floor, ms" if base == "floor" else "Table lineage, ms"
        table = Table(title, "Depth (median nodes)", beside, "Service, ms", "Ratio", "Target")
        for depth in DEPTHS:
            nodes = rounds[0][depth]["column nodes" if ours == "column" else "table nodes"]
            sides = ([each[depth][side] for each in taken] for side in (base, ours))
            table.compare(f"{depth} ({nodes:.0f})", next(sides), next(sides), target)


def _questions(server: Server, namespace: str, size: Size) -> None:
    """Each beside table lineage over the same nodes, from the tables that reach furthest."""

    def furthest(layer: int, direction: str) -> tuple[str, str]:
        names = [warehouse.table_name(layer, n) for n in range(size.tables // 200)]
        paths = [graph_path(namespace, name, 0, direction=direction) for name in names]
        counts = [reply.nodes for reply in client.ask(server.port, paths)]
        return max(zip(counts, names, paths, strict=True))[1:]

    source, downstream = furthest(0, "downstream")
    _, upstream = furthest(warehouse.LAYERS - 1, "upstream")
    # Marquez's graph takes in siblings, which ours does not, so its baseline is scaled.
    marquez = (
        f"/api/v1/lineage?{urlencode({'nodeId': f'dataset:{namespace}:{source}', 'depth': 20})}"
    )
    columns = "Question (datasets)", "Table lineage, ms", "Service, ms", "Ratio", "Target"
    table = Table("Questions over many datasets", *columns)
    for title, ours, base, target in (
        ("`impact`", downstream.replace("lineage", "impact", 1), downstream, _FIVE_TIMES),
        ("`why`", upstream.replace("lineage", "why", 1), upstream, Target(3)),
        ("Marquez's `/lineage` at depth 20", marquez, downstream, _FIVE_TIMES),
    ):
        rounds = [client.ask(server.port, [base, ours] * 3) for _ in range(1 + size.rounds)][1:]
        nodes = rounds[0][0].nodes
        shown = rounds[0][1].body.count(b'"type":"DATASET"') or nodes
        lineage = [median(reply.ms for reply in each[::2]) * shown / nodes for each in rounds]
        answers = [median(reply.ms for reply in each[1::2]) for each in rounds]
        table.compare(f"{title} ({shown:,})", lineage, answers, target)


def _under_ingest(server: Server, namespace: str, roots: list[str], later: list[bytes]) -> None:
    """Ask at each depth in turn while later nights pour in, and once what waits for no event."""
    columns = "Ingest from 16 clients", "Events/s", "Depth", "Queries", "Median, ms", "99th, ms"
    table = Table("Table lineage during ingest", *columns, "Of the idle median")
    half, paths = len(later) // 2, {"none: `/readyz`": ["/readyz"] * len(roots)}
    paths |= {str(depth): [graph_path(namespace, n, depth) for n in roots] for depth in DEPTHS}
    idle = {key: median(each.ms for each in client.ask(server.port, paths[key])) for key in paths}
    for work, lines, batch in (
        ("batches of 500", later[:half], BATCH),
        ("single events", later[half:], 1),
    ):
        times: dict[str, list[float]] = defaultdict(list)
        with ThreadPoolExecutor(1) as pool, closing(client.Client(server.port)) as reader:
            rate = pool.submit(client.ingest_rate, server.port, lines, batch)
            for number_of_root in cycle(range(len(roots))):
                for depth, listed in paths.items():
                    times[depth].append(reader.request(listed[number_of_root]).ms)
                if rate.done():
                    break
        for depth, ms in times.items():
            figures = number(median(ms)), number(percentile(ms, 0.99))
            ratio = median(ms) / idle[depth]
            verdict = f"{number(ratio)}; {_FIVE_TIMES.verdict(ratio)}"
            table.row(work, number(rate.result()), depth, str(len(ms)), *figures, verdict)
