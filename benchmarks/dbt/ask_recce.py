"""Runs in Recce's own environment. It prints a category for each old and new SQL."""

import json
import sys

from recce.util.breaking import parse_change_category

for old, new, schema in json.load(sys.stdin):
    print(parse_change_category(old, new, schema, schema, "duckdb").category)
