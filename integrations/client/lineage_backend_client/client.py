"""A method for each of the service's own routes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar, cast

import msgspec

from .connection import Connection
from .dashboards import Dashboard, events_of
from .decoding import decoded
from .errors import LineageError
from .replies.alerts import Alert, AlertRule, AlertStep
from .replies.changes import AffectedKind, Diff, Impact, Tagged
from .replies.common import RunState
from .replies.corrections import CorrectedEdge, Corrections
from .replies.datasets import DatasetList, DatasetSort, Matches, Overview
from .replies.graph import DatasetReply, GraphReply, PathReply
from .replies.health import Checks, Explanation, Status, TroubledDataset, Unused
from .replies.intake import BatchReport, LoadResult, Staleness
from .replies.jobs import JobDetails, JobList, JobSort, RunDetails
from .replies.names import DryRun, NameMeaning
from .replies.sql import Coverage, DbtProject, LoadedJob, SqlCheck
from .replies.usage import SourceState, Usage

Time = datetime | str
Direction = Literal["upstream", "downstream", "both"]
Json = Mapping[str, Any]
_Reply = TypeVar("_Reply")


class Client(Connection):
    """A `name` is a dataset's name, a unique end of it, its key, or a job's name.

    An argument that is None is left to the server's default.
    """

    def send(self, event: Json) -> list[str]:
        """Store one OpenLineage event, and return the warnings."""
        return self._post(list[str], "lineage", event, under="warnings")

    def send_batch(self, events: Iterable[Json]) -> BatchReport | None:
        """Return None if every event was taken without a warning."""
        reply = self.call("POST", "/api/v1/lineage/batch", data=msgspec.json.encode(list(events)))
        return self._decoded(BatchReport, reply.content) if reply.content else None

    def send_dashboards(
        self, tool: str, site: str, dashboards: Iterable[Dashboard]
    ) -> BatchReport | None:
        """Each takes the place of the one with its group and title."""
        return self.send_batch(events_of(tool, site, dashboards, datetime.now(UTC).isoformat()))

    def export(self) -> Iterator[dict[str, Any]]:
        return self.stream_lines("GET", "/api/v1/events/export")

    def lineage(
        self,
        name: str,
        *,
        namespace: str | None = None,
        column: str | None = None,
        direction: Direction = "both",
        depth: int = 1,
        limit: int | None = None,
        include_indirect: bool = False,
        include_deleted: bool = False,
        include_retired: bool = False,
        include_jobs: bool = False,
        include_parents: bool = False,
        include_filters: bool = False,
        count_neighbours: bool = False,
        as_of: Time | None = None,
        since: Time | None = None,
    ) -> GraphReply:
        return self._get(GraphReply, "graph/lineage", locals())

    def dataset(self, name: str, *, namespace: str | None = None) -> DatasetReply:
        return self._get(DatasetReply, "graph/dataset", locals())

    def overview(
        self, name: str, *, namespace: str | None = None, as_of: Time | None = None
    ) -> Overview:
        return self._get(Overview, "graph/overview", locals())

    def datasets(
        self,
        *,
        namespace: str | None = None,
        folder: str | None = None,
        owner: str | None = None,
        tag: str | None = None,
        sort: DatasetSort | None = None,
        descending: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> DatasetList:
        return self._get(DatasetList, "graph/datasets", locals())

    def search(
        self, q: str, *, limit: int | None = None, offset: int = 0, include_deleted: bool = False
    ) -> Matches:
        return self._get(Matches, "graph/search", locals())

    def jobs(
        self,
        q: str = "",
        *,
        namespace: str | None = None,
        state: RunState | None = None,
        owner: str | None = None,
        sort: JobSort | None = None,
        descending: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> JobList:
        return self._get(JobList, "graph/jobs", locals())

    def job(
        self, name: str, *, namespace: str | None = None, limit: int | None = None, offset: int = 0
    ) -> JobDetails:
        return self._get(JobDetails, "graph/job", locals())

    def run(self, run_id: str) -> RunDetails:
        return self._get(RunDetails, "graph/run", locals())

    def status(self, *, as_of: Time | None = None) -> Status:
        return self._get(Status, "graph/status", locals())

    def trouble(self, keys: Sequence[str]) -> list[TroubledDataset]:
        """Return those of the datasets that are at or below a root cause of `status`."""
        return self._post(list[TroubledDataset], "graph/trouble", {"keys": keys}, under="datasets")

    def why(
        self,
        name: str,
        *,
        namespace: str | None = None,
        depth: int = 0,
        limit: int | None = None,
        as_of: Time | None = None,
        since: Time | None = None,
    ) -> Explanation:
        return self._get(Explanation, "graph/why", locals())

    def checks(
        self, name: str, *, namespace: str | None = None, as_of: Time | None = None
    ) -> Checks:
        return self._get(Checks, "graph/checks", locals())

    def unused(self, *, since: Time | None = None, days: int | None = None) -> Unused:
        return self._get(Unused, "graph/unused", locals())

    def impact(
        self,
        name: str | Sequence[str],
        *,
        namespace: str | None = None,
        column: str | None = None,
        kind: Sequence[AffectedKind] = (),
        pattern: Sequence[str] = (),
        depth: int = 0,
        since: Time | None = None,
        limit: int | None = None,
    ) -> Impact:
        return self._get(Impact, "graph/impact", locals())

    def diff(
        self,
        name: str,
        start: Time,
        end: Time | None = None,
        *,
        namespace: str | None = None,
        direction: Direction = "both",
        depth: int = 1,
    ) -> Diff:
        return self._get(Diff, "graph/diff", locals())

    def path(
        self,
        start: str,
        end: str,
        *,
        from_column: str | None = None,
        to_column: str | None = None,
        include_indirect: bool = False,
        include_deleted: bool = False,
        include_retired: bool = False,
        as_of: Time | None = None,
        since: Time | None = None,
        limit: int | None = None,
    ) -> PathReply:
        return self._get(PathReply, "graph/path", locals())

    def tagged(self, tag: str, *, limit: int | None = None) -> Tagged:
        return self._get(Tagged, "graph/tagged", locals())

    def coverage(
        self, *, namespace: str | None = None, source: str | None = None, limit: int | None = None
    ) -> Coverage:
        return self._get(Coverage, "sql/coverage", locals())

    def loaded_jobs(self, namespace: str, source: str) -> list[LoadedJob]:
        return self._get(list[LoadedJob], "sql/files", locals(), under="jobs")

    def usage(self, name: str, *, namespace: str | None = None) -> Usage:
        return self._get(Usage, "graph/usage", locals())

    def source_state(self, source: str, namespace: str, names: Sequence[str] = ()) -> SourceState:
        """Say what the last sync of a source has left, and how the graph differs from `names`."""
        return self._post(SourceState, "sources/state", _given(locals()))

    def dbt_project(
        self, project: str, *, invocation: str | None = None, ended: Time | None = None
    ) -> DbtProject:
        return self._get(DbtProject, "sql/dbt-project", locals())

    def check_sql(self, events: Iterable[Json], *, tags: Sequence[str] = ()) -> SqlCheck:
        """With `tags`, it also says which tables would newly get values that have one."""
        body, asked = msgspec.json.encode(list(events)), {"tag": tags}
        reply = self.call("POST", "/api/v1/sql/check", data=body, params=asked)
        return self._decoded(SqlCheck, reply.content)

    def corrections(self) -> list[CorrectedEdge]:
        return self._get(list[CorrectedEdge], "corrections", {}, under="edges")

    def correct(self, corrections: Corrections) -> list[CorrectedEdge]:
        """Return all the corrected edges that then stand."""
        return self._post(list[CorrectedEdge], "corrections", corrections, under="edges")

    def try_alerts(
        self, rules: Sequence[AlertRule], as_of: Time, open_alerts: Sequence[Alert] = ()
    ) -> AlertStep:
        """Say what the rules would have sent at that time. Nothing is sent."""
        body = {"rules": rules, "as_of": as_of, "open": open_alerts}
        return self._post(AlertStep, "alerts/dry-run", body)

    def note_cause(self, cause: str, note: str = "", *, muted_until: Time | None = None) -> None:
        """Take the `id` of a cause in `status`. With neither, the last note is taken back."""
        self.call("POST", "/api/v1/alerts/notes", data=msgspec.json.encode(_given(locals())))

    def explain_name(self, namespace: str, name: str) -> NameMeaning:
        asked = {"namespace": namespace, "name": name}
        return self._decoded(
            NameMeaning, self.call("GET", "/api/v1/names/explain", params=asked).content
        )

    def try_names(self, names: Json, key_rules: Sequence[Json] = ()) -> DryRun:
        """Say what these naming settings would merge or split."""
        body = {"names": names, "key_rules": key_rules}
        *_, last = self._lines("POST", "/api/v1/names/dry-run", json=body)
        return self._decoded(DryRun, last)

    def load_rows(
        self, published_tag: str, nodes: Sequence[Json] = (), relations: Sequence[Json] = ()
    ) -> LoadResult:
        """Merge databuilder's rows."""
        body = {"published_tag": published_tag, "nodes": nodes, "relations": relations}
        return self._post(LoadResult, "databuilder/rows", body)

    def remove_stale(
        self,
        published_tag: str,
        *,
        nodes: Sequence[str] = (),
        relations: Sequence[str] = (),
        max_percent: float = 5,
        max_percent_of: Mapping[str, float] | None = None,
        dry_run: bool = False,
    ) -> list[Staleness]:
        """Remove databuilder's rows that have an earlier tag."""
        body = _given(locals())
        return self._post(list[Staleness], "databuilder/remove-stale", body, under="targets")

    def _get(self, kind: type[_Reply], route: str, arguments: Json, under: str = "") -> _Reply:
        reply = self.call("GET", f"/api/v1/{route}", params=_given(arguments))
        return self._decoded(kind, reply.content, under)

    def _post(self, kind: type[_Reply], route: str, body: object, under: str = "") -> _Reply:
        reply = self.call("POST", f"/api/v1/{route}", data=msgspec.json.encode(body))
        return self._decoded(kind, reply.content, under)

    def _decoded(self, kind: type[_Reply], body: bytes, under: str = "") -> _Reply:
        try:
            value = msgspec.json.decode(body)
            return cast(_Reply, decoded(value[under] if under else value, kind))
        except (msgspec.DecodeError, KeyError, TypeError) as error:
            raise LineageError(
                f"{self.url} did not answer as this client expects: {error}"
            ) from None


def _given(arguments: Json) -> dict[str, Any]:
    """Turn a method's arguments into its route's."""
    renamed = {"name": "find", "start": "from", "end": "to"}
    return {renamed.get(k, k): v for k, v in arguments.items() if v is not None and k != "self"}
