"""Rows for datasets, locations, jobs and terms."""

from lineage_backend.events.keys import table_key
from lineage_backend.events.names import DatasetName
from lineage_backend.rules.datasets import DatasetSummary, updated_at
from lineage_backend.rules.jobs import JobSummary, LatestRun
from lineage_backend.rules.order import Stamped
from lineage_backend.rules.profiles import Profile, searchable
from lineage_backend.rules.resources import Resource
from lineage_backend.rules.terms import Term, TermSummary
from lineage_backend.store import packing
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.entries import stale_row
from lineage_backend.store.ids import Ids, sort_name

_NOTHING = Profile(0, 0)


def set_dataset(changes: Changes, old: DatasetSummary | None, new: DatasetSummary) -> None:
    if old == new:
        return
    ids, name = changes.ids, new.name
    before, after = (old and old.profile) or _NOTHING, new.profile or _NOTHING
    for identity in before.columns.keys() - after.columns.keys():
        changes.add("remove_nodes", ["Column", ids.column(name, identity)])
    for other in before.other_names - after.other_names:
        changes.add("remove_nodes", ["Alias", ids.alias(name, other)])
    dropped, key = new.life.deleted_at, ids.rules.key(name)
    state_changed = old is None or old.life.deleted_at != dropped
    if state_changed or after is _NOTHING or searchable(before) != searchable(after):
        changes.add("mark_entries", stale_row(ids, Resource("Table", key)))
    if after is _NOTHING:
        changes.add("remove_nodes", ["Alias", ids.alias(name, name)])
        changes.add("remove_nodes", ["Dataset", ids.dataset(name)])
        changes.add("count_members", [ids.namespace(name.namespace), -1, 0])
        return

    properties: dict[str, object] = {
        "summary": packing.DATASET.pack(new),
        "updated": updated_at(after, new.life),
        "dropped": dropped,
    }
    if old is None:
        listing = ids.namespace(name.namespace)
        properties |= _naming(ids, name, key)
        properties |= {"listing": listing, "sort_name": sort_name(name.name)}
        changes.add("count_members", [listing, 1, 0])
    columns = [
        [ids.column(name, identity), spelling.text]
        for identity, spelling in after.columns.items()
        if identity not in before.columns or before.columns[identity].text != spelling.text
    ]
    other_names = after.other_names - before.other_names
    if old is None and key != table_key(name):
        # The key that the dataset had before its key rule still leads to it.
        other_names |= {name}
    aliases = [[ids.alias(name, o), _naming(ids, o, table_key(o))] for o in other_names]
    row = {
        "id": ids.dataset(name),
        "properties": properties,
        "columns": columns,
        "aliases": aliases,
        "state_changed": state_changed,
    }
    changes.add("merge_datasets", row)


def set_claim(changes: Changes, location: DatasetName, claim: Stamped[DatasetName]) -> None:
    properties = location._asdict() | {
        "dataset": changes.ids.dataset(claim.value),
        "summary": packing.CLAIM.pack(claim),
    }
    changes.add("merge_claims", {"id": changes.ids.dataset(location), "properties": properties})


def set_job(changes: Changes, old: JobSummary | None, new: JobSummary) -> None:
    if old == new:
        return
    namespace, is_listed = changes.ids.namespace(new.name.namespace), not new.deleted
    run = new.latest_run._asdict() if new.latest_run else dict.fromkeys(LatestRun._fields)
    properties = {
        **new.name._asdict(),
        **run,
        "summary": packing.JOB.pack(new),
        "updated": new.latest_time,
        "deleted_until": new.deleted_until,
        "listing": namespace if is_listed else None,
        "listed_in": changes.ids.prefix if is_listed else None,
    }
    changes.add("merge_jobs", {"id": changes.ids.job(new.name), "properties": properties})
    if more := is_listed - (old is not None and not old.deleted):
        changes.add("count_members", [namespace, 0, more])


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
    return dataset._asdict() | {
        "key": key,
        "loose_key": ids.loose(key),
        "loose_name": ids.loose(dataset.name),
    }
