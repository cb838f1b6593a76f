"""Finds names that may mean one dataset, or one name that may mean two, and the setting for each.

No rule can know these, so they are only suggestions.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from itertools import combinations, islice
from typing import Literal, NamedTuple, TypeVar

from more_itertools import map_reduce
from msgspec import Struct

from .names import DatasetName
from .paths import is_path
from .rules import Rules
from .tables import engine_of, is_stream
from .warehouses import is_in_warehouse

_Item = TypeVar("_Item")
_MOST_OF_A_KIND = 10
_LEAST_NUMBERED = 3
# With more namespaces than this, a table's name is that of a template, such as each tenant's.
_MOST_NAMESPACES = 10
_LAST_NUMBER = re.compile(r"(?<![0-9])[0-9]++(?=[^0-9]*+\Z)")
_SEPARATORS = re.compile(r"[./]")
_EXTENSION = re.compile(r"\.(?:csv|tsv|json|jsonl|parquet|orc|avro|txt|gz|db)(?=[./]|\Z)")


class Usage(NamedTuple):
    """`catalogs` has the name and the URI of each catalog through which jobs reached it."""

    name: DatasetName
    is_written: bool
    is_read: bool
    catalogs: Sequence[tuple[str, str]] = ()


class NameHint(Struct, frozen=True):
    """`setting` goes under `[[names.<section>]]`."""

    kind: Literal["two_namespaces", "numbered", "broken_chain", "two_catalogs"]
    message: str
    section: Literal["aliases", "rewrites", "keep_apart"]
    setting: dict[str, str | list[str]]


def name_hints(datasets: Iterable[Usage], rules: Rules) -> list[NameHint]:
    listed = sorted(datasets)
    free = [each for each in listed if _is_free(each.name, rules)]
    kinds = _two_namespaces(free), _numbered(free), _broken_chains(free), _two_catalogs(listed)
    return [hint for hints in kinds for hint in islice(hints, _MOST_OF_A_KIND)]


def last_word(dataset: DatasetName) -> str:
    """All look-alikes share it."""
    return _words(dataset)[-1]


def other_spellings(
    tables: Iterable[DatasetName], others: Iterable[DatasetName], rules: Rules
) -> Iterator[tuple[DatasetName, DatasetName]]:
    """Pair each table with the others that may mean it: one name ends with all of the other.

    A gate rests on this, so it is stricter than a hint. Many databases have a `public.users`.
    """
    by_word = map_reduce((e for e in others if _is_free(e, rules)), last_word, _with_words)
    for table, own in (_with_words(each) for each in tables if _is_free(each, rules)):
        alike = [
            other
            for other, theirs in by_word.get(own[-1], ())
            if own[-len(theirs) :] == theirs[-len(own) :]
            and (other.namespace == table.namespace or (own[1:] and theirs[1:]))
        ]
        yield from ((table, each) for each in alike if len(alike) <= _MOST_NAMESPACES)


def nested_paths(
    tables: Set[DatasetName], others: Set[DatasetName]
) -> Iterator[tuple[DatasetName, DatasetName]]:
    """Pair each path with the others that hold it, or lie in it."""
    for table in filter(is_path, tables):
        yield from ((table, each) for each in enclosing(table) if each in others)
    for other in filter(is_path, others):
        yield from ((each, other) for each in enclosing(other) if each in tables)


def enclosing(path: DatasetName) -> list[DatasetName]:
    """Without the top of the bucket: what reads that, such as a sensor, hardly reads all in it."""
    ends = (at for at, character in enumerate(path.name) if character == "/" and at)
    return [path._replace(name=path.name[:at]) for at in ends]


def _is_free(dataset: DatasetName, rules: Rules) -> bool:
    """Neither a setting nor a catalog says that it is a dataset of its own."""
    return not (rules.is_kept_apart(dataset) or is_in_warehouse(dataset))


def _with_words(dataset: DatasetName) -> tuple[DatasetName, list[str]]:
    return dataset, _words(dataset)


def _two_namespaces(datasets: list[Usage]) -> Iterator[NameHint]:
    shared = defaultdict(list)
    for alike in _grouped(datasets, lambda each: (engine_of(each.name.namespace), each.name.name)):
        for a, b in combinations(alike if len(alike) <= _MOST_NAMESPACES else (), 2):
            shared[a.name.namespace, b.name.namespace].append((a, b))
    for (first, second), tables in sorted(shared.items(), key=lambda each: -len(each[1])):
        if sum(b.is_written - a.is_written for a, b in tables) > 0:
            first, second = second, first
        more = f" and {len(tables) - 1:,} more" if len(tables) > 1 else ""
        yield NameHint(
            "two_namespaces",
            f"Both {first} and {second} have {tables[0][0].name.name}{more}. "
            "If they are one system, and neither is staging:",
            "aliases",
            {"namespace": first, "also": [second]},
        )


def _numbered(datasets: list[Usage]) -> Iterator[NameHint]:
    def around_number(each: Usage) -> tuple[str, ...]:
        return each.name.namespace, *_LAST_NUMBER.split(each.name.name)

    families = (f for f in _grouped(datasets, around_number) if len(f) >= _LEAST_NUMBERED)
    for family in sorted(families, key=len, reverse=True):
        namespace, before, after = around_number(family[0])
        pattern = f"{re.escape(before)}[0-9]+{re.escape(after)}"
        yield NameHint(
            "numbered",
            f"{len(family):,} names differ only in a number, such as {family[0].name.name} and "
            f"{family[1].name.name}. If they are parts of one dataset:",
            "rewrites",
            {"namespace": namespace, "name": pattern, "to": _literal(f"{before}*{after}")},
        )


def _broken_chains(datasets: list[Usage]) -> Iterator[NameHint]:
    ends = [each.name for each in datasets if each.is_written and not each.is_read]
    starts = [each.name for each in datasets if each.is_read and not each.is_written]
    by_last_word = defaultdict(list)
    for end in ends:
        by_last_word[last_word(end)].append(end)
    written = set(ends)
    for start in starts:
        folder = DatasetName(start.namespace, start.name.rpartition("/")[0])
        alike = [folder] if is_path(start) and folder in written else []
        candidates = by_last_word[last_word(start)][:_MOST_NAMESPACES]
        for end in [*alike, *(end for end in candidates if _look_alike(start, end))][:1]:
            setting = {"namespace": start.namespace, "name": re.escape(start.name)}
            setting |= {"to_namespace": end.namespace} if end.namespace != start.namespace else {}
            yield NameHint(
                "broken_chain",
                f"Nothing reads {end.name} ({end.namespace}), and nothing writes {start.name} "
                f"({start.namespace}). If they are one dataset:",
                "rewrites",
                {**setting, "to": _literal(end.name)},
            )


def _two_catalogs(datasets: list[Usage]) -> Iterator[NameHint]:
    tables = defaultdict(list)
    for each in datasets:
        names, uris = ({c[field] for c in each.catalogs} - {""} for field in (0, 1))
        # One warehouse under two names is one catalog.
        if len(uris or names) > 1:
            told_apart = names if len(names) == len(uris or names) else uris
            kept, *others = sorted(told_apart, key=lambda text: ("prod" not in text.lower(), text))
            for other in others:
                tables[kept, other].append(each.name.name)
    for (kept, other), listed in sorted(tables.items()):
        more = f" and {len(listed) - 1:,} more" if len(listed) > 1 else ""
        yield NameHint(
            "two_catalogs",
            f"The catalogs {kept} and {other} both have {listed[0]}{more}, and share one node "
            "for each. If those are different tables:",
            "keep_apart",
            {"catalog": other},
        )


def _look_alike(a: DatasetName, b: DatasetName) -> bool:
    """One name ends with all of the other, or both end in the same schema and table."""
    if a.name == b.name and engine_of(a.namespace) == engine_of(b.namespace):
        return False
    one, other = _words(a), _words(b)
    shared = min(len(one), len(other))
    if a.namespace != b.namespace:
        return not (is_stream(a) or is_stream(b)) and shared > 1 and one[-2:] == other[-2:]
    return one[-shared:] == other[-shared:]


def _words(dataset: DatasetName) -> list[str]:
    text = _EXTENSION.sub("", dataset.name.casefold().replace('"', "").replace("-", "_"))
    return list(filter(None, _SEPARATORS.split(text))) or [""]


def _literal(name: str) -> str:
    return name.replace("\\", "\\\\")


def _grouped(items: list[_Item], key: Callable[[_Item], Hashable]) -> Iterable[list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()
