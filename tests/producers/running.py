"""Runs real Spark and Airflow against a server. `tools` is the folder of their programs."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from lineage_backend.server.neo4j.jars import Jar, fetch_jars
from lineage_backend.server.ports import free_port

SPARK = ["pyspark==3.5.6"]
AIRFLOW = ["apache-airflow==3.3.*", "apache-airflow-providers-openlineage==2.20.*"]
LISTENER = Jar(
    "9fe28ee2e5b2cb535cd51b6572394bddeb684bf0c58650a698cf7724ce62d94d",
    43037167,
    "io/openlineage/openlineage-spark_2.12/1.53.0/openlineage-spark_2.12-1.53.0.jar",
)
JOBS = Path(__file__).with_name("jobs")


def spark_submit(tools, folder, url):
    fetch_jars([LISTENER], folder, os.environ.get("LINEAGE_MAVEN_REPOSITORY"), lambda _: None)
    settings = {
        "ui.enabled": "false",
        "sql.shuffle.partitions": 1,
        "extraListeners": "io.openlineage.spark.agent.OpenLineageSparkListener",
        "openlineage.namespace": "spark",
        "openlineage.transport.type": "http",
        "openlineage.transport.url": url,
        "openlineage.transport.timeoutInMillis": 60_000,
    }
    conf = [word for key, value in settings.items() for word in ("--conf", f"spark.{key}={value}")]
    jar = str(LISTENER.file_in(folder))
    return [str(tools / "spark-submit"), "--master", "local", "--jars", jar, *conf]


def run_spark(tools, folder, url, job="spark_tables.py"):
    # Only the listener reads this, to name tables as on a cluster; Spark keeps its own metastore.
    metastore = ["--conf", "spark.sql.hive.metastore.uris=thrift://127.0.0.1:9083"]
    # Older listeners, and other engines, send a partition's path as it is.
    kinds = ("Date", "KeyValue", "MultiDirDate", "YearMonth")
    trimmers = ";".join(
        f"io.openlineage.client.dataset.partition.trimmer.{k}Trimmer" for k in kinds
    )
    untrimmed = ["--conf", f"spark.openlineage.dataset.disabledTrimmers={trimmers}"]
    command = [*spark_submit(tools, folder, url), *metastore, *untrimmed, JOBS / job]
    subprocess.run(command, cwd=folder, env=tool_environment(tools), check=True, timeout=600)


@contextmanager
def airflow_running(tools, spark_tools, folder, url, job="spark_totals.py"):
    """A scheduler and its API server, which run the DAG once."""
    for name in ("inbox", "lake", "dags"):
        (folder / name).mkdir()
    (folder / "inbox" / "orders.csv").write_text("NL,20\nNL,30\n")
    shutil.copy(JOBS / "airflow_nightly.py", folder / "dags")
    port = free_port("127.0.0.1", 0, "a port")
    env = tool_environment(tools) | {
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
        "AIRFLOW__CORE__PARALLELISM": "1",
        "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{port}",
        "AIRFLOW__OPENLINEAGE__NAMESPACE": "airflow",
        "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": "60",
        "OPENLINEAGE_URL": url,
        "SHOP_FOLDER": str(folder),
        "PYSPARK_PYTHON": str(spark_tools / "python"),
        "PYSPARK_DRIVER_PYTHON": str(spark_tools / "python"),
        "SPARK_SUBMIT": shlex.join(spark_submit(spark_tools, folder, url)),
        "SPARK_JOB": str(JOBS / job),
    }
    airflow = tools / "airflow"
    for step in (["db", "migrate"], ["dags", "reserialize"]):
        subprocess.run([airflow, *step], env=env, check=True, timeout=600)
    api = ["api-server", "--host", "127.0.0.1", "--port", str(port), "--apps", "execution"]
    parts = [
        subprocess.Popen([airflow, *part], env=env, cwd=folder, start_new_session=True)
        for part in (api, ["scheduler", "--skip-serve-logs"])
    ]
    try:
        yield
    finally:
        for part in reversed(parts):
            os.killpg(part.pid, signal.SIGKILL)
            part.wait()


def tool_environment(tools):
    return os.environ | {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
