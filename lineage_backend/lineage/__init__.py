"""The graph walk, and the graphs of tables, columns, jobs and runs that it builds."""
