"""The events that `check` makes of a pull request's `target/` folder, under production's names."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from lineage_backend.core.decoding import as_text
from lineage_backend.core.errors import BadInput
from lineage_backend.naming.dashboards import dashboard_name
from lineage_backend.naming.keys import table_key
from lineage_backend.openlineage.facets import PROPOSAL, Need, Proposed
from ..sql_events import Json, SqlOrigin, event_text, facet, job_deletion_text, sql_facets
from .definitions import Definitions
from .manifest import BUILT, SEMANTIC, Manifest, Node, digest_of, package_of
from .needs import of_settings, of_test
from .production import (
    AskForProject,
    SavedNode,
    is_same_table,
    known_of,
    names_in_production,
    to_compare_with,
)

_FAILS_ON = {"ignore": "loss", "fail": "any"}
_DEPENDS_ON_MORE = re.compile(r"\b(?:var|env_var|run_query|star|get_columns_in_relation)\s*\(")


class DbtCheck:
    """`given` has the options, which choose among the places where the graph has the project."""

    def __init__(
        self,
        manifest: Manifest,
        given: SqlOrigin,
        origin: Callable[[], SqlOrigin],
        ask: AskForProject,
    ) -> None:
        known, packages = known_of(manifest, ask, None)
        self._manifest, self._time = manifest, manifest.metadata.time
        self._production = there = to_compare_with(known, packages, given.namespace, given[2:4])
        built = next(
            (each for each in there.nodes.values() if each.id.startswith((*BUILT, "seed"))), None
        )
        own = (
            given._replace(
                namespace=built.namespace, job_namespace=built.job[0] if built.job else None
            )
            if built
            else origin()
        )
        self._definitions = Definitions(manifest, own, names_in_production(manifest, there))

    def events(self) -> Iterator[str]:
        manifest = self._manifest
        self._require_compiled()
        for key, node in manifest.tables.items():
            if node.resource_type in (*BUILT, *SEMANTIC):
                yield self._model(key, node)
            elif node.resource_type == "seed":
                yield from self._seed(key, node)
            elif manifest.catalog_columns(key):
                yield event_text(
                    "DatasetEvent", self._time, dataset=self._definitions.described(key)
                )
        yield from self._no_longer_built()
        yield from self._tests_and_settings()

    def _require_compiled(self) -> None:
        """Slim CI compiles only what has changed. Where that is not known, it is trusted."""
        models = {
            k: n
            for k, n in self._manifest.tables.items()
            if n.resource_type in BUILT and n.language == "sql"
        }
        has_any = any(node.sql for node in models.values())
        for key in (key for key, node in models.items() if not node.sql):
            saved = self._production.nodes.get(key)
            has_changed = self._has_changed(key) or self._contract_changes(key)
            if not saved or has_changed or not (saved.code or has_any):
                raise BadInput(
                    f"its SQL is not all compiled, so it cannot be checked: {models[key].name} "
                    "may have changed; run `dbt compile`, or select it too"
                )

    def _has_changed(self, key: str) -> bool:
        saved = self._production.nodes.get(key)
        return bool(saved and saved.code and saved.code != self._manifest.code_digest(key))

    def _contract_changes(self, key: str) -> tuple[str, ...]:
        saved, new = self._production.nodes.get(key), self._manifest.tables[key].enforced_types
        if not (saved and saved.code and new):
            return ()
        old = {(name, kind) for name, kind in saved.enforced_types}
        return tuple(sorted({name for name, _ in old.symmetric_difference(new)}))

    def _model(self, key: str, node: Node) -> str:
        saved, raw = self._production.nodes.get(key), node.raw_code or ""
        # Its SQL differs with whether its table exists.
        is_as_before = (
            saved
            and saved.code
            and self._stays(saved)
            and "is_incremental" in raw
            and not (self._has_changed(key) or self._contract_changes(key))
        )
        parts = self._definitions.job(
            key, None if is_as_before and not _DEPENDS_ON_MORE.search(raw) else node.sql
        )
        is_built, is_resettled = (
            node.resource_type in BUILT,
            saved and saved.rows_settings not in ("", node.rows_settings),
        )
        is_incremental = (
            node.materialized == "incremental" and node.setting("full_refresh") is not True
        )
        about = Proposed(
            file=node.original_file_path,
            selector=_selector(node) if is_built else "",
            changes_rows="a changed setting, such as a key or a hook" if is_resettled else "",
            contract=tuple(node.enforced_types),
            contract_changes=self._contract_changes(key),
            lacks_earlier_contract=bool(node.enforced_types and saved and not saved.code),
            fails_on=_FAILS_ON.get(node.setting("on_schema_change") or "ignore", "")
            * is_incremental,
            keeps_history=node.resource_type == "snapshot",
            doubt="it is Python, and has changed"
            * (node.language != "sql" and self._has_changed(key)),
        )
        return self._event(parts, about)

    def _seed(self, key: str, node: Node) -> Iterator[str]:
        if key in self._production.nodes and not self._has_changed(key):
            return
        names = []
        with (
            suppress(OSError, csv.Error, UnicodeError),
            as_text((self._manifest.folder.parent / node.original_file_path).open("rb")) as text,
        ):
            names = next(csv.reader(text, delimiter=node.setting("delimiter") or ","), [])
        listed = ", ".join(f"{self._definitions.quoted(each.strip())} text" for each in names)
        sql = f"create table {self._definitions.relation(key)} ({listed})" if names else None
        has_changed = self._has_changed(key)
        about = Proposed(
            file=node.original_file_path,
            selector=node.name,
            changes_rows="a changed file" * has_changed,
            doubt="its file has changed, and is not beside target/" * (has_changed and not names),
        )
        yield self._event(self._definitions.job(key, sql), about)

    def _stays(self, saved: SavedNode) -> bool:
        if saved.id not in self._manifest.tables:
            return saved.id in self._manifest.of_kind("exposure")
        return is_same_table(saved, SavedNode(saved.id, *self._definitions.dataset(saved.id), None))

    def _no_longer_built(self) -> Iterator[str]:
        """Its table would stay, with rows that grow stale, which is no better than a DROP."""
        production, origin = self._production, self._definitions.origin
        for saved in (
            each for each in production.nodes.values() if each.job and not self._stays(each)
        ):
            if saved.id.startswith("exposure.") and saved.id in self._manifest.disabled:
                continue
            yield from (job_deletion_text(*job, self._time) for job in production.jobs_of(saved))
            if not saved.id.startswith("exposure."):
                name = ".".join(
                    self._definitions.quoted(each.strip('"')) for each in saved.table.split(".")
                )
                facets = sql_facets(
                    f"drop table {name}", SqlOrigin(saved.namespace, origin.dialect)
                )
                node, job = (
                    self._manifest.nodes.get(saved.id),
                    {"namespace": "dbt", "name": f"no {saved.id}", "facets": facets},
                )
                yield self._event(
                    {"job": job}, Proposed(file=node.original_file_path if node else saved.id)
                )

    def _tests_and_settings(self) -> Iterator[str]:
        """The manifest has all the tests, and so takes the place of those that have run."""
        manifest, production, needs = self._manifest, self._production, list[Need]()
        yield from (
            job_deletion_text(e.namespace, e.name, self._time)
            for e in production.jobs
            if e.kind == "TEST"
        )
        for key, node in manifest.nodes.items():
            if node.resource_type == "test":
                named, is_all = of_test(manifest, key)
                is_new = bool(production.load) and digest_of(key) not in production.tests
                if node.sql and not is_all:
                    yield self._reading(
                        f"the test {node.name}", self._definitions.respelled(node.sql), node
                    )
            else:
                named = list(of_settings(key, node)) if key in manifest.tables else []
                saved = production.nodes.get(key)
                is_new = (
                    not saved
                    or saved.rows_settings not in ("", node.rows_settings)
                    or self._has_changed(key)
                )
            for each in named:
                table = self._definitions.dataset(each.table)
                if each.column:
                    needs.append(
                        Need(
                            *table,
                            each.column,
                            each.by,
                            node.original_file_path,
                            is_new,
                            each.picks_rows,
                        )
                    )
                else:
                    yield self._reading(
                        each.by,
                        f"select {each.expression} from {self._definitions.relation(each.table)}",
                        node,
                    )
        exposures = [
            *manifest.of_kind("exposure"),
            *(e for e in manifest.disabled if e.startswith("exposure.")),
        ]
        about = Proposed(
            needs=tuple(needs),
            dashboard_prefix=table_key(
                dashboard_name("dbt", manifest.project, "exposures", "_")
            ).rpartition("/")[0]
            + "/",
            dashboards=frozenset(
                table_key(dashboard_name("dbt", package_of(e), "exposures", e.rpartition(".")[2]))
                for e in exposures
            ),
        )
        yield self._event(
            {"job": {"namespace": "dbt", "name": manifest.project, "facets": {}}}, about
        )

    def _reading(self, name: str, sql: str, node: Node) -> str:
        job = {
            "namespace": "dbt",
            "name": name,
            "facets": sql_facets(sql, self._definitions.origin),
        }
        return self._event({"job": job}, Proposed(file=node.original_file_path, only_reads=True))

    def _event(self, parts: Json, about: Proposed) -> str:
        parts["job"]["facets"][PROPOSAL.name] = facet(**msgspec.to_builtins(about))
        return event_text("JobEvent", self._time, **parts)


def _selector(node: Node) -> str:
    return node.name if node.version is None else f"{node.name}.v{node.version}"
