"""SQL to plans, on sqlglot. Only the parser's own process imports this."""
