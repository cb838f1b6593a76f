"""Removes what later loads no longer hold."""

from __future__ import annotations

import logging

from databuilder import Scoped
from databuilder.task.base_task import Task
from pyhocon import ConfigTree

from lineage_backend_databuilder.connection import Connection, LineageBackendError, required_text

_log = logging.getLogger(__name__)


class LineageBackendStalenessRemovalTask(Task):  # type: ignore[misc]
    """Has the scope and the keys of `Neo4jStalenessRemovalTask`, with `url` for its endpoint."""

    def init(self, conf: ConfigTree) -> None:
        scope = self.get_scope()
        conf = Scoped.get_scoped_conf(conf, scope).with_fallback(conf)
        if "milliseconds_to_expire" in conf:
            raise LineageBackendError(f"{scope}.milliseconds_to_expire: use job_publish_tag")
        nodes, relations = conf.get_list("target_nodes", []), conf.get_list("target_relations", [])
        if not all(isinstance(target, str) for target in [*nodes, *relations]):
            raise LineageBackendError(f"{scope}: a target must be a name; no Cypher is taken")
        self._removal = {
            "published_tag": required_text(conf, scope, "job_publish_tag"),
            "nodes": nodes,
            "relations": relations,
            "max_percent": conf.get_float("staleness_max_pct", 5),
            "max_percent_of": dict(conf.get("staleness_max_pct_dict", {})),
            "dry_run": conf.get_bool("dry_run", False),
        }
        self._connection = Connection(conf, scope)

    def run(self) -> None:
        try:
            targets = self._connection.post("remove-stale", self._removal)["targets"]
        finally:
            self._connection.close()
        done = "Would remove" if self._removal["dry_run"] else "Removed"
        for each in targets:
            _log.info("%s %d of %d %s", done, each["stale"], each["total"], each["name"])

    def get_scope(self) -> str:
        return "task.remove_stale_data"
