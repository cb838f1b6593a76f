"""One module for each facet that the service reads. `registry.py` lists them."""
