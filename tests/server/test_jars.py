import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lineage_backend.core.errors import LineageError
from lineage_backend.server.neo4j.jars import (
    NEO4J_VERSION,
    Jar,
    fetch_jars,
    locked_jars,
    missing_jars,
)
from lineage_backend.server.neo4j.java import find_java

CONTENT = {"one.jar": b"1" * 200_000, "two.jar": b"2" * 10}
JARS = [Jar(hashlib.sha256(c).hexdigest(), len(c), f"org/{name}") for name, c in CONTENT.items()]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "org").mkdir()
    for name, content in CONTENT.items():
        (tmp_path / "org" / name).write_bytes(content)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_an_interrupted_download_fetches_only_what_is_missing(mirror, tmp_path):
    cache, progress = tmp_path / "cache", []
    cache.mkdir()
    (cache / "two.jar").write_bytes(CONTENT["two.jar"])
    (cache / "one.part").write_bytes(b"111")
    (tmp_path / "org" / "two.jar").unlink()

    fetch_jars(missing_jars(JARS, cache), cache, mirror, progress.append)

    assert {file.name: file.read_bytes() for file in cache.glob("[!.]*")} == CONTENT
    assert sum(progress) == len(CONTENT["one.jar"])


def test_a_jar_damaged_in_the_cache_counts_as_missing(mirror, tmp_path):
    cache = tmp_path / "cache"
    fetch_jars(JARS, cache, mirror, lambda _: None)
    (cache / "two.jar").write_bytes(b"3" * 10)
    assert missing_jars(JARS, cache) == JARS[1:]


def test_a_jar_with_another_checksum_is_never_kept(mirror, tmp_path):
    (tmp_path / "org" / "two.jar").write_bytes(b"3" * 10)
    with pytest.raises(LineageError, match=r"two\.jar: its SHA-256 is not the pinned one"):
        fetch_jars(JARS, tmp_path / "cache", mirror, lambda _: None)
    assert not list((tmp_path / "cache").glob("two*"))


def test_the_lock_pins_this_version_and_no_two_jars_share_a_file(tmp_path):
    files = [jar.file_in(tmp_path).name for jar in locked_jars()]
    assert f"neo4j-{NEO4J_VERSION}.jar" in files
    assert len(set(files)) == len(files)


def test_a_program_that_is_not_java_is_named(tmp_path):
    with pytest.raises(LineageError, match="nothing does not run as Java"):
        find_java(tmp_path / "nothing")
