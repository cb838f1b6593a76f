"""The workload: a layered warehouse and its nightly runs.

Each table above the first layer is written by one job that reads one to six earlier tables,
popular ones more often. A run is a START and a COMPLETE event with schemas, SQL, column
lineage and row counts, about 5 kB each. Each night, 2% of the jobs swap one input.
"""

import json
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from more_itertools import ilen, tail

Json = dict[str, Any]

LAYERS = 10
COLUMNS = [f"col_{i}" for i in range(12)]
PRODUCER = "https://example.com/warehouse-workload"
SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"


def table_name(layer: int, index: int) -> str:
    return f"dwh.layer{layer}.table_{index}"


def facet(**fields: object) -> Json:
    return {"_producer": PRODUCER, "_schemaURL": SPEC, **fields}


def dataset(namespace: str, name: str, **facets: Json) -> Json:
    schema = facet(fields=[{"name": column, "type": "bigint"} for column in COLUMNS])
    return {"namespace": namespace, "name": name, "facets": {"schema": schema, **facets}}


def run_events(
    namespace: str, output: str, inputs: list[str], start: datetime, rng: random.Random
) -> Iterator[Json]:
    sources = {column: inputs[i % len(inputs)] for i, column in enumerate(COLUMNS)}
    fields = {
        column: {"inputFields": [{"namespace": namespace, "name": source, "field": column}]}
        for column, source in sources.items()
    }
    selected = ", ".join(f"{source}.{column}" for column, source in sources.items())
    sql = f"INSERT INTO {output} SELECT {selected} FROM {' NATURAL JOIN '.join(inputs)}"
    job = {"namespace": "nightly", "name": f"load_{output}", "facets": {"sql": facet(query=sql)}}
    run = {"runId": str(uuid.UUID(int=rng.getrandbits(128), version=4))}
    for kind, seconds in (("START", 0), ("COMPLETE", 30)):
        written = dataset(namespace, output, columnLineage=facet(fields=fields))
        if kind == "COMPLETE":
            written["outputFacets"] = {"outputStatistics": facet(rowCount=rng.randrange(10**6))}
        yield {
            "eventType": kind,
            "eventTime": (start + timedelta(seconds=seconds)).isoformat(),
            "run": run,
            "job": job,
            "inputs": [dataset(namespace, name) for name in inputs],
            "outputs": [written],
            "producer": PRODUCER,
            "schemaURL": SPEC,
        }


def events(tables: int, nights: int, seed: int, namespace: str) -> Iterator[Json]:
    rng = random.Random(seed)
    width = tables // LAYERS

    def pick(layer: int) -> str:
        below = layer - 1 if rng.random() < 0.8 else rng.randrange(layer)
        return table_name(below, int(width * rng.random() ** 2))

    jobs = {
        (layer, index): sorted({pick(layer) for _ in range(rng.randint(1, 6))})
        for layer in range(1, LAYERS)
        for index in range(width)
    }
    for night in range(nights):
        midnight = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=night)
        for (layer, index), inputs in jobs.items():
            if night and rng.random() < 0.02:
                inputs[:] = sorted({*inputs[1:], pick(layer)})
            start = midnight + timedelta(minutes=layer, milliseconds=index)
            yield from run_events(namespace, table_name(layer, index), inputs, start, rng)


def lines(tables: int, nights: int, namespace: str) -> list[bytes]:
    return [encoded(event) for event in events(tables, nights, 1, namespace)]


def failed_night(tables: int, night: int, namespace: str) -> list[bytes]:
    """The first layer's jobs fail, and the scheduler aborts all others. Nights count from 0."""
    in_a_night = ilen(events(tables, 1, 1, namespace))
    found = list(tail(in_a_night, events(tables, night + 1, 1, namespace)))
    for event in found:
        if event["outputs"][0].pop("outputFacets", None):
            event["eventType"] = "FAIL" if ".layer1." in event["job"]["name"] else "ABORT"
    return list(map(encoded, found))


def runs_of_tests(lines: list[bytes], skipped_night: str | None = None) -> list[bytes]:
    """Return a run of four tests after each write. In every tenth table, one of them always warns.

    All are skipped on the night with that date, and after a run that has not succeeded.
    """
    rng, found = random.Random(2), []
    for event in (each for each in map(json.loads, lines) if each["eventType"] != "START"):
        [table], time = event["outputs"], event["eventTime"]
        is_skipped = time[:10] == skipped_night or event["eventType"] != "COMPLETE"
        outcome = {"status": "skip"} if is_skipped else {"success": True, "actual": "0"}
        results = [{"assertion": "not_null", "column": each, **outcome} for each in COLUMNS[:4]]
        if table["name"].endswith("3") and not is_skipped:
            results[0] |= {"success": False, "severity": "warn", "actual": str(rng.randint(1, 9))}
        facets = {"dataQualityAssertions": facet(assertions=results)}
        event |= {
            "eventTime": (datetime.fromisoformat(time) + timedelta(seconds=5)).isoformat(),
            "run": {"runId": str(uuid.uuid5(uuid.UUID(event["run"]["runId"]), "test"))},
            "job": {"namespace": "nightly", "name": f"test_{table['name']}"},
            "inputs": [{"namespace": table["namespace"], "name": table["name"], "facets": facets}],
            "outputs": [],
        }
        found.append(encoded(event))
    return found


def encoded(event: Json) -> bytes:
    return json.dumps(event, separators=(",", ":")).encode()


def roots(tables: int, count: int) -> list[str]:
    """Return the tables to ask about, the same every time. No event names an unread source."""
    first_night = events(tables, 1, 1, "")
    named = {each["name"] for e in first_night for each in e["inputs"] + e["outputs"]}
    return random.Random(7).choices(sorted(named), k=count)
