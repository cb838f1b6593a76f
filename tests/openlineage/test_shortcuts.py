"""Each fast path gives what the plain way gives."""

import json
from functools import reduce

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lineage_backend.model.columns import NO_SCHEMA, columns_of, merged_columns, spellings_in
from lineage_backend.naming.databuilder_keys import joining_key
from lineage_backend.openlineage.documents import canonical_text, single_document
from lineage_backend.openlineage.parse import parse_value
from tests.support.builders import run, schema, table

TEXT = st.text(st.characters(max_codepoint=0x80), max_size=6) | st.text(st.characters(), max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
)
SPELLINGS = st.lists(st.sampled_from(["id", "ID", "Id", "net", "NET", "tax"]), max_size=3).map(
    lambda texts: {text.lower(): text for text in texts}
)
SCHEMAS = st.lists(st.tuples(SPELLINGS, st.sampled_from([NO_SCHEMA, 1, 2, 3])), max_size=6)


@settings(max_examples=500)
@given(VALUES, st.booleans())
@example([1e-5, 1e-4, 1e15, 1e16, -0.0, 2**64, -(2**70)], True)
@example([1e-4, 123456789012345.6, -0.0, 2**64, -(2**70), {}, [], {"b": 1, "B": [2]}], True)
@example(["\x7f", "\x00\b\f\n\x1f", '"\\/, : '], False)
@example({"\ud800": "half a character"}, True)
def test_an_events_id_rests_on_the_spelling_of_json_dumps(value, is_escaped):
    body = json.dumps(value, ensure_ascii=is_escaped).encode(errors="backslashreplace")
    assert canonical_text(single_document(body).value) == json.dumps(
        json.loads(body), sort_keys=True
    )


@given(SCHEMAS, st.data())
def test_a_column_is_spelled_as_in_its_latest_schema_however_they_are_merged(schemas, data):
    ranked = sorted((time, text) for spellings, time in schemas for text in spellings.values())
    layered = [columns_of(*each) for each in schemas]
    shuffled = data.draw(st.permutations(layered * 2))
    halves = (reduce(merged_columns, part, ()) for part in (shuffled[:3], shuffled[3:]))
    merged = merged_columns(*halves)
    assert spellings_in(merged) == {text.lower(): text for _, text in ranked}
    assert merged == reduce(merged_columns, layered, ())


@pytest.mark.parametrize(
    ("key", "joining"),
    [
        ("hive://gold.core/orders-2", "hive://gold.core/orders-2"),
        ("pg://db:5432.shop.public/t", "pg://db:5432.shop.public/t"),
        ("hive://gold.core/a.b", "hive://gold.core/a~2Eb"),
        ("hive://gold.core/orders\n", "hive://gold.core/orders~0A"),
        ("hive://gold.co re/t", "hive://gold.co~20re/t"),
    ],
)
def test_only_a_key_that_needs_no_escape_is_passed_as_it_is(key, joining):
    assert joining_key(key) == joining


def test_a_dataset_that_is_described_again_draws_its_warning_again():
    broken = table("t", schema={"fields": "none"})
    first, again = (parse_value(run("j", [broken]).completed(at=at)) for at in (1, 2))
    written = parse_value(run("j", [], [broken]).completed(at=3))
    assert first.warnings == again.warnings != ()
    assert [text.replace("outputs", "inputs") for text in written.warnings] == [*first.warnings]


def test_a_remembered_description_keeps_nothing_of_the_event_that_it_came_in():
    described = table("t", schema=schema("id"))
    counted = described | {"outputFacets": {"outputStatistics": {"rowCount": 1}}}
    written = parse_value(run("j", ["a"], [counted]).completed(at=1)).outputs[0]
    read, other = parse_value(run("k", [described, described | {"name": "u"}]).started(at=2)).inputs
    assert (written.position, written.io_facets) == (1, ("outputStatistics",))
    assert (read.position, read.io_facets, read.schema) == (0, (), written.schema)
    assert (read.dataset.name, other.dataset.name) == ("t", "u")
