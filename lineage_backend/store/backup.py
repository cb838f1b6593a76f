"""Reads and writes all that is stored and not derived: loads, edits and events."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from lineage_backend.amundsen.resources import Edit, Resource
from lineage_backend.openlineage.documents import on_one_line
from . import backup_records as records
from . import edits, loaded
from .backup_records import EditRecord, LinkRecord, NodeRecord, Record
from .cypher_files import cypher
from .database import Runner
from .event_log import event_texts
from .generations import lock_store, read_generations
from .ids import resource_id
from .loaded import LinkId

_PAGE = 500
_OWN = ("@id", "@label", "@resource", "@type", "@reverse")


def lines(runner: Runner) -> Iterator[bytes]:
    """No snapshot: it holds all that was acknowledged before it began, and maybe more."""
    yield _line(records.Header(records.VERSION, read_generations(runner).live_rules))
    count = 0
    for record in _records(runner):
        count += 1
        yield _line(record)
    for text in event_texts(runner):
        count += 1
        yield records.EVENT_START + on_one_line(text).encode() + records.EVENT_END
    yield _line(records.Footer(count))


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
            rows.append(row | {"turn": e.turn, "time": e.time})
        transaction.run(cypher("backup/merge_edits"), rows=rows, turn=max(e.turn for e in written))


def _records(runner: Runner) -> Iterator[Record]:
    # What a commit is adding or removing right now can read as having no properties.
    for node in _listed(runner, "list_nodes"):
        if "@label" in node:
            yield NodeRecord(node["@label"], node["key"], _theirs(node))
    for start, end, link in (each for some in _listed(runner, "list_links") for each in some):
        if "@type" in link and None not in start + end:
            yield LinkRecord(start, end, link["@type"], link["@reverse"], _theirs(link))
    for edit in _listed(runner, "list_edits"):
        if "turn" in edit:
            yield EditRecord(*map(edit.get, EditRecord.__struct_fields__))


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
