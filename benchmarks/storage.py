"""How many bytes of disk one more event takes, once the tables and jobs are known."""

from collections import Counter
from pathlib import Path

from benchmarks import client, warehouse
from benchmarks.figures import Size, Table, number
from benchmarks.programs import running, scratch_folder

_NIGHTS = (2, 8)
_KINDS = {".arrays": "events and summaries", "schema": "indexes"}


def storage(size: Size) -> None:
    lines = warehouse.lines(size.tables, _NIGHTS[1], "postgres://warehouse:5432")
    first = len(lines) * _NIGHTS[0] // _NIGHTS[1]
    with scratch_folder() as folder:
        before, after = (_bytes_after(folder, part) for part in (lines[:first], lines[first:]))
    added = lines[first:]
    table = Table("Storage", "Of one event", "Bytes")
    table.row("its JSON", number(sum(map(len, added)) / len(added)))
    for kind in sorted(after):
        table.row(f"store: {kind}", number((after[kind] - before[kind]) / len(added)))
    table.row("store: all", number((after.total() - before.total()) / len(added)))


def _bytes_after(folder: Path, lines: list[bytes]) -> Counter[str]:
    """Measured after a stop, when Neo4j has written all to its files."""
    with running("serve", folder, "--port", "0") as program:
        client.ingest_rate(program.port("http"), lines, clients=2)
        client.ask(program.port("http"), ["/popular_tables/"])
    store, sizes = folder / "neo4j/data/databases/neo4j", Counter[str]()
    for file in filter(Path.is_file, store.rglob("*")):
        kind = _KINDS.get(file.suffix) or _KINDS.get(file.relative_to(store).parts[0], "other")
        sizes[kind] += file.stat().st_size
    return sizes
