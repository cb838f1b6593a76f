"""Stores the descriptions, tags, badges and owners that people set."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from lineage_backend.amundsen.resources import LISTED, Edit, EditField, Resource
from lineage_backend.core.errors import BadInput
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.store.catalog import earlier_keys, edits, search_index
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.connection.generations import Generations, View, lock_store
from .annotations import Annotations
from .charts import stated_dashboards
from .datasets import dataset_with_key
from .loaded_resources import loaded_with_key
from .users import User, known_users, user_page


class EditTarget(NamedTuple):
    """A resource, or a column of a table, as a request names it."""

    label: str
    key: str
    column: str | None = None


class _Found(NamedTuple):
    annotations: Annotations
    keys: list[Resource]
    dataset: DatasetName | None = None
    column: str | None = None


def annotations_of(view: View, target: EditTarget) -> Annotations:
    return _find(view, target).annotations


def write(target: EditTarget, edit: Edit, transaction: Runner) -> None:
    if edit.field != "description" and not edit.name.strip():
        raise BadInput(f"{edit.field}: must not be empty")
    generations = lock_store(transaction)
    found = _find(View(transaction, generations.answering()), target)
    _store(transaction, generations, found, edit._replace(column=found.column))


def write_if_unedited(target: EditTarget, edit: Edit, transaction: Runner) -> bool:
    """For an import: what people have since written or removed here stays. Say if it was new."""
    generations = lock_store(transaction)
    found = _find(View(transaction, generations.answering()), target)
    edit, [known] = (
        edit._replace(column=found.column),
        edits.of(transaction, {"": found.keys}).values(),
    )
    if is_new := all(each._replace(value=edit.value) != edit for each in known):
        _store(transaction, generations, found, edit)
    return is_new


def replace(
    target: EditTarget, wanted: Mapping[EditField, Mapping[str, str] | None], transaction: Runner
) -> None:
    """Give each field exactly these names and values. With None, what lies beneath shows again."""
    generations = lock_store(transaction)
    view = View(transaction, generations.answering())
    found = _find(view, target)
    for field in wanted:
        edits.forget(transaction, found.keys, field, found.column)
    beneath, new = _find(view, target).annotations, list[Edit]()
    known = {"owner": beneath.owners, "tag": beneath.shown_tags, "badge": beneath.badges}
    for field, values in wanted.items():
        if values is not None:
            new += (
                Edit(field, n, values.get(n), found.column)
                for n in {*known.get(field, ()), *values}
            )
    _store(transaction, generations, found, *new)


def put_user(given: User, transaction: Runner) -> tuple[User, bool]:
    """Set the fields that are given. Return the user, and whether they are new."""
    if not (key := (given.user_id or "").strip() or (given.email or "").strip()):
        raise BadInput("user_id: missing; give `user_id` or `email`")
    generations, user = lock_store(transaction), Resource("User", key)
    view = View(transaction, generations.answering())
    is_new = not known_users(view, [key])
    profile: dict[str, object] = {}
    for edit in edits.of(transaction, {key: [user]})[key]:
        profile |= msgspec.json.decode(edit.value or "{}")
    profile |= {f: v for f, v in msgspec.structs.asdict(given).items() if v not in (None, "", {})}
    text = msgspec.json.encode(profile).decode()
    _store(transaction, generations, _Found(Annotations(), [user]), Edit("profile", key, text))
    return user_page(view, key), is_new


def _find(view: View, target: EditTarget) -> _Found:
    is_stated = target.label == "Dashboard" and stated_dashboards(view, [target.key])
    if target.label != "Table" and not is_stated:
        annotations = loaded_with_key(view, target.label, target.key).annotations
        return _Found(annotations, [Resource(target.label, target.key)])
    table = dataset_with_key(view, target.key)
    keys = [*table.edit_keys, *table.merged_keys]
    if target.column is None:
        return _Found(table.annotations, keys, table.name)
    column = table.column(target.column)
    return _Found(column.annotations, keys, table.name, column_identity(column.name))


def _store(transaction: Runner, generations: Generations, found: _Found, *new: Edit) -> None:
    for edit in new:
        edits.write(transaction, found.keys, edit)
    shown_in = [resource for resource in found.keys if resource.label in LISTED]
    shown_in += (Resource("User", edit.name) for edit in new if edit.field in edits.NAMING_USERS)
    for generation in generations.both():
        view = View(transaction, generation)
        # The generation that is being built may give the dataset another key.
        rules, dataset = view.ids.rules, found.dataset
        renamed = [Resource("Table", rules.key(rules.meant_by(dataset)))] if dataset else []
        earlier_keys.link(view, found.keys)
        search_index.mark_stale(view, shown_in + renamed)
