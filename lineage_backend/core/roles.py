"""API keys, and what each allows."""

import hashlib
import hmac
import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import IntEnum

from .errors import BadInput

SHORTEST_KEY = 16
_NAMED_KEY = re.compile(rf"([A-Za-z][\w.@-]{{0,63}}):.{{{SHORTEST_KEY},}}")
# The name of the key of the request that is being answered.
CALLER = ContextVar[str | None]("caller", default=None)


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


def name_in(key: str) -> str | None:
    """A key such as `ada:1f…` has a name, which is no secret."""
    return found[1] if (found := _NAMED_KEY.fullmatch(key)) else None


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
