"""Finds the tables that events and databuilder know by different keys, and rules to join them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.core.errors import BadInput
from .databuilder_keys import KeyParts, joining_key, parts_of
from .key_rules import KeyRule, KeyRules
from .keys import unescaped
from .names import DatasetName, is_location, scheme_of

# Engines that show the same tables are one system. Between two systems, a like name is a copy.
_SYSTEMS = {
    **dict.fromkeys(["hive", "presto", "trino", "awsathena", "athena", "glue", "delta"], "lake"),
    **dict.fromkeys(["postgres", "postgresql"], "postgres"),
    **{
        name: name
        for name in ("mysql", "mssql", "oracle", "redshift", "snowflake", "bigquery", "kafka")
    },
}
_USUAL_CLUSTERS = ("gold", "master")


class Suggestion(NamedTuple):
    """`caveat` says why the rule may join what is not the same."""

    rule: KeyRule
    pairs: list[tuple[DatasetName, str]]
    caveat: str | None = None


def suggestions(datasets: Iterable[DatasetName], keys: Iterable[str]) -> list[Suggestion]:
    """Return a rule for each way that names and keys look alike, the likeliest first."""
    by_table = defaultdict(list)
    for key in keys:
        if parts := parts_of(key):
            by_table[unescaped(parts.table).lower()].append(parts)
    found: dict[KeyRule, list[tuple[DatasetName, str]]] = defaultdict(list)
    for dataset in sorted(datasets):
        tables = {dataset.name.rpartition(s)[2].lower() for s in "./"} | {dataset.name.lower()}
        for parts in sorted(each for table in tables for each in by_table.get(table, ())):
            if rule := _rule_for(dataset, KeyParts(*map(unescaped, parts))):
                found[rule].append((dataset, parts.key))
    checked = (_checked(rule, pairs) for rule, pairs in _in_one_case(found).items())
    return _with_caveats(sorted((each for each in checked if each.pairs), key=_rank))


def likely_keys(dataset: DatasetName) -> Iterator[str]:
    """Guess the keys that databuilder gives a table, for a service that cannot list its tables."""
    scheme = scheme_of(dataset.namespace)
    for name in dict.fromkeys([dataset.name, dataset.name.lower()]):
        *leading, table = name.split(".")
        if leading and not is_location(dataset):
            catalog = [".".join(leading[:-1])] if leading[:-1] else []
            for cluster in (*catalog, *_USUAL_CLUSTERS):
                yield KeyParts(scheme, cluster, leading[-1], table).key


def _rule_for(dataset: DatasetName, key: KeyParts) -> KeyRule | None:
    """Return the rule for the name's form, if name and key agree in schema and table."""
    rule, name = KeyRule(dataset.namespace, None, key.database, key.cluster), dataset.name
    if name.lower() == key.table.lower():
        # A name with no schema is too little to go on, but for a topic or the like.
        is_same_kind = scheme_of(dataset.namespace) == key.database.lower()
        return replace(rule, name="{table}", schema=key.schema) if is_same_kind else None
    for seam in (".db/", "/") if is_location(dataset) else (".",):
        ending = f"{key.schema}{seam}{key.table}".lower()
        start = name[: len(name) - len(ending)]
        if name.lower().endswith(ending) and start[-1:] in ("", seam[-1]):
            if start.lower() == f"{key.cluster.lower()}." and "." not in key.cluster:
                return replace(rule, name="{cluster}.{schema}.{table}", cluster=None)
            return replace(rule, name=f"{start}{{schema}}{seam}{{table}}")
    return None


def _in_one_case(
    found: dict[KeyRule, list[tuple[DatasetName, str]]],
) -> dict[KeyRule, list[tuple[DatasetName, str]]]:
    """Give each rule the letter case with which it joins the most."""
    cased = {}
    for rule, pairs in found.items():
        variants = (rule, replace(rule, case="lower"), replace(rule, case="upper"))
        cased[max(variants, key=lambda variant: len(_checked(variant, pairs).pairs))] = pairs
    return cased


def _checked(rule: KeyRule, pairs: list[tuple[DatasetName, str]]) -> Suggestion:
    """Keep the pairs that the rule really joins."""
    with suppress(BadInput):
        rules = KeyRules([rule])
        return Suggestion(rule, [(d, key) for d, key in pairs if rules.key(d) == joining_key(key)])
    return Suggestion(rule, [])


def _rank(suggestion: Suggestion) -> tuple[object, ...]:
    rule = suggestion.rule
    is_other_kind = scheme_of(rule.namespace) != rule.database
    return -len(suggestion.pairs), is_other_kind, rule.cluster is not None, suggestion.pairs


def _with_caveats(ranked: Sequence[Suggestion]) -> list[Suggestion]:
    """Two rules for one table would merge staging into production, so only the first is sure."""
    taken: set[object] = set()
    judged = []
    for each in ranked:
        sides = {side for pair in each.pairs for side in pair}
        systems = {
            _SYSTEMS.get(n) for n in (scheme_of(each.rule.namespace), each.rule.database or "")
        }
        if len(systems - {None}) > 1:
            each = each._replace(caveat="these are different systems, so the tables may be copies")
        elif sides & taken:
            each = each._replace(caveat="another rule joins some of these; one side may be staging")
        else:
            taken |= sides
        judged.append(each)
    return sorted(judged, key=lambda each: each.caveat is not None)
