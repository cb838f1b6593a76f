"""An old Neo4j, as Amundsen runs on. It needs `mvn`, and Java 11 at TEST_OLD_JAVA."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.programs import free_port, wait_until

_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>test</groupId><artifactId>old</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j.app</groupId><artifactId>neo4j-server</artifactId><version>{0}</version>
</dependency><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{0}</version>
</dependency></dependencies></project>
"""


@contextmanager
def old_neo4j(version, folder):
    if not ((java := os.environ.get("TEST_OLD_JAVA")) and shutil.which("mvn")):
        pytest.skip("needs mvn, and the `java` of Java 11 in TEST_OLD_JAVA")
    (folder / "pom.xml").write_text(_POM.format(version))
    copy = "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"
    subprocess.run(["mvn", "-q", "-B", *copy], cwd=folder, check=True)
    port = free_port()
    (folder / "neo4j.conf").write_text(
        "dbms.security.auth_enabled=false\ndbms.connector.bolt.enabled=true\n"
        f"dbms.connector.bolt.listen_address=127.0.0.1:{port}\n"
        "dbms.connector.http.enabled=true\ndbms.udc.enabled=false\n"
        f"dbms.connector.http.listen_address=127.0.0.1:{free_port()}\n"
    )
    main = "org.neo4j.server.CommunityEntryPoint", f"--home-dir={folder}", f"--config-dir={folder}"

    def listens():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([java, "-cp", f"{folder}/jars/*", *main]) as process:
        try:
            wait_until(listens)
            yield port
        finally:
            process.kill()
