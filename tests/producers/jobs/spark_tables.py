"""Creates, fills, overwrites, renames and drops tables, while a stream runs beside it."""

from pathlib import Path

from pyspark.sql import SparkSession

here = Path.cwd()
spark = SparkSession.builder.appName("shop").enableHiveSupport().getOrCreate()

spark.sql("CREATE TABLE clicks (customer_id int, page string) USING parquet")
spark.sql("INSERT INTO clicks VALUES (7, 'home')")
clicks = spark.readStream.table("clicks")
stream = clicks.writeStream.toTable("visits", checkpointLocation=str(here / "checkpoint"))

for statement in [
    "CREATE TABLE orders (id int, customer_id int, amount int) USING parquet",
    "INSERT INTO orders VALUES (1, 7, 20), (2, 7, 30), (3, 8, -5)",
    "CREATE TABLE customers (id int, country string) USING parquet",
    "INSERT INTO customers VALUES (7, 'NL'), (8, 'PT')",
    "CREATE TABLE staging USING parquet AS SELECT * FROM orders WHERE amount > 0",
    "CREATE TABLE revenue_new (country string, total bigint) USING parquet",
    "INSERT OVERWRITE TABLE revenue_new SELECT country, sum(amount) "
    "FROM staging JOIN customers ON customers.id = customer_id GROUP BY country",
    "ALTER TABLE revenue_new RENAME TO revenue",
    "DROP TABLE staging",
]:
    spark.sql(statement)

# By its path alone, as a job that knows no catalog would read it.
spark.read.parquet(str(here / "spark-warehouse" / "revenue")).write.csv(str(here / "report"))

spark.sql("INSERT INTO clicks VALUES (8, 'cart')")
stream.processAllAvailable()
stream.stop()
spark.stop()
