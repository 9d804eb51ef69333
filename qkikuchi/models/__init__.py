"""Random hypergraph models and their samplers."""
