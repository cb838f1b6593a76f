import subprocess
import sys

SIGNAL_IN_A_FINALIZER = """
import signal, time
from lineage_backend.server.processes import until_stopped

class Session:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with until_stopped():
    Session()
    time.sleep(20)
    print("went on")
print("stopped")
"""


def test_a_signal_that_comes_while_an_object_is_freed_still_stops_the_server():
    ran = subprocess.run([sys.executable, "-c", SIGNAL_IN_A_FINALIZER], capture_output=True)
    assert (ran.stdout, ran.stderr, ran.returncode) == (b"stopped\n", b"", 0)
