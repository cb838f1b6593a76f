"""Each shape at N and at 10 N: one more event should cost the same, a query as its answer does."""

from contextlib import closing
from statistics import median

from benchmarks import client
from benchmarks.figures import Size, Table, Target, ratios, spread
from benchmarks.programs import Server, warm_server
from benchmarks.shapes import LONG_HISTORIES, SHAPES, Builders, Probe, Shape, Site
from benchmarks.warehouse import encoded


def shapes(size: Size) -> None:
    _measure(SHAPES, size)


def long_histories(size: Size) -> None:
    _measure(LONG_HISTORIES, size)


def _measure(builders: Builders, size: Size) -> None:
    with warm_server(size.tables) as server:
        table = Table("Shapes", "Shape", "Work", "At N, ms", "At 10 N, ms", "Ratio", "Target")
        for title, (build, full) in builders.items():
            small = size.of(full)
            both = [build(Site(server.new_namespace()), count) for count in (small, small * 10)]
            for shape in both:
                client.ingest_rate(server.port, list(map(encoded, shape.history)), clients=2)
            server.await_search()
            for index, probe in enumerate(both[0].probes):
                early, late = _rounds(server, both, index, size)
                each = ratios(late, early)
                verdict = Target(probe.most).verdict(median(each))
                name = "" if index else f"{small:,} and {small * 10:,} {title}"
                table.row(name, probe.work, spread(early), spread(late), spread(each), verdict)


def _rounds(server: Server, both: list[Shape], index: int, size: Size) -> list[list[float]]:
    """Take the two sizes in turn. The first round warms up."""
    tries = size.of(40 if both[0].probes[index].most < 2 else 3)
    found: list[list[float]] = [[], []]
    with closing(client.Client(server.port)) as asker:
        for turn in range(1 + size.rounds):
            numbers = range(turn * tries, (turn + 1) * tries)
            times = [[_ms(asker, shape.probes[index], n) for shape in both] for n in numbers]
            for rounds, ms in zip(found, zip(*times, strict=True), strict=True):
                rounds.append(median(ms))
    return [rounds[1:] for rounds in found]


def _ms(asker: client.Client, probe: Probe, n: int) -> float:
    if isinstance(probe.send, str):
        return asker.request(probe.send).ms
    sent = [asker.request(client.EVENT, encoded(event)).ms for event in probe.send(n)]
    return sum(sent) + asker.request(client.ANY_READ).ms
