"""Suggests what someone may have meant by a name that does not exist."""

from collections.abc import Sequence
from difflib import SequenceMatcher

_NEAR_MATCHES = 5
_LEAST_LIKENESS = 0.6
# Comparing costs the square of the length, and names differ most at their ends.
_COMPARED_TAIL = 100


def near_matches(text: str, candidates: Sequence[tuple[str, str]]) -> list[str]:
    """Rank (name, label) by the name's likeness to the text, and return labels."""
    wanted = text.strip().lower()[-_COMPARED_TAIL:]

    def likeness(name: str) -> float:
        whole = name.lower()[-_COMPARED_TAIL:]
        # People often leave out the database and the schema.
        forms = (whole, whole.replace("/", ".").rpartition(".")[2])
        ratio = max(SequenceMatcher(None, wanted, form).ratio() for form in forms)
        return max(ratio, _LEAST_LIKENESS) if wanted in whole else ratio

    ranked = sorted((-likeness(name), label) for name, label in candidates)
    return [label for score, label in ranked if -score >= _LEAST_LIKENESS][:_NEAR_MATCHES]
