"""Query logs, from a file or from a database. They become runs of jobs, and counts of reads."""
