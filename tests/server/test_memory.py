"""A worker gives back the memory that a large request leaves behind."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.extended

WORKER = """
import time, psutil
from lineage_backend.server.memory import keep_tidy

def grown_mb():
    return (psutil.Process().memory_info().rss - before) / 1e6

keep_tidy()
before = psutil.Process().memory_info().rss
# Few objects that the collector counts, in a cycle, with pieces that stay between them.
pieces = [b"x" * size for _ in range(2000) for size in (50_000, 1000)]
kept, cycle = pieces[1::2], pieces[::2]
cycle.append(cycle)
del pieces, cycle
assert grown_mb() > 90
while grown_mb() > 30:
    time.sleep(0.1)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc can be asked to give pages back")
def test_parameters_left_in_a_cycle_are_freed_and_their_pages_returned():
    subprocess.run([sys.executable, "-c", WORKER], check=True, timeout=60)
