"""Splits text into words, for the full-text index and for queries to it.

Only letters and digits ever reach Lucene, so nothing that a user types is query syntax.
"""

import html
import re
import unicodedata
from collections.abc import Iterable

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}](?<=[^\W_])|[^\W_{_UNSPACED}]+")
_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_WEIGHTS = {"name_words": 8, "place_words": 3, "other_words": 1}
_LONGEST_WORD = 60
# Lucene takes 1,024 clauses.
_MOST_WORDS = 64
_SHORTEST_MISSPELLED = 5


def indexed(texts: Iterable[str | None]) -> str:
    """`orderItems2` is found by the whole, and by `order`, `items` and `2`."""
    runs = dict.fromkeys(run for text in texts if text for run in _runs(text))
    pieces = (piece for run in runs for piece in (run, *_SEAM.split(run)))
    return " ".join(dict.fromkeys(map(_folded, pieces)))


def joined(text: str) -> str:
    """`order_items` is found by `orderitems` too."""
    return "".join(_runs(text)).lower()


def asked(text: str) -> list[str]:
    return list(dict.fromkeys(map(_folded, _runs(text))))[:_MOST_WORDS]


def query_for(words: list[str], *, misspelled: bool = False) -> str | None:
    """Ask for every word, whole or as a word's start. None if there is nothing to ask."""

    def is_loose(word: str) -> bool:
        return misspelled and word.isalpha() and len(word) >= _SHORTEST_MISSPELLED

    def clause(word: str) -> str:
        # A range scores the same whatever else is indexed, which keeps the order of pages stable.
        forms = [(f"[{word} TO {word}]", 2), (f"{word}~1" if is_loose(word) else f"{word}*", 1)]
        return " ".join(f"{f}:{form}^{w * n}" for f, w in _WEIGHTS.items() for form, n in forms)

    if not words or (misspelled and not any(map(is_loose, words))):
        return None
    return " ".join(f"+({clause(word)})" for word in words)


def facet(field: str, value: str) -> str:
    return f"{field}={value.lower()}"


def facet_pattern(field: str, values: list[str]) -> str:
    """Match any of the values, in which `*` stands for any text, in time linear in the facet."""

    def literal(text: str) -> str:
        return "".join(f"\\x{{{ord(character):x}}}" for character in text)

    def pattern(value: str) -> str:
        first, *rest = map(literal, facet(field, value).split("*"))
        between = "".join(f"(?>.*?{piece})" for piece in rest[:-1] if piece)
        return first + between + "".join(f".*{last}" for last in rest[-1:])

    return "(?s)" + "|".join(map(pattern, values))


def highlighted(text: str, words: list[str]) -> tuple[str, bool]:
    """Return the text as HTML with the words in `<em>`, and whether it has any."""
    pieces, end = [], 0
    for run in _WORD.finditer(text):
        if any(word.startswith(tuple(words)) for word in indexed([run[0]]).split()):
            pieces += [html.escape(text[end : run.start()], quote=False), f"<em>{run[0]}</em>"]
            end = run.end()
    return "".join(pieces) + html.escape(text[end:], quote=False), bool(pieces)


def _runs(text: str) -> list[str]:
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(each for each in letters if not unicodedata.combining(each))
    return _WORD.findall(text)


def _folded(word: str) -> str:
    return word.casefold()[:_LONGEST_WORD]
