"""Reads and writes all that is stored and not derived: loads, edits, alerts, targets and events."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec

from lineage_backend.amundsen.resources import Edit, Resource
from lineage_backend.model import backup_records as records
from lineage_backend.model.backup_records import (
    AlertsRecord,
    EditRecord,
    LinkRecord,
    NodeRecord,
    Record,
    SentTo,
    TargetRecord,
)
from lineage_backend.openlineage.documents import on_one_line
from ..catalog import alerts, edits, loaded
from ..catalog.alerts import RuleState
from ..catalog.loaded import LinkId
from ..connection.cypher_files import cypher
from ..connection.database import Database, Runner
from ..connection.generations import lock_store
from ..connection.ids import resource_id
from ..connection.leases import Lease, names_held
from . import deliveries
from .event_log import Delivery, acknowledged, texts_of

# How the names of a running backup's leases start.
_HOLDS_OFF = "backup "
HOLDS_OFF_LOADS, HOLDS_OFF_REMOVALS = f"{_HOLDS_OFF}of loads ", f"{_HOLDS_OFF}of events "
_PAGE = 500
_OWN = ("@id", "@label", "@resource", "@type", "@reverse")


def lines(database: Database) -> Iterator[bytes]:
    """Yield the store as it was when the first line was asked for.

    Events go on arriving, and are left out. Loads wait until the loaded rows have been read, and
    whatever removes events waits until the end.
    """
    loads, removals = (
        Lease.of_ones_own(database, kind) for kind in (HOLDS_OFF_LOADS, HOLDS_OFF_REMOVALS)
    )
    count = 0
    with removals.held():
        with loads.held():
            number, rules, written = database.transact(_begin)
            cursors = deliveries.cursors(database)
            yield _line(records.Header(records.VERSION, rules))
            for record in chain(_loaded(database), written, _outbound(database)):
                count += 1
                yield _line(record)
            loads.check(database)
        for line in _event_lines(database, number, cursors):
            count += 1
            yield line
        removals.check(database)
    names_held(database, _HOLDS_OFF)
    yield _line(records.Footer(count))


def _outbound(runner: Runner) -> Iterator[Record]:
    yield from (TargetRecord(each.name, each.refused) for each in deliveries.targets(runner))
    for rule, state in alerts.of_every_rule(runner).items():
        yield AlertsRecord(rule, state.open, [*state.refused, *state.unsent])


def _event_lines(runner: Runner, backup: int, cursors: dict[str, int]) -> Iterator[bytes]:
    def has_had(target: str, event: Delivery) -> bool:
        is_passed = event.is_applied and (event.arrival or 0) <= cursors[target]
        return is_passed or target in event.sent_to

    last = SentTo(())
    for page in acknowledged(runner, backup=backup):
        for event_id, text in texts_of(runner, page):
            sent = SentTo(tuple(name for name in cursors if has_had(name, page[event_id])))
            if sent != last:
                yield _line(last := sent)
            yield records.EVENT_START + on_one_line(text).encode() + records.EVENT_END


def _begin(transaction: Runner) -> tuple[int, str | None, list[EditRecord]]:
    """The write lock waits out a load or a prune's step that began before the leases."""
    state = lock_store(transaction)
    [[number]] = transaction.run(cypher("backup/begin"))
    listed = _listed(transaction, "list_edits")
    return (
        number,
        state.live_rules,
        [EditRecord(*map(e.get, EditRecord.__struct_fields__)) for e in listed],
    )


def is_restoring(runner: Runner) -> bool:
    return bool(runner.run(cypher("backup/get_restoring"))[0][0])


def set_restoring(runner: Runner, is_under_way: bool) -> None:
    runner.run(cypher("backup/set_restoring"), restoring=is_under_way or None)


def is_empty(runner: Runner) -> bool:
    return not runner.run(cypher("backup/count_kept"))[0][0]


def restore(given: Sequence[Record], transaction: Runner) -> None:
    """A replay must follow, which derives what these bear on."""
    lock_store(transaction)
    nodes = (each for each in given if isinstance(each, NodeRecord))
    loaded.merge_nodes(
        transaction, (loaded.new_node(Resource(n.label, n.key), n.properties) for n in nodes)
    )
    links = [each for each in given if isinstance(each, LinkRecord)]
    loaded.merge_links(transaction, {_link_id(link): _theirs(link.properties) for link in links})
    if written := [each for each in given if isinstance(each, EditRecord)]:
        rows = []
        for e in written:
            row = edits.row_of(Resource(e.label, e.key), Edit(e.field, e.name, e.value, e.column))
            rows.append(row | {"turn": e.turn, "time": e.time, "by": e.by})
        transaction.run(cypher("backup/merge_edits"), rows=rows, turn=max(e.turn for e in written))
    for each in given:
        if isinstance(each, TargetRecord):
            deliveries.add_target(transaction, each.name, each.refused)
        elif isinstance(each, AlertsRecord) and alerts.read(transaction, each.rule).is_empty:
            alerts.write(transaction, each.rule, RuleState(each.open, each.unsent))


def _loaded(runner: Runner) -> Iterator[Record]:
    for node in _listed(runner, "list_nodes"):
        yield NodeRecord(node["@label"], node["key"], _theirs(node))
    for start, end, link in (each for some in _listed(runner, "list_links") for each in some):
        yield LinkRecord(start, end, link["@type"], link["@reverse"], _theirs(link))


def _listed(runner: Runner, name: str) -> Iterator[Any]:
    after = ""
    while rows := runner.run(cypher(f"backup/{name}"), after=after, limit=_PAGE):
        yield from (found for _, found in rows)
        after = max(node or after for node, _ in rows)


def _theirs(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in sorted(properties.items()) if name not in _OWN}


def _link_id(link: LinkRecord) -> LinkId:
    start, end = (resource_id(Resource(*each)) for each in (link.start, link.end))
    return LinkId(start, end, link.forward, link.reverse)


def _line(record: object) -> bytes:
    return msgspec.json.encode(record) + b"\n"
