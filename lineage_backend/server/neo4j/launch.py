"""How Neo4j is configured and started."""

from collections.abc import Iterable
from os import pathsep
from pathlib import Path

MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"


def neo4j_settings(bolt_port: int, page_cache: str) -> dict[str, object]:
    return {
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.listen_address": f"127.0.0.1:{bolt_port}",
        "server.bolt.advertised_address": f"127.0.0.1:{bolt_port}",
        "server.http.enabled": "false",
        "server.https.enabled": "false",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        "dbms.security.auth_enabled": "true",
        "dbms.security.auth_minimum_password_length": 1,
        "server.memory.pagecache.size": page_cache,
        # Old transaction logs serve only clusters and incremental backups.
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.rotation.size": "64M",
        # Drivers give up on a server that has been silent for twice this long.
        "server.bolt.connection_keep_alive": "10s",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": 0,
    }


def neo4j_command(java: Path, jars: Iterable[Path], home: Path, heap: str) -> list[str]:
    opened = ("java.nio", "java.io", "sun.nio.ch")
    return [
        str(java),
        f"-Xmx{heap}",
        "-XX:+ExitOnOutOfMemoryError",
        "-Dfile.encoding=UTF-8",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened),
        "-cp",
        pathsep.join(map(str, jars)),
        MAIN_CLASS,
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
    ]
