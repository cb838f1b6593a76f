"""Threads that work for as long as a block runs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOP_PATIENCE_S = 5


@contextmanager
def in_background(
    name: str, *works: Callable[[threading.Event], object], wake: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Each work gets an event that tells it to stop. `wake` ends any other wait of theirs."""
    stopped = threading.Event()
    threads = [threading.Thread(target=w, args=[stopped], name=name, daemon=True) for w in works]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopped.set()
        wake()
        deadline = time.monotonic() + _STOP_PATIENCE_S
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
