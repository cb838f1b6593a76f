"""How a facet is declared and read. A malformed one is skipped with a warning."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any, Generic, Literal, Protocol, TypeVar, cast, get_args

import msgspec
from msgspec import Struct

from lineage_backend.naming.names import DatasetName, dataset_name

Meaning = TypeVar("Meaning")
# What facets are attached to. `io` is a dataset's `inputFacets` or `outputFacets`.
Holder = Literal["run", "job", "dataset", "io"]
# Producers put some facets in more places than the spec does.
ANYWHERE = get_args(Holder)
_CHECKED: dict[Holder, dict[str, "Facet[Any]"]] = defaultdict(dict)


class Malformed(Exception):
    """A facet has the right shape, but lacks something that its meaning needs."""


class Warn(Protocol):
    def __call__(self, message: str, field: str = "") -> None: ...


class Facet(Generic[Meaning]):
    """The JSON must fit `shape`, and `meaning` turns that into the value that callers get.

    A facet that is missing, deleted or malformed gives `absent`. Where it is attached to one of
    `on`, it is checked when its event arrives.
    """

    def __init__(
        self,
        name: str,
        shape: type[Struct],
        meaning: Callable[[Any, Warn], Meaning],
        absent: Any = None,
        on: Sequence[Holder] = (),
    ) -> None:
        self.name, self.shape, self.meaning, self.absent = name, shape, meaning, absent
        for holder in on:
            _CHECKED[holder][name] = self


SomeFacets = Sequence[Facet[Any]]


class Facets:
    """The facets of one run, job or dataset: `facets[SQL]` is its query, or None.

    `raw` has each facet's JSON, or for a large one a function that returns it.
    """

    def __init__(self, raw: dict[str, Any] | None = None) -> None:
        self.raw = raw or {}
        self._meanings: dict[Facet[Any], Any] = {}
        self._lenders: dict[str, Facets] = {}

    def __getitem__(self, facet: Facet[Meaning]) -> Meaning:
        if facet.name in self.raw and facet not in self._meanings:
            if lender := self._lenders.get(facet.name):
                return lender[facet]
            self.read(facet, "", [])
        meaning: Meaning = self._meanings.get(facet, facet.absent)
        return meaning

    def borrow(self, name: str, lender: "Facets") -> None:
        """Take a facet that is the same as the lender's, so that it is read only once."""
        self.raw[name], self._lenders[name] = lender.raw[name], lender

    def is_deleted(self, facet: Facet[Any]) -> bool:
        given = self.raw.get(facet.name)
        return isinstance(given, dict) and given.get("_deleted") is True

    def read(self, facet: Facet[Any], path: str, warnings: list[str]) -> None:
        def warn(message: str, field: str = "") -> None:
            warnings.append(f"{path}.{facet.name}{field}: {message}")

        self._meanings[facet] = facet.absent
        if (given := self.raw.get(facet.name)) and not self.is_deleted(facet):
            try:
                shaped = msgspec.convert(given() if callable(given) else given, facet.shape)
                self._meanings[facet] = facet.meaning(shaped, warn)
            except (msgspec.ValidationError, Malformed) as error:
                warn(f"skipped: {error}")


def read_facets(given: object, path: str, holder: Holder, warnings: list[str]) -> Facets:
    """Read an object such as `outputs[0].facets` in one pass, while its sender can be warned."""
    facets, known = Facets(), _CHECKED[holder]
    if not isinstance(given, dict | None):
        warnings.append(f"{path}: skipped: facets must be an object")
        return facets
    for name, value in (given or {}).items():
        if isinstance(value, dict):
            facets.raw[name] = value
            if name in known:
                facets.read(known[name], path, warnings)
        elif value is not None:
            warnings.append(f"{path}.{name}: skipped: a facet must be an object")
    return facets


def short_digest(value: object) -> int:
    """Tell JSON values apart, whatever the order of their keys."""
    spelled = msgspec.json.encode(value, order="sorted")
    return int.from_bytes(blake2b(spelled, digest_size=7).digest())


class Identifier(Struct):
    """A dataset as a facet names it."""

    namespace: str | None = None
    name: str | None = None
    type: str | None = None

    def to_dataset(self, warn: Warn) -> DatasetName | None:
        if self.namespace is None or self.name is None:
            raise Malformed("a dataset in it lacks `namespace` or `name`")
        if self.namespace.strip() and self.name.strip():
            return dataset_name(self.namespace, self.name)
        warn("a dataset with an empty name or namespace is skipped")
        return None


def text_facet(name: str, field: str, on: Sequence[Holder] = ANYWHERE) -> Facet[str | None]:
    """Declare a facet of which one field of text is read."""
    shape = msgspec.defstruct(name, [(field, cast(type, str | None), None)])
    return Facet(name, shape, lambda facet, _: getattr(facet, field), on=on)


class _Saved(Struct):
    saved: Any = None


def saved_facet(name: str) -> Facet[Any]:
    """Declare a facet in which a source keeps what it needs the next time."""
    return Facet(name, _Saved, lambda facet, _: facet.saved)
