"""API keys, and what each allows."""

import hashlib
import hmac
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from .errors import BadInput

SHORTEST_KEY = 16


class Role(IntEnum):
    """Each may do what those before it may."""

    READ = 1
    WRITE = 2
    ADMIN = 3


@dataclass(frozen=True)
class Keys:
    """Holds digests alone, which all have one length."""

    digests: tuple[tuple[bytes, Role], ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return bool(self.digests)

    def role_of(self, key: str) -> Role | None:
        given = _digest(key)
        roles = [role for known, role in self.digests if hmac.compare_digest(known, given)]
        return max(roles, default=None)


def keys_of(by_role: Mapping[Role, Iterable[str]]) -> Keys:
    listed = [(key, role) for role, keys in by_role.items() for key in keys]
    for key, role in listed:
        if len(key) < SHORTEST_KEY or not (key.isascii() and key.isprintable()):
            raise BadInput(
                f"{role.name.lower()}_keys: each key must be {SHORTEST_KEY} or more ASCII "
                "characters; `openssl rand -hex 24` makes one"
            )
    return Keys(tuple((_digest(key), role) for key, role in listed))


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
