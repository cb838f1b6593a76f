"""The page's search."""

from lineage_backend.answers.shapes import Named
from lineage_backend.events.keys import column_key
from lineage_backend.events.times import END_OF_TIME
from lineage_backend.metadata import words
from lineage_backend.metadata.tables import tables_with_keys
from lineage_backend.queries.horizons import Horizons
from lineage_backend.store import entries, lookup
from lineage_backend.store.catalog import Page
from lineage_backend.store.entries import Wanted
from lineage_backend.store.generations import View


def datasets_matching(
    view: View, text: str, limit: int, include_deleted: bool, horizons: Horizons
) -> list[Named]:
    """Try words, then a part of a name, then misspelled words. With no text, the most used."""
    hidden_until = -END_OF_TIME if include_deleted else horizons.hidden_until()
    text, asked = text.strip().lower(), words.asked(text)
    queries = dict.fromkeys([words.query_for(asked), None, words.query_for(asked, misspelled=True)])
    tries = (
        entries.search(view, "Table", Wanted(text, query, [], hidden_until), Page(limit))[1]
        for query in queries
    )
    popular = [] if text else entries.popular(view, "Table", limit, hidden_until)
    keys = list(dict.fromkeys(popular + next(filter(None, tries), [])))[:limit]
    found = [Named(each.key, *each.full_name) for each, _ in lookup.both_sides(view, keys)]
    columns = _columns_matching(
        view, [each for each in found if text not in each.name.lower()], text
    )
    return [columns.get(each.key, each) for each in found]


def _columns_matching(view: View, datasets: list[Named], text: str) -> dict[str, Named]:
    """Return the closest column of each that has one, by the dataset's key."""
    return {
        table.key: Named(column_key(table.key, column), *table.name, column)
        for table in tables_with_keys(view, [each.key for each in datasets])
        if (names := [each.name for each in table.columns if text in each.name.lower()])
        for column in [min(names, key=len)]
    }
