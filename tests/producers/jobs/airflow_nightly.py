"""A DAG that copies a file, starts a Spark job on the copy, and then fails a check."""

import os
from datetime import UTC, datetime

from airflow.providers.common.io.operators.file_transfer import FileTransferOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Asset

FOLDER = os.environ["SHOP_FOLDER"]
PARENT = {
    "parentJobNamespace": "lineage_job_namespace()",
    "parentJobName": "lineage_job_name(task_instance)",
    "parentRunId": "lineage_run_id(task_instance)",
    "rootParentJobNamespace": "lineage_root_job_namespace(task_instance)",
    "rootParentJobName": "lineage_root_job_name(task_instance)",
    "rootParentRunId": "lineage_root_run_id(task_instance)",
}
AS_CHILD = " ".join(
    f"--conf spark.openlineage.{key}={{{{ macros.OpenLineageProviderPlugin.{macro} }}}}"
    for key, macro in PARENT.items()
)


def check_totals():
    raise ValueError("no totals for PT")


with DAG("nightly", schedule="@once", start_date=datetime(2026, 3, 1, tzinfo=UTC)):
    copy = BashOperator(
        task_id="copy",
        cwd=FOLDER,
        bash_command="cp inbox/orders.csv lake",
        inlets=[Asset(f"file://{FOLDER}/inbox/orders.csv")],
        outlets=[Asset(f"file://{FOLDER}/lake/orders.csv")],
    )
    archive = FileTransferOperator(
        task_id="archive",
        src=f"file://{FOLDER}/lake/orders.csv",
        dst=f"file://{FOLDER}/lake/orders.bak",
    )
    totals = BashOperator(
        task_id="totals",
        owner="ada",
        cwd=FOLDER,
        bash_command=f"$SPARK_SUBMIT {AS_CHILD} $SPARK_JOB",
    )
    copy >> archive >> totals >> PythonOperator(task_id="check", python_callable=check_totals)
