"""Keeps a process's memory flat and its threads responsive, without long pauses for either."""

import ctypes
import gc
import sys
import threading
import time
from itertools import cycle

from lineage_backend.intake.waiting import poll

# More new objects than this are a batch or a large answer, which frees them without the collector.
# Looking at them would stop every thread, so the collector waits a while for that work to end.
_BUSY_OBJECTS = 200_000
_WAITS_FOR_WORK_S = 10
_TIDY_EVERY_S = 5
# A look at all objects stops every thread for a quarter of a second.
_FULL_EVERY = 12
# A request gives up Python's lock at each socket call, and waits this long to get it back.
_SWITCH_S = 0.001


def keep_tidy() -> None:
    """Call it once the application is loaded: what lives then is never looked at again."""
    sys.setswitchinterval(_SWITCH_S)
    gc.freeze()
    gc.disable()
    threading.Thread(target=_tidy_forever, name="memory", daemon=True).start()


def _tidy_forever() -> None:
    """The Neo4j driver leaves a cycle of about fifty objects for each statement."""
    # glibc keeps freed pages in the middle of its heap until it is asked. Others have no such call.
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    for turn in cycle(range(_FULL_EVERY)):
        time.sleep(_TIDY_EVERY_S)
        poll(lambda: gc.get_count()[0] < _BUSY_OBJECTS, _WAITS_FOR_WORK_S)
        gc.collect(2 if turn == _FULL_EVERY - 1 else 1)
        if trim:
            trim(0)
