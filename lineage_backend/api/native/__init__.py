"""The service's own routes: events in, the graph and its analyses out."""
