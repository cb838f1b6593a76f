"""Reads facets by their shape. A malformed one is skipped with a warning."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from lineage_backend.naming.names import DatasetName, dataset_name

_Shape = TypeVar("_Shape", bound=Struct)
_Meaning = TypeVar("_Meaning")


class Malformed(Exception):
    """A facet has the right shape, and lacks something that its meaning needs."""


class Identifier(Struct):
    """A dataset as a facet names it."""

    namespace: str | None = None
    name: str | None = None
    type: str | None = None


class Facets:
    """One object of facets, such as `outputs[0].facets`."""

    def __init__(self, facets: object, path: str, warnings: list[str]) -> None:
        self._path, self._warnings = path, warnings
        self._facets: dict[str, Any] = {}
        if isinstance(facets, dict):
            for name, facet in facets.items():
                if isinstance(facet, dict):
                    self._facets[name] = facet
                elif facet is not None:
                    self.skip(name, "a facet must be an object")
        elif facets is not None:
            warnings.append(f"{path}: skipped: facets must be an object")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._facets)

    def read(
        self, name: str, shape: type[_Shape], interpret: Callable[[_Shape], _Meaning]
    ) -> _Meaning | None:
        if not self._facets.get(name) or self.is_deleted(name):
            return None
        try:
            return interpret(msgspec.convert(self._facets[name], shape))
        except (msgspec.ValidationError, Malformed) as error:
            self.skip(name, str(error))
            return None

    def shaped(self, name: str, shape: type[_Shape]) -> _Shape | None:
        return self.read(name, shape, lambda facet: facet)

    def digests(self, names: Iterable[str]) -> dict[str, int]:
        def digest(facet: object) -> int:
            return int.from_bytes(
                blake2b(msgspec.json.encode(facet, order="sorted"), digest_size=7).digest()
            )

        return {name: digest(self._facets[name]) for name in names if name in self._facets}

    def is_deleted(self, name: str) -> bool:
        return name in self._facets and self._facets[name].get("_deleted") is True

    def dataset(self, named: Identifier, facet: str) -> DatasetName | None:
        if named.namespace is None or named.name is None:
            raise Malformed("a dataset in it lacks `namespace` or `name`")
        if named.namespace.strip() and named.name.strip():
            return dataset_name(named.namespace, named.name)
        self._warnings.append(
            f"{self._path}.{facet}: a dataset with an empty name or namespace is skipped"
        )
        return None

    def skip(self, name: str, cause: str) -> None:
        self._warnings.append(f"{self._path}.{name}: skipped: {cause}")
