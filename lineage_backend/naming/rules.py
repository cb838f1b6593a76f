"""What each name means, by the built-in rules, the `[names]` settings and the key rules.

A name's meaning depends on nothing but the name and these rules, and resolving it again changes
nothing. The store keeps the rules of each generation as their `text`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import msgspec
from msgspec import Struct

from . import paths, tables, warehouses
from .dashboards import is_dashboard
from .databuilder_keys import joining_key
from .job_names import shared_name
from .key_rules import KeyRule, KeyRules
from .keys import dataset_of
from .names import DatasetName, JobName, dataset_name, is_location, scheme_of
from .namespaces import Namespaces
from .settings import FAMILIES, Family, NameSettings, Pattern, patterns

_CACHED_NAMES = 16384
_MOST_STEPS = 32
# No file system or engine allows a longer name, so no built-in rule needs to read one.
_LONGEST_NAME = 4096
_KEY_RULE = "key_rules"
# These turn the name of a part of a dataset into that of the whole.
_OF_PARTS = ("partitions", "dates", "shards", "build_names", "names.rewrites")


class Step(NamedTuple):
    rule: str
    result: DatasetName


class Resolved(NamedTuple):
    """`is_part` if the given name was that of a partition or the like, and not of all of it."""

    dataset: DatasetName
    steps: tuple[Step, ...] = ()
    is_part: bool = False
    ignored_by: str | None = None
    passed_through_by: str | None = None

    @property
    def is_build_name(self) -> bool:
        return any(step.rule == "build_names" for step in self.steps)

    def before_key_rules(self, given: DatasetName) -> DatasetName:
        rules, names = [step.rule for step in self.steps], [s.result for s in self.steps]
        return [given, *names][rules.index(_KEY_RULE)] if _KEY_RULE in rules else self.dataset


class _StoredRules(Struct, frozen=True, omit_defaults=True):
    key_rules: tuple[KeyRule, ...] = ()
    names: NameSettings = NameSettings()
    reads_sql: bool = True


class Rules:
    def __init__(
        self,
        key_rules: Sequence[KeyRule] = (),
        names: NameSettings | None = None,
        reads_sql: bool = True,
    ) -> None:
        self.names = names = names or NameSettings()
        self.reads_sql, self._families = reads_sql, frozenset(FAMILIES).difference(names.off)
        self._namespaces = Namespaces(names.aliases, unifies_hosts=self.has("hosts"))
        self.namespace = self._namespaces.meant_by
        self._rewrites = patterns("rewrites", names.rewrites, self.namespace)
        self._ignored = patterns("ignore", names.ignore, self.namespace)
        self._passed_through = patterns("pass_through", names.pass_through, self.namespace)
        apart = zip(
            patterns("keep_apart", names.keep_apart, self.namespace), names.keep_apart, strict=True
        )
        self._apart = [(pattern, setting.catalog) for pattern, setting in apart]
        self._jobs = patterns("jobs", names.jobs, str.strip)
        self._jobs_apart = patterns("keep_jobs_apart", names.keep_jobs_apart, str.strip)
        self.keys, self._keys_as_given = KeyRules(key_rules, self.namespace), KeyRules(key_rules)
        stored = _StoredRules(tuple(key_rules), names, reads_sql)
        self.text = None if stored == _StoredRules() else msgspec.json.encode(stored).decode()
        self.key = self.keys.key
        self.resolved = lru_cache(_CACHED_NAMES)(self._resolve)
        self.shared_job = lru_cache(_CACHED_NAMES)(self._shared_job)

    def has(self, family: Family) -> bool:
        return family in self._families

    def meant_by(self, dataset: DatasetName) -> DatasetName:
        return self.resolved(dataset).dataset

    def may_be_claimed(self, name: DatasetName) -> bool:
        """Tell whether another event can reveal that this is a second name of some table."""
        is_of_engine = tables.is_of_query_engine(name) and self.has("catalog_symlinks")
        return is_of_engine or is_location(name) or warehouses.is_in_warehouse(name)

    def dataset_of_key(self, key: str) -> DatasetName | None:
        """Return what a key that was given out under fewer rules means now."""
        key = joining_key(key)
        named = self._keys_as_given.name_of(key) or dataset_of(key)
        return named and self.meant_by(named)

    def in_catalog(self, table: DatasetName, known_as: Sequence[str]) -> DatasetName:
        """A table in a catalog that is kept apart has the catalog before its name."""
        for pattern, catalog in self._apart:
            if catalog in known_as and pattern.matches(*table):
                prefix = "".join(c if c.isalnum() else "_" for c in str(catalog))
                return self.meant_by(dataset_name(table.namespace, f"{prefix}.{table.name}"))
        return table

    def _shared_job(self, job: JobName, is_dbt_model: bool) -> JobName:
        """Jobs that share a name are one job for the rules of edges."""
        if is_dashboard(job) or _first(self._jobs_apart, job):
            return job
        if pattern := _first(self._jobs, job):
            return JobName(job.namespace, pattern.rewritten(job.name) or job.name)
        if self.has("job_names") and len(job.name) <= _LONGEST_NAME:
            return JobName(job.namespace, shared_name(job.name, is_dbt_model=is_dbt_model))
        return job

    def _resolve(self, given: DatasetName) -> Resolved:
        steps = () if is_dashboard(given) else self._steps(given)
        name = steps[-1].result if steps else given
        spellings = (given, *(step.result for step in steps))
        matched = (_first(self._ignored, each) for each in spellings)
        ignored = next((pattern.label for pattern in matched if pattern), None)
        passed = _first(self._passed_through, name)
        passed_by = passed.label if passed else "inmemory" if _is_in_memory(name) else None
        is_part = any(step.rule.startswith(_OF_PARTS) for step in steps)
        return Resolved(name, steps, is_part, ignored, passed_by)

    def _steps(self, given: DatasetName) -> tuple[Step, ...]:
        """Apply the first rule that changes the name, until none does.

        Rewrites can go round in a circle or grow for ever. The name then stays as it is.
        """
        name, steps = given, list[Step]()
        while len(steps) < _MOST_STEPS and len(name.name) <= len(given.name) + _LONGEST_NAME:
            if not (step := next((s for s in self._candidates(name) if s.result != name), None)):
                return tuple(steps)
            steps.append(step)
            name = step.result
        return ()

    def _candidates(self, dataset: DatasetName) -> Iterator[Step]:
        namespace, name = dataset
        if change := self._namespaces.change_of(namespace):
            yield Step(change.rule, dataset_name(change.namespace, name))
        if not self.is_kept_apart(dataset):
            for pattern, rewrite in zip(self._rewrites, self.names.rewrites, strict=True):
                if pattern.matches(*dataset) and (to := pattern.rewritten(name).strip()):
                    yield Step(pattern.label, dataset_name(rewrite.to_namespace or namespace, to))
                    break
            if len(name) <= _LONGEST_NAME:
                for family, fold in self._built_in(dataset):
                    if self.has(family):
                        yield Step(family, DatasetName(namespace, fold(name)))
        if self.keys.rules:
            yield Step(_KEY_RULE, self.keys.meant_by(dataset))

    def _built_in(self, dataset: DatasetName) -> list[tuple[Family, Callable[[str], str]]]:
        namespace, engine = dataset.namespace, tables.engine_of(dataset.namespace)

        def folder(path: str) -> str:
            above = [path, *paths.folders_above(path)]
            kept = (each for each in above if self.is_kept_apart(DatasetName(namespace, each)))
            return next(kept, above[-1])

        def identifiers(name: str) -> str:
            # A key rule has the last word on letter case, or it would miss databuilder's key.
            if self.keys.rules:
                as_written = tables.plain_identifiers(engine, name, keep_case=True)
                if self.keys.rule_of(DatasetName(namespace, as_written)):
                    return as_written
            return tables.in_full(engine, tables.plain_identifiers(engine, name))

        if paths.is_path(dataset):
            return [
                ("partitions", folder),
                ("build_names", tables.once_built),
                ("dates", paths.undated),
            ]
        if tables.is_stream(dataset):
            return []
        shards = partial(tables.unsharded, engine)
        return [
            ("identifiers", identifiers),
            ("build_names", tables.once_built),
            ("shards", shards),
        ]

    def is_kept_apart(self, dataset: DatasetName) -> bool:
        return any(pattern.matches(*dataset) for pattern, catalog in self._apart if not catalog)


def _is_in_memory(dataset: DatasetName) -> bool:
    return scheme_of(dataset.namespace) == "inmemory"


def _first(listed: list[Pattern], name: DatasetName | JobName) -> Pattern | None:
    return next((pattern for pattern in listed if pattern.matches(*name)), None)


@lru_cache(maxsize=8)
def stored_rules(text: str | None) -> Rules:
    stored = msgspec.json.decode(text or "{}", type=_StoredRules)
    return Rules(stored.key_rules, stored.names, stored.reads_sql)


DEFAULT_RULES = stored_rules(None)
