"""One spelling for each system that holds datasets.

>>> plain_namespace("jdbc:sqlserver://erp.database.windows.net")
'mssql://erp:1433'
"""

import re

from .names import unified_namespace

_SCHEMES = {
    "sqlserver": "mssql",
    "athena": "awsathena",
    "cratedb": "crate",
    "abfs": "abfss",
    "wasb": "wasbs",
}
_PORTS = {
    "cassandra": 9042,
    "clickhouse": 8123,
    "db2": 50000,
    "ftp": 21,
    "hdfs": 8020,
    "hive": 9083,
    "kafka": 9092,
    "mariadb": 3306,
    "milvus": 19530,
    "mongodb": 27017,
    "mssql": 1433,
    "oceanbase": 2881,
    "oracle": 1521,
    "sftp": 22,
    "teradata": 1025,
    "trino": 8080,
    "vertica": 5433,
}
_WITHOUT_HOST = {
    **dict.fromkeys(["file:", "file:/", "file://", "file://localhost"], "file"),
    **dict.fromkeys(["dbfs:", "dbfs:/", "dbfs://"], "dbfs"),
    **dict.fromkeys(["bigquery:", "bigquery://"], "bigquery"),
}
# For each scheme, what to put in place of what, in order. The results are the naming spec's.
_HOSTS = {
    scheme: [(re.compile(pattern), replacement) for pattern, replacement in changes]
    for scheme, changes in {
        "snowflake": [
            (r"(?:\.privatelink)?(?:\.snowflakecomputing\.com)?(?::443)?$", ""),
            ("_", "-"),
            (r"^[^.]+\.[a-z]{2}(?:-gov)?-[a-z]+-[0-9]$", r"\g<0>.aws"),
        ],
        "redshift": [
            (r"^([^.]+)\.[^.]+(\.[^.]+)\.redshift(?:-serverless)?\.amazonaws\.com", r"\1\2")
        ],
        "mssql": [(r"\.database\.windows\.net(?=:|$)", "")],
        "awsathena": [
            (":443$", ""),
            (r"^[a-z]{2}(?:-gov)?-[a-z]+-[0-9]$", r"athena.\g<0>.amazonaws.com"),
        ],
        "s3": [(r"\.s3(?:[.-][a-z0-9-]{1,30})?\.amazonaws\.com$", "")],
        "abfss": [(r"^[^@]+@[^.]+$", r"\g<0>.dfs.core.windows.net")],
        "wasbs": [(r"^([^@]+@[^.]+)(?:\.blob\.core\.windows\.net)?$", r"\1.dfs.core.windows.net")],
        "azurekusto": [(r"^[^.]+(?:\.[^.]+)?$", r"\g<0>.kusto.windows.net")],
    }.items()
}
# SQLAlchemy and JDBC put a driver beside the scheme.
_URL = re.compile(r"(?:jdbc:)?([a-z][a-z0-9]*)(?:\+\w+)?://(.*)", re.DOTALL | re.IGNORECASE)
_BROKER = re.compile(r"\s*(?:\w+://)?(.*?)[\s/]*", re.DOTALL)
_PORT = re.compile(r":[0-9*]+$")
_LONGEST = 2000


def plain_namespace(namespace: str) -> str:
    """`namespace` has been through `unified_namespace`."""
    if len(namespace) > _LONGEST or not (url := _URL.fullmatch(namespace)):
        return _WITHOUT_HOST.get(namespace, namespace)
    namespace = unified_namespace(f"{url[1]}://{url[2]}")
    scheme, _, rest = namespace.partition("://")
    scheme = _SCHEMES.get(scheme, scheme)
    if scheme == "kafka":
        brokers = (_BROKER.fullmatch(each) for each in re.split("[,;]", rest.lower()))
        return "kafka://" + ",".join(sorted({_host(scheme, b[1]) for b in brokers if b and b[1]}))
    host, slash, path = rest.partition("/")
    return _WITHOUT_HOST.get(namespace) or f"{scheme}://{_host(scheme, host)}{slash}{path}"


def brokers_of(namespace: str) -> list[str]:
    """Return a namespace for each of Kafka's brokers. Any other namespace stands for itself."""
    scheme, _, hosts = namespace.partition("://")
    return [f"kafka://{host}" for host in hosts.split(",")] if scheme == "kafka" else [namespace]


def _host(scheme: str, host: str) -> str:
    for pattern, replacement in _HOSTS.get(scheme, ()):
        host = pattern.sub(replacement, host)
    needs_port = host and scheme in _PORTS and not _PORT.search(host)
    return f"{host}:{_PORTS[scheme]}" if needs_port else host
