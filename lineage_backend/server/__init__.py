"""The processes behind `serve` and `neo4j`."""

import sys
from importlib import import_module

# Neo4j's driver imports these wherever they are installed. That would cost each process over half a
# second and 75 MB, and the service has no array or data frame to send.
_hidden = {"numpy", "pandas", "pyarrow"} - sys.modules.keys()
sys.modules.update(dict.fromkeys(_hidden))  # type: ignore[arg-type]
import_module("neo4j")
for _name in _hidden:
    del sys.modules[_name]
