"""`impact` with many dashboards, beside as many rows of tables and jobs."""

import time
from functools import partial

from benchmarks.figures import Size, Table, Target
from benchmarks.programs import Server, running, scratch_folder
from lineage_backend_client import Chart, Client, Dashboard

_CHARTS, _HUBS = 10, 20
_PLAIN, _SHOWN = "postgres://plain:5432", "postgres://shown:5432"


def dashboards(size: Size) -> None:
    """Each of 20 tables has 100 dashboards on it, or else 50 views with their jobs."""
    table = Table("`impact`, in ms for 100 rows", "Of", "Tables", "Dashboards", "Ratio", "Target")
    with scratch_folder() as folder, running("serve", folder, "--port", "0") as program:
        server, count = Server(program), size.of(2000, least=2 * _HUBS)
        client, file = Client(f"http://127.0.0.1:{server.port}"), folder.with_name("views.sql")
        for number in range(count):
            charts = [Chart(f"c{n}", _select(number, n), _SHOWN, "d") for n in range(_CHARTS)]
            client.send_dashboards("bench", "bi", [Dashboard(f"d{number}", charts)])
        for number in range(count // 2):
            file.with_name(f"v{number}.sql").write_text(
                f"create view s.v{number} as {_select(number, 0)}"
            )
        server.command(
            "load", *map(str, file.parent.glob("v*.sql")), "--namespace", _PLAIN, "--database", "d"
        )
        for column in (None, "c0"):
            seconds = partial(_milliseconds_a_hundred_rows, client, column)
            rounds = [(seconds(_PLAIN), seconds(_SHOWN)) for _ in range(size.rounds + 1)][1:]
            plain, shown = zip(*rounds, strict=True)
            table.compare("a column" if column else "a table", plain, shown, Target(2))


def _select(number: int, chart: int) -> str:
    return (
        f"select day, sum(c{chart}) as total from s.t{number % _HUBS} where kind = "
        f"{number} group by 1"
    )


def _milliseconds_a_hundred_rows(client: Client, column: str | None, namespace: str) -> float:
    start = time.perf_counter()
    asked = (client.impact(f"d.s.t{n}", namespace=namespace, column=column) for n in range(_HUBS))
    rows = sum(len(each.affected) for each in asked)
    return (time.perf_counter() - start) * 100_000 / rows
