"""Community detection in hypergraphs with the classical and quantum Kikuchi method."""
