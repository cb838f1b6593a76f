"""Keeps a process's memory flat and its threads responsive, without long pauses for either."""

import ctypes
import gc
import sys
import threading
import time
from itertools import cycle

# A batch or a large answer makes this many objects, and frees them without the collector.
_OBJECTS_BEFORE_COLLECTING = 1_000_000
_TIDY_EVERY_S = 5
# A look at all objects stops every thread for a quarter of a second.
_FULL_EVERY = 12
# A request gives up Python's lock at each socket call, and waits this long to get it back.
_SWITCH_S = 0.001


def keep_tidy() -> None:
    """Call it once the application is loaded: what lives then is never looked at again."""
    sys.setswitchinterval(_SWITCH_S)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING, 10, 10)
    threading.Thread(target=_tidy_forever, name="memory", daemon=True).start()


def _tidy_forever() -> None:
    """The Neo4j driver leaves each statement's parameters in a cycle: few objects, but large."""
    # glibc keeps freed pages in the middle of its heap until it is asked. Others have no such call.
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    for turn in cycle(range(_FULL_EVERY)):
        time.sleep(_TIDY_EVERY_S)
        gc.collect(2 if turn == _FULL_EVERY - 1 else 1)
        if trim:
            trim(0)
