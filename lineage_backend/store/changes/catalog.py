"""Rows for datasets, locations, jobs and terms."""

from itertools import zip_longest

from more_itertools import chunked

from lineage_backend.amundsen.resources import Resource
from lineage_backend.model.checks import faults
from lineage_backend.model.dataset_metadata import NO_METADATA, DatasetMetadata, searchable
from lineage_backend.model.datasets import DatasetSummary, hidden_since, updated_at
from lineage_backend.model.definitions import SameNamed, TableFacts, as_callers_see
from lineage_backend.model.jobs import JobSummary, LatestRun
from lineage_backend.model.order import Stamped
from lineage_backend.model.terms import Term, TermSummary
from lineage_backend.model.uses import counts_by_user
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.look_alikes import last_word
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import SYNC_JOBS
from ..catalog.search_index import stale_row
from ..connection import packing
from ..connection.ids import Ids, sort_name
from .pending import LONGEST_LIST, Changes
from .saved_work import FollowUp

# It goes into four indexes.
_NEW_DATASET_WEIGHT = 4
_CHECKS_A_ROW = 10


def set_dataset(changes: Changes, old: DatasetSummary | None, new: DatasetSummary) -> None:
    if old == new:
        return
    ids, name, node = changes.ids, new.name, changes.ids.dataset(new.name)
    before, after = (old and old.metadata) or NO_METADATA, new.metadata or NO_METADATA
    dropped, was_dropped = (
        hidden_since(after, new.lifecycle),
        old and hidden_since(before, old.lifecycle),
    )
    if old and changes.ids.rules.reads_sql and before.declared_columns != after.declared_columns:
        changes.follow_ups.add(FollowUp("schema", name))
    if (old.facts if old else TableFacts()) != new.facts:
        changes.follow_ups.add(FollowUp("move", name))
    _set_exposures(changes, name, before, after)
    state_changed = old is None or was_dropped != dropped
    is_relisted = old and old.listed_by_sql != new.listed_by_sql
    if (
        state_changed
        or is_relisted
        or after is NO_METADATA
        or searchable(before) != searchable(after)
    ):
        changes.add("mark_entries", stale_row(ids, Resource("Table", ids.rules.key(name))))
        _set_columns(changes, name, before.columns, after.columns)
        _set_aliases(changes, name, before, after)
    if after is NO_METADATA:
        changes.add("remove_nodes", ["Dataset", node])
        changes.add("count_members", [ids.namespace(name.namespace), -1, 0])
        return

    properties = {"summary": packing.DATASET.pack(new), "updated": updated_at(after, new.lifecycle)}
    if old is None:
        listing = ids.namespace(name.namespace)
        properties |= _naming(ids, name, ids.rules.key(name))
        properties |= {"listing": listing, "sort_name": sort_name(name.name)}
        properties["last_word"] = ids.loose(last_word(name))
        changes.add("count_members", [listing, 1, 0])
    if dropped != was_dropped:
        properties["dropped"] = dropped
    if before.catalogs != after.catalogs:
        properties["catalogs"] = len(after.catalogs)
    if new.lifecycle.recent != (old.lifecycle.recent if old else ()):
        properties["written"] = list(new.lifecycle.recent) or None
    properties |= _marks_for_status(new, after)
    weight = (1 if old else _NEW_DATASET_WEIGHT) + len(after.checks) // _CHECKS_A_ROW
    changes.add("merge_datasets", [node, properties], weight)


def _marks_for_status(dataset: DatasetSummary, metadata: DatasetMetadata) -> dict[str, object]:
    signs, written = metadata.signs, dataset.lifecycle.last_time
    is_suspect = signs.is_suspect(dataset.lifecycle.recent, len(metadata.columns))
    has_fault = dataset.lacks_columns or any(faults(metadata.checks, written))
    return {
        "suspect": is_suspect or has_fault or None,
        "failed": signs.has_failed_lately(written) or None,
        "defined_by_sql": (written is not None and not metadata.declared_columns.is_firm) or None,
        "erratic": signs.is_erratic or None,
    }


def _set_columns(
    changes: Changes, name: DatasetName, before: dict[str, str], after: dict[str, str]
) -> None:
    node = changes.ids.dataset(name)
    for identity in before.keys() - after.keys():
        changes.add("remove_nodes", ["Column", changes.ids.column_of(node, identity)])
    new: list[list[str]] = []
    respelled: list[list[str]] = []
    for identity, text in after.items():
        if before.get(identity) != text:
            (respelled if identity in before else new).append(
                [changes.ids.column_of(node, identity), text]
            )
    parts = (chunked(each, LONGEST_LIST) for each in (new, respelled))
    for some_new, some_respelled in zip_longest(*parts, fillvalue=[]):
        weight = len(some_new) + len(some_respelled)
        changes.add("merge_columns", [node, some_new, some_respelled], weight)


