"""Reads Superset's export, a ZIP file with YAML for each dashboard, chart, dataset and database."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from lineage_backend.core.errors import BadInput
from lineage_backend.sql.dialects import dialect_of
from lineage_backend_client.dashboards import Chart, Dashboard
from ..source import SourceEvent
from ..sql_events import Json
from .superset_charts import ChartQuery
from .yaml_files import yaml_in

TOOL = "superset"
_KINDS = ("dashboards", "charts", "datasets", "databases")


class Export:
    """`dashboards` go by their ids. `namespace` takes the place of that of every connection."""

    def __init__(self, file: IO[bytes], namespace: str | None) -> None:
        self._namespace, self.faults = namespace, list[SourceEvent]()
        self._of_kind: dict[str, dict[str, Json]] = defaultdict(dict)
        paths = {}
        for kind, path, value in self._documents(file):
            self._of_kind[kind][value["uuid"]], paths[value["uuid"]] = value, path
        self.dashboards: dict[int, Dashboard] = {}
        for uuid, value in self._of_kind["dashboards"].items():
            try:
                self.dashboards[int(paths[uuid].stem.rpartition("_")[2])] = self._dashboard(value)
            except (LookupError, TypeError, ValueError, AttributeError, BadInput) as error:
                self._fault(
                    paths[uuid], f"it needs what the export lacks, or has in another form: {error}"
                )

    def _documents(self, file: IO[bytes]) -> Iterator[tuple[str, PurePosixPath, Json]]:
        """People unpack an export and pack it again, so it starts wherever its metadata.yaml is."""
        texts = _yaml_files(file)
        if not (roots := {path.parent for path in texts if path.name == "metadata.yaml"}):
            raise BadInput("is no export of Superset's: it has no metadata.yaml")
        for path, data in texts.items():
            kind = next((each.name for each in path.parents if each.parent in roots), None)
            if kind not in _KINDS:
                continue
            try:
                value = yaml_in(data)
                if not (isinstance(value, dict) and isinstance(value.get("uuid"), str)):
                    raise BadInput("it has no `uuid`")
            except BadInput as error:
                self._fault(path, str(error))
            else:
                yield kind, path, value

    def _fault(self, path: PurePosixPath, reason: str) -> None:
        self.faults.append(SourceEvent(len(self.faults) + 1, 1, "", f"{path}: {reason}"))

    def _dashboard(self, given: Json) -> Dashboard:
        boxes = (given.get("position") or {}).values()
        placed = [
            box["meta"] for box in boxes if isinstance(box, dict) and box.get("type") == "CHART"
        ]
        settings = (given.get("metadata") or {}).get("native_filter_configuration") or ()
        filters = [
            (own, t) for own in settings for t in own.get("targets") or () if t.get("column")
        ]
        charts = []
        # Charts that have no place in the layout are exported in another order each time.
        for meta in sorted((e for e in placed if e.get("uuid")), key=lambda e: e["uuid"]):
            chart = self._of_kind["charts"][meta["uuid"]]
            columns = [
                t["column"]["name"]
                for own, t in filters
                if meta.get("chartId") not in (own.get("scope") or {}).get("excluded", ())
            ]
            title = meta.get("sliceNameOverride") or chart["slice_name"]
            charts.append(self._chart(title, chart["dataset_uuid"], _settings(chart), columns))
        for own, target in (each for each in filters if each[1].get("datasetUuid")):
            asked = {
                key: own.get(key) for key in ("adhoc_filters", "granularity_sqla", "sortMetric")
            }
            title, column = f"Filter {own.get('name') or ''}", target["column"]["name"]
            charts.append(
                self._chart(title, target["datasetUuid"], asked | {"groupby": column}, [])
            )
        title = given.get("dashboard_title") or "Untitled"
        return Dashboard(title, charts, description=given.get("description"))

    def _chart(self, title: str, dataset_id: str, settings: Json, filtered_by: list[str]) -> Chart:
        # SQLAlchemy is slow to import, and most commands do without it.
        from ..databases.address import address_of

        dataset = self._of_kind["datasets"][dataset_id]
        uri = self._of_kind["databases"][dataset["database_uuid"]]["sqlalchemy_uri"]
        address = address_of(uri, None, self._namespace)
        dialect = dialect_of(address.engine.scheme, None, [address.namespace])
        query = ChartQuery(dataset, dialect)
        sql = query.sql(settings, list(filter(query.has_column, filtered_by)))
        database = dataset.get("catalog") or address.database
        return Chart(
            title, sql, address.namespace, database or None, dataset.get("schema"), dialect or None
        )


def _yaml_files(file: IO[bytes]) -> dict[PurePosixPath, bytes]:
    """Windows may write backslashes, and macOS adds a hidden twin of each file."""
    try:
        archive = ZipFile(file)
        paths = {PurePosixPath(name.replace("\\", "/")): name for name in archive.namelist()}
        return {
            path: archive.read(name)
            for path, name in paths.items()
            if path.suffix == ".yaml" and not path.name.startswith("._")
        }
    except BadZipFile as error:
        raise BadInput(f"is no export of Superset's: {error}") from None


def _settings(chart: Json) -> Json:
    """Older versions export them as one text."""
    given: Any = chart.get("params") or {}
    return dict(json.loads(given) if isinstance(given, str) else given)
