"""The Spark job that the Airflow DAG starts."""

from pathlib import Path

from pyspark.sql import SparkSession

here = Path.cwd()
spark = SparkSession.builder.appName("totals").getOrCreate()
orders = spark.read.csv(str(here / "lake" / "orders.csv"), schema="country string, amount int")
orders.groupBy("country").sum("amount").write.json(str(here / "lake" / "totals"))
spark.stop()
