"""The parser's own process. It answers each text of a list with a packed ParsedSql, Meaning or
list of effects.

Past its time the system ends it, wherever it is, and the server starts another.
"""

import logging
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

from msgspec import msgpack

from lineage_backend.core.child_process import answer_requests
from ..effects import EffectsQuestion
from ..meaning import MeaningQuestion
from ..mentions import mentions_in
from ..plan import not_understood
from .parse import parse_sql
from .script_effects import effects_of
from .script_meaning import meaning_of

_MEGABYTES = 1024
_LARGEST_RESULT = 4 << 20
_DEEPEST_CALLS = 3000


def _parsed(text: str, dialect: str) -> bytes:
    try:
        if len(packed := msgpack.encode(parse_sql(text, dialect))) <= _LARGEST_RESULT:
            return packed
        reason = "it is too large to follow"
    except MemoryError:
        reason = f"parsing it takes more than {_MEGABYTES:,} MB"
    except Exception as error:
        reason = f"the parser failed with {type(error).__name__}"
    return not_understood(reason, mentions_in(text))


def _answered(asked: MeaningQuestion | EffectsQuestion) -> bytes:
    try:
        answer = meaning_of(asked) if isinstance(asked, MeaningQuestion) else effects_of(asked)
        return msgpack.encode(answer)
    except Exception:
        return msgpack.encode(None)


def _answers(
    seconds: float, texts: list[tuple[str, str] | MeaningQuestion | EffectsQuestion]
) -> Iterator[bytes]:
    for each in texts:
        # Processor time, so that a busy machine gives the same result as an idle one.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        if isinstance(each, MeaningQuestion | EffectsQuestion):
            packed = _answered(each)
        else:
            packed = _parsed(*each)
        signal.setitimer(signal.ITIMER_PROF, 0)
        yield packed


if __name__ == "__main__":
    # sqlglot's warnings quote the text, which may hold a password.
    logging.disable()
    sys.setrecursionlimit(_DEEPEST_CALLS)
    # macOS has no such limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MEGABYTES << 20, _MEGABYTES << 20))
    answer_requests(_answers)
