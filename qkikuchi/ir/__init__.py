"""The hierarchical circuit IR. It knows nothing of hypergraphs."""
