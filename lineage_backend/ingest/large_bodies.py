"""Reads a large body in a process of its own.

Decoded JSON takes up to twenty times the room of its text, and no other thread runs while it is
decoded. So the worker stays small and responsive, and gets only the compressed events back.
"""

import pickle
import subprocess
import sys
from typing import IO

import msgspec

from lineage_backend.core.errors import LineageError, Unavailable
from lineage_backend.core.limits import Limits
from lineage_backend.openlineage.documents import array_documents, single_document
from .arrivals import Arrivals, read_arrivals


def read_body(body: bytes, is_array: bool, limits: Limits) -> Arrivals:
    return read_arrivals(array_documents(body) if is_array else [single_document(body)], limits)


def read_apart(body: IO[bytes], is_array: bool, limits: Limits) -> Arrivals:
    """As `read_body`, for a file on disk."""
    command = [
        sys.executable,
        "-P",
        "-m",
        __name__,
        msgspec.json.encode([is_array, limits]).decode(),
    ]
    done = subprocess.run(command, stdin=body, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise Unavailable(f"The process that read the body ended with status {done.returncode}.")
    result: Arrivals | LineageError = pickle.loads(done.stdout)
    if isinstance(result, LineageError):
        raise result
    return result


def _main() -> None:
    is_array, limits = msgspec.json.decode(sys.argv[1], type=tuple[bool, Limits])
    result: Arrivals | LineageError
    # The sender's own buffer may have read ahead in the file.
    sys.stdin.buffer.seek(0)
    try:
        result = read_body(sys.stdin.buffer.read(), is_array, limits)
    except LineageError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
