"""What people wrote. It is kept by Amundsen's key, where no replay and no load replaces it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import msgpack

from lineage_backend.amundsen.resources import Edit, EditField, Resource
from lineage_backend.core.roles import CALLER
from lineage_backend.core.times import now
from ..connection.cypher_files import cypher
from ..connection.database import Runner
from ..connection.ids import digest, resource_id

_Subject = TypeVar("_Subject")
NAMING_USERS = ("owner", "follow", "profile")


class Made(NamedTuple):
    edit: Edit
    time: int
    by: str | None


def write(transaction: Runner, resources: Iterable[Resource], edit: Edit) -> None:
    """The caller holds the write lock."""
    rows = [row_of(resource, edit) for resource in resources]
    transaction.run(cypher("edits/merge"), rows=rows, time=now(), by=CALLER.get())


def forget(
    transaction: Runner,
    resources: Iterable[Resource],
    field: EditField,
    column: str | None = None,
    names: list[str] | None = None,
) -> None:
    """Remove edits, so that what lies beneath shows again. The caller holds the write lock."""
    ids = list(map(resource_id, resources))
    transaction.run(cypher("edits/delete"), ids=ids, field=field, column=column, names=names)


def row_of(resource: Resource, edit: Edit) -> dict[str, object]:
    names_user = edit.field in NAMING_USERS and edit.value is not None
    return {
        "id": digest(msgpack.encode([resource_id(resource), edit._replace(value=None)])),
        "resource": resource_id(resource),
        "user": resource_id(Resource("User", edit.name)) if names_user else None,
        **resource._asdict(),
        **edit._asdict(),
    }


def of(
    runner: Runner, known_as: Mapping[_Subject, Sequence[Resource]]
) -> dict[_Subject, list[Edit]]:
    """Return each subject's edits under any of its keys, the latest last."""
    ids = {subject: {*map(resource_id, resources)} for subject, resources in known_as.items()}
    stored = _stored(runner, set().union(*ids.values()))
    return {subject: [e.edit for e in _in_turn(stored, own)] for subject, own in ids.items()}


def made(runner: Runner, resources: Iterable[Resource]) -> list[Made]:
    """The latest comes last."""
    ids = set(map(resource_id, resources))
    return _in_turn(_stored(runner, ids), ids)


def _stored(runner: Runner, ids: set[str]) -> dict[str, list[tuple[int, Made]]]:
    stored = defaultdict(list)
    rows = runner.run(cypher("edits/list_of_resources"), ids=list(ids)) if ids else []
    for resource, turn, time, by, *edit in rows:
        # What a commit is adding right now can read as nulls.
        if turn is not None:
            stored[resource].append((turn, Made(Edit(*edit), time, by)))
    return stored


def _in_turn(stored: dict[str, list[tuple[int, Made]]], ids: set[str]) -> list[Made]:
    return [e for _, e in sorted((e for i in ids for e in stored[i]), key=lambda e: e[0])]


def naming(runner: Runner, users: Iterable[str]) -> dict[str, list[tuple[EditField, Resource]]]:
    """Return what each user was made an owner or a follower of, and their own profile."""
    ids = {resource_id(Resource("User", user)): user for user in users}
    found = defaultdict(list)
    for user, field, *resource in runner.run(cypher("edits/list_of_users"), ids=list(ids)):
        found[ids[user]].append((field, Resource(*resource)))
    return found


def users_named(runner: Runner) -> list[Resource]:
    return [Resource("User", key) for (key,) in runner.run(cypher("edits/list_users"))]
