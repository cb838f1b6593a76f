"""What a namespace means: its plain spelling, and the user's aliases."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lineage_backend.core.errors import BadInput
from .hosts import brokers_of, plain_namespace
from .names import unified_namespace
from .settings import Alias, Pattern

_CACHED = 1024


class Change(NamedTuple):
    rule: str
    namespace: str


class Namespaces:
    def __init__(self, aliases: Sequence[Alias], *, unifies_hosts: bool) -> None:
        self._unifies_hosts = unifies_hosts
        self.change_of = lru_cache(_CACHED)(self._change_of)
        targets = [self._spelled(alias.namespace) for alias in aliases]
        own, others = [], []
        for number, (alias, meant) in enumerate(zip(aliases, targets, strict=True), start=1):
            label, also = f"names.aliases {number}", [self._spelled(each) for each in alias.also]
            if not (meant and also and all(also)) or "*" in meant:
                raise BadInput(f"{label}: needs one `namespace`, and its other names in `also`")
            if chained := set(also).intersection(targets) - {meant}:
                raise BadInput(f"{label}: {min(chained)} is the `namespace` of another alias")
            own += [(Pattern(label, broker, None), meant) for broker in brokers_of(meant)]
            others += [(Pattern(label, b, None), meant) for each in also for b in brokers_of(each)]
        # A wildcard never takes the namespace that another alias leads to.
        self._aliases = own + others

    def meant_by(self, given: str) -> str:
        spelled = self._spelled(given)
        return change.namespace if (change := self.change_of(spelled)) else spelled

    def _change_of(self, namespace: str) -> Change | None:
        """One of Kafka's brokers is enough for an alias."""
        if self._unifies_hosts and (plain := plain_namespace(namespace)) != namespace:
            return Change("hosts", plain)
        for pattern, meant in self._aliases:
            if any(map(pattern.matches, brokers_of(namespace))):
                return Change(pattern.label, meant) if meant != namespace else None
        return None

    def _spelled(self, namespace: str) -> str:
        unified = unified_namespace(namespace)
        return plain_namespace(unified) if self._unifies_hosts else unified
