"""Loads orders and totals them, as one application for each `night:rows` argument.

With `night:kill`, its JVM is killed in the middle of the load.
"""

import os
import signal
import sys
import threading
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as f

for night, rows in (each.split(":") for each in sys.argv[1:]):
    lines = (f"{n},{n % 7}\n" for n in range(100 if rows == "kill" else int(rows)))
    Path("orders.csv").write_text("".join(lines))
    builder = SparkSession.builder.appName("shop").config(
        "spark.openlineage.transport.type", "file"
    )
    events = str(Path(f"spark_{night}.ndjson").resolve())
    spark = builder.config("spark.openlineage.transport.location", events).getOrCreate()
    orders = spark.read.schema("id int, amount int").csv("orders.csv")
    if rows == "kill":
        threading.Timer(15, os.kill, [os.getppid(), signal.SIGKILL]).start()
        orders = orders.where("java_method('java.lang.Thread', 'sleep', 60000L) is not null")
    orders.write.mode("overwrite").parquet("lake/orders")
    totals = spark.read.parquet("lake/orders").agg(f.sum("amount").alias("total"))
    totals.write.mode("overwrite").parquet("lake/totals")
    spark.stop()
