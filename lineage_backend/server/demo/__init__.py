"""A week of an invented bicycle shop: Airflow, Flink, Spark and dbt feed a finance report."""
