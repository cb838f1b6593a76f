"""How right column lineage from SQL is, beside two peers, and what it costs."""
