"""Makes runs of `run_results.json` and of `sources.json`."""

import uuid
from collections.abc import Iterator
from typing import Any

from more_itertools import map_reduce
from msgspec import Struct

from lineage_backend.openlineage.facets import DBT_INVOCATION
from lineage_backend_client.replies.sql import DbtJob
from ..sql_events import Json, event_text, facet, sql_facets
from .definitions import Definitions, job_type
from .manifest import Metadata, time_in
from .needs import of_test, tested_by
from .production import stem_of

_RUN_IDS = uuid.UUID("0c0f6f0b-6f3e-4c55-8f0e-5f1d7b6a2c41")
_BUILD_NOTHING = ("compile", "generate", "docs", "parse", "show", "list", "run-operation", "clone")
# A microbatch model with a failed batch has a partial success.
_BUILT = ("success", "error", "partial success")
_OUTCOMES = {"pass": "pass", "warn": "fail", "fail": "fail", "skipped": "skip"}


class _Timing(Struct):
    started_at: str | None = None
    completed_at: str | None = None


class _Result(Struct):
    unique_id: str
    status: str
    timing: list[_Timing] = []
    message: Any = None
    failures: int | None = None
    adapter_response: Json | None = None
    compiled_code: str | None = None
    # Of a source.
    max_loaded_at: str | None = None
    criteria: Json | None = None

    def __post_init__(self) -> None:
        # Fusion capitalises the status of a source.
        self.status = self.status.lower()


class Results(Struct):
    metadata: Metadata
    results: list[_Result] = []
    args: Json = {}

    @property
    def has_run(self) -> bool:
        return self.args.get("which") not in _BUILD_NOTHING


class Runs:
    """A run that `dbt-ol` has reported too gets the id and the job that it has in `reported`."""

    def __init__(self, definitions: Definitions, results: Results, reported: list[DbtJob]) -> None:
        self._definitions, self._results, self._nodes = (
            definitions,
            results,
            definitions.manifest.nodes,
        )
        self._reported = {(e.kind, stem_of(e).lower()): e for e in reported if e.run_id}
        self._own = [each for each in results.results if each.unique_id in self._nodes]

    def of_models(self) -> Iterator[str]:
        for result in self._own:
            key, node = result.unique_id, self._nodes[result.unique_id]
            if key not in self._definitions.manifest.tables or result.status not in _BUILT:
                continue
            parts = self._definitions.job(
                key, (result.compiled_code or node.sql) if node.language == "sql" else None
            )
            rows = (result.adapter_response or {}).get("rows_affected")
            if isinstance(rows, int) and rows >= 0 and node.materialized != "view":
                parts["outputs"][0]["outputFacets"] = {"outputStatistics": facet(rowCount=rows)}
            yield from self._events(
                key, node.resource_type, parts, [result], result.status != "success"
            )

    def of_tests(self) -> Iterator[str]:
        """As with `dbt-ol`, the tests of one table are one run."""
        tests = (each for each in self._own if self._nodes[each.unique_id].resource_type == "test")
        for table, own in map_reduce(tests, lambda e: tested_by(self._nodes[e.unique_id])).items():
            if table and table in self._definitions.manifest.tables:
                needs = [of_test(self._definitions.manifest, each.unique_id) for each in own]
                columns = sorted(
                    {e.expression for named, _ in needs for e in named if e.table == table}
                )
                sql = f"select {', '.join(columns)} from {self._definitions.relation(table)}"
                checks = list(map(self._of_test, own))
                yield from self._checking(
                    table, "test", own, checks, sql * all(is_all for _, is_all in needs)
                )

    def of_sources(self) -> Iterator[str]:
        for each in self._own:
            limit = (each.criteria or {}).get(
                "warn_after" if each.status == "warn" else "error_after"
            ) or {}
            check = {
                "assertion": "freshness",
                "name": "freshness",
                "success": each.status == "pass",
                "status": _OUTCOMES.get(each.status, "fail" if each.max_loaded_at else "error"),
                "severity": "warn" if each.status == "warn" else "error",
                "actual": each.max_loaded_at and f"its last row from {each.max_loaded_at[:19]}",
                "expected": limit.get("count")
                and f"one within {limit['count']} {limit.get('period')}s",
            }
            yield from self._checking(each.unique_id, "freshness", [each], [check], "")

    def _of_test(self, result: _Result) -> Json:
        node = self._nodes[result.unique_id]
        return {
            "assertion": (node.test_metadata or {}).get("name") or node.name,
            "name": node.name,
            "column": node.column_name,
            "success": result.status == "pass",
            "status": _OUTCOMES.get(result.status, "error"),
            "severity": "warn"
            if result.status == "warn"
            else str(node.setting("severity")).lower(),
            "actual": None if result.failures is None else str(result.failures),
        }

    def _checking(
        self, table: str, ending: str, results: list[_Result], checks: list[Json], sql: str
    ) -> Iterator[str]:
        own, job = self._definitions, self._definitions.job_name(table)
        facets = {"jobType": job_type("test"), **(sql_facets(sql, own.origin) if sql else {})}
        read = own.dataset(table)._asdict() | {
            "inputFacets": {"dataQualityAssertions": facet(assertions=checks)}
        }
        parts = {
            "job": job | {"name": f"{job['name']}.{ending}", "facets": facets},
            "inputs": [read],
        }
        is_failed = any(each["status"] == "fail" and each["severity"] != "warn" for each in checks)
        return self._events(table, ending, parts, results, is_failed)

    def _events(
        self, key: str, kind: str, parts: Json, results: list[_Result], is_failed: bool
    ) -> Iterator[str]:
        metadata, job = self._results.metadata, parts["job"]
        stem = self._definitions.job_name(key)["name"].removesuffix(".snapshot").lower()
        known = self._reported.get((kind.upper(), stem)) or self._reported.get(
            (kind.upper(), key.lower())
        )
        own_id = uuid.uuid5(_RUN_IDS, f"{metadata.invocation_id or metadata.time} {job['name']}")
        if known:
            parts = parts | {"job": job | {"namespace": known.namespace, "name": known.name}}
        facets = {DBT_INVOCATION.name: facet(invocation_id=metadata.invocation_id)}
        run = {"runId": known.run_id if known else str(own_id), "facets": facets}
        times = [
            time_in(t)
            for r in results
            for e in r.timing
            for t in (e.started_at, e.completed_at)
            if t
        ]
        if not known:
            named = {
                "job": {
                    "namespace": job["namespace"],
                    "name": job["name"],
                    "facets": {"jobType": job["facets"]["jobType"]},
                }
            }
            yield event_text(
                "RunEvent", min(times, default=metadata.time), eventType="START", run=run, **named
            )
        if is_failed and (
            said := [str(e.message) for e in results if e.message and e.status != "pass"]
        ):
            facets["errorMessage"] = facet(message="\n".join(said), programmingLanguage="sql")
        ending = "FAIL" if is_failed else "COMPLETE"
        yield event_text(
            "RunEvent", max(times, default=metadata.time), eventType=ending, run=run, **parts
        )
