"""Random hypergraph models, their samplers, and the paper's theory of them."""
