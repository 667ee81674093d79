"""Finding what matters: ranking, `context`, `why` and the graph."""
