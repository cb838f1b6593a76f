"""The statements in cypher/, by name."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package; a checkout has it beside the package.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def cypher(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def cypher_with_hops(name: str, hops: int) -> str:
    """Cypher takes no parameter for the length of a path."""
    return cypher(name).replace("%hops%", f"{hops:d}")
