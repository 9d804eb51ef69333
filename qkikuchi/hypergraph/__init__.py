"""The Hypergraph value, with its readers and writers."""