def _set_aliases(
    changes: Changes, name: DatasetName, before: DatasetMetadata, after: DatasetMetadata
) -> None:
    ids = changes.ids

    def second_names(metadata: DatasetMetadata) -> frozenset[DatasetName]:
        # The key that the dataset had before its key rule still leads to it.
        is_ruled = ids.rules.keys.rules and ids.rules.key(name) != table_key(name)
        is_ruled = is_ruled and metadata is not NO_METADATA
        return metadata.other_names | {name} if is_ruled else metadata.other_names

    old, new = second_names(before), second_names(after)
    for other in old - new:
        changes.add("remove_nodes", ["Alias", ids.alias(name, other)])
    for other in new - old:
        naming = _naming(ids, other, table_key(other))
        changes.add("merge_aliases", [ids.alias(name, other), naming, ids.dataset(name)])


def _set_exposures(
    changes: Changes, name: DatasetName, before: DatasetMetadata, after: DatasetMetadata
) -> None:
    if before.exposures == after.exposures:
        return
    ids, kept = changes.ids, {exposure.key for exposure in after.exposures}
    for key in sorted({exposure.key for exposure in {*before.exposures} ^ {*after.exposures}}):
        changes.add("mark_entries", stale_row(ids, Resource("Dashboard", key)))
        if key in kept:
            changes.add("merge_exposures", [ids.exposure(key, name), ids.dataset(name)])
        else:
            changes.add("remove_nodes", ["Exposure", ids.exposure(key, name)])


def set_claim(changes: Changes, location: DatasetName, claim: Stamped[DatasetName]) -> None:
    properties = location._asdict() | {
        "dataset": changes.ids.dataset(claim.value),
        "summary": packing.CLAIM.pack(claim),
    }
    changes.add("merge_claims", {"id": changes.ids.dataset(location), "properties": properties})


def set_routines(changes: Changes, name: DatasetName, old: SameNamed, new: SameNamed) -> None:
    if old != new:
        properties = {"routines": packing.ROUTINES.pack(new) if new else None}
        changes.add("merge_claims", {"id": changes.ids.dataset(name), "properties": properties})
    if as_callers_see(old) != as_callers_see(new):
        changes.follow_ups.add(FollowUp("move", name))


def set_job(changes: Changes, old: JobSummary | None, new: JobSummary) -> None:
    if old == new:
        return
    run = new.latest_run._asdict() if new.latest_run else dict.fromkeys(LatestRun._fields)
    properties = run | {"summary": packing.JOB.pack(new), "updated": new.latest_time}
    properties["runs"] = new.runs
    if old is None:
        properties |= new.name._asdict()
    if new.owners != (old.owners if old else []):
        properties["owners"] = new.owners
    if new.shared_names:
        properties["shared_names"] = sorted(map(changes.ids.job, new.shared_names))
    if new.file:
        properties["source"] = changes.ids.source(new.name.namespace, new.file[1].source)
    if new.unread_sql:
        properties["unread_at"], properties["unread_for"] = new.unread_sql
        properties["unread_in"] = changes.ids.prefix
    if new.sql_marks[1:]:
        properties["earlier_sql_at"] = new.sql_marks[0][0]
    if new.deleted_until is not None:
        properties["deleted_until"] = new.deleted_until
    if new.scope:
        properties["source"] = changes.ids.source(SYNC_JOBS, "")
    if new.uses or new.only_reads:
        counts = {} if new.deleted else counts_by_user(new.uses)
        properties |= {"users": list(counts), "uses": [each.times for each in counts.values()]}
        properties["first_use"] = min((each.first for each in new.uses), default=None)
        properties["only_reads"] = new.only_reads or None
    if more := new.is_listed - (old is not None and old.is_listed):
        namespace = changes.ids.namespace(new.name.namespace)
        properties["listing"] = namespace if new.is_listed else None
        properties["listed_in"] = changes.ids.prefix if new.is_listed else None
        changes.add("count_members", [namespace, 0, more])
    changes.add("merge_jobs", [changes.ids.job(new.name), properties])


def set_read_by_people(changes: Changes, tables: set[DatasetName]) -> None:
    """Search ranks a table by its reads."""
    for name in sorted(tables):
        key = changes.ids.rules.key(name)
        changes.add("mark_entries", stale_row(changes.ids, Resource("Table", key)))


def set_term(changes: Changes, term: Term, old: TermSummary | None, new: TermSummary) -> None:
    if old == new:
        return
    uri_time, uri = new.uri or (None, None)
    properties = term._asdict() | {
        "listing": changes.ids.terms(term.kind),
        "sort_name": sort_name(term.name),
        "created": new.first_time,
        "uri_time": uri_time,
        "uri": uri,
    }
    changes.add("merge_terms", {"id": changes.ids.term(term), "properties": properties})


def _naming(ids: Ids, dataset: DatasetName, key: str) -> dict[str, object]:
    loose = {"loose_key": ids.loose(key), "loose_name": ids.loose(dataset.name)}
    return dataset._asdict() | loose | {"key": key}
