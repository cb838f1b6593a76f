"""A Spark job whose one action fails on an executor."""

from pathlib import Path

from pyspark.sql import SparkSession

here = Path.cwd()
spark = SparkSession.builder.appName("totals").getOrCreate()
orders = spark.read.csv(str(here / "lake" / "orders.csv"), schema="country string, amount int")
rated = orders.selectExpr("amount", "string(raise_error(concat('no rate for ', country))) as rate")
try:
    rated.write.json(str(here / "lake" / "totals"))
finally:
    spark.stop()
