"""A signal stops the server, whatever the code that it interrupts does with the exception."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.extended

SERVER = """
import signal, sys
from contextlib import suppress
from lineage_backend.server.processes import keep_running, until_stopped

class Session:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def dropped_in_a_finalizer():
    Session()

def replaced_by_a_clean_up():
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        raise BufferError

def replaced_and_caught():
    with suppress(Exception):
        replaced_by_a_clean_up()

def never_sent():
    raise BufferError

with until_stopped():
    keep_running([globals()[sys.argv[1]]])
print("stopped")
"""


def serve_with(chore):
    return subprocess.run([sys.executable, "-c", SERVER, chore], capture_output=True, timeout=30)


@pytest.mark.parametrize(
    "signal", ["dropped_in_a_finalizer", "replaced_by_a_clean_up", "replaced_and_caught"]
)
def test_the_server_stops_quietly(signal):
    ran = serve_with(signal)
    assert (ran.stdout, ran.stderr, ran.returncode) == (b"stopped\n", b"", 0)


def test_an_error_with_no_signal_is_not_taken_for_a_stop():
    ran = serve_with("never_sent")
    assert (ran.returncode, b"BufferError" in ran.stderr) == (1, True)
