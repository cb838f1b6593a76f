"""Writes a partitioned table for three days, and reads it by partition, by glob and by name."""

from pathlib import Path

from pyspark.sql import SparkSession

here = Path.cwd()
orders = here / "spark-warehouse" / "orders"
spark = SparkSession.builder.appName("daily").enableHiveSupport().getOrCreate()

spark.sql("CREATE TABLE inbox USING parquet AS SELECT 20 AS amount")
spark.sql("CREATE TABLE orders (amount int, dt string) USING parquet PARTITIONED BY (dt)")
for day in ("2026-03-01", "2026-03-02"):
    spark.sql(f"INSERT OVERWRITE TABLE orders PARTITION (dt = '{day}') SELECT amount FROM inbox")
spark.table("inbox").write.parquet(str(orders / "dt=2026-03-03"))

spark.read.parquet(str(orders / "dt=2026-03-02")).write.csv(str(here / "by_partition"))
spark.read.parquet(str(orders / "dt=2026-03-*" / "*.parquet")).write.csv(str(here / "by_glob"))
spark.table("orders").write.csv(str(here / "by_name"))
spark.stop()
