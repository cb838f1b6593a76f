"""The events that `load` makes of a dbt `target/` folder. Its manifest is the whole project."""

from collections import Counter
from collections.abc import Iterator

from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.facets import DBT_PROJECT, DROP
from ..sql_events import Json, SqlOrigin, event_text, facet, job_deletion_text, lifecycle_facets
from .definitions import Definitions, job_type
from .manifest import BUILT, Manifest, digest_of
from .production import AskForProject, SavedNode, is_same_table, known_of, loaded_before
from .results import Results, Runs


class DbtLoading:
    """`uncompiled` are the models for which neither the manifest nor the graph has today's SQL."""

    def __init__(self, manifest: Manifest, origin: SqlOrigin, ask: AskForProject) -> None:
        self._manifest, self._definitions = manifest, Definitions(manifest, origin, {})
        results = manifest.beside("run_results.json", Results)
        self._results = results if results and results.has_run else None
        self._known, packages = known_of(
            manifest, ask, self._results.metadata if self._results else None
        )
        self._nodes = {
            key: self._saved(key) for key in [*manifest.tables, *manifest.of_kind("exposure")]
        }
        built = {
            each.dataset
            for key, each in self._nodes.items()
            if manifest.nodes[key].schema and each.job
        }
        self._before = loaded_before(self._known, packages, built)
        self._left_as_it_is = {
            key for key in self._nodes if self._is_uncompiled(key) and self._is_as_before(key)
        }
        self.uncompiled = [
            manifest.nodes[key].name
            for key in self._nodes
            if self._is_uncompiled(key) and key not in self._left_as_it_is
        ]

    def events(self) -> Iterator[str]:
        manifest, own, time = self._manifest, self._definitions, self._manifest.metadata.time
        yield from self._retirements(time - 1)
        for key in self._nodes:
            node, dataset = manifest.nodes[key], own.described(key)
            if node.resource_type in ("source", "seed") or key in self._left_as_it_is:
                yield event_text("DatasetEvent", time, dataset=dataset)
                continue
            if not node.schema:
                # It may have been dropped by an earlier load.
                dataset["facets"] |= lifecycle_facets("CREATE") if self._is_back(key) else {}
            yield event_text("JobEvent", time, **own.job(key, node.sql) | {"outputs": [dataset]})
        if self._results:
            runs = Runs(own, self._results, self._known.jobs)
            yield from (*runs.of_models(), *runs.of_tests())
        if freshness := manifest.beside("sources.json", Results):
            yield from Runs(own, freshness, []).of_sources()
        yield event_text("JobEvent", time, job=self._project_job())

    def _saved(self, key: str) -> SavedNode:
        node, own = self._manifest.nodes[key], self._definitions
        job = None if node.resource_type == "source" else tuple(own.job_name(key).values())
        return SavedNode(
            key,
            *own.dataset(key),
            job,
            self._manifest.code_digest(key),
            node.rows_settings,
            node.place,
            node.enforced_types,
        )

    def _is_uncompiled(self, key: str) -> bool:
        node = self._manifest.nodes[key]
        return node.resource_type in BUILT and node.language == "sql" and not node.sql

    def _is_as_before(self, key: str) -> bool:
        """An event without its SQL would take the column lineage from the job."""
        before = self._before.nodes.get(key)
        return bool(
            before
            and before.code in ("", self._nodes[key].code)
            and is_same_table(before, self._nodes[key])
        )

    def _is_back(self, key: str) -> bool:
        return bool(self._before.load and key in self._before.load.saved["gone"])

    def _retirements(self, time: int) -> Iterator[str]:
        """dbt leaves the table of a deleted model where it is, and so it is not dropped here."""
        for before in self._before.nodes.values():
            now = self._nodes.get(before.id)
            if now and is_same_table(before, now):
                continue
            yield from (job_deletion_text(*job, time) for job in self._before.jobs_of(before))
            is_virtual = not before.id.startswith((*BUILT, "seed", "source"))
            facets = {"dbt_exposures": facet(exposures=[])} | (
                lifecycle_facets(DROP) if is_virtual else {}
            )
            yield event_text(
                "DatasetEvent", time, dataset=before.dataset._asdict() | {"facets": facets}
            )

    def _project_job(self) -> Json:
        manifest, load = self._manifest, self._before.load
        places = Counter(".".join(n.parts[:-1]) for n in manifest.of_kind(*BUILT, "seed").values())
        name = (
            f"project.{manifest.project}.{next(iter(places.most_common(1)), ('',))[0]} "
            f"({self._definitions.origin.namespace})"
        )
        job = (
            JobName(load.job.namespace, load.job.name)
            if load
            else JobName(self._definitions.origin.job_namespace or "dbt", name)
        )
        gone = {*(load.saved["gone"] if load else ()), *self._before.nodes} - self._nodes.keys()
        saved = {
            "nodes": list(self._nodes.values()),
            "tests": sorted(map(digest_of, manifest.of_kind("test"))),
            "gone": sorted(
                each for each in gone if not each.startswith((*BUILT, "seed", "source"))
            ),
        }
        return job._asdict() | {
            "facets": {"jobType": job_type("project"), DBT_PROJECT.name: facet(saved=saved)}
        }
