"""The product y = K x, without K.

Let M be the tensor flattened over its halves: M[P, Q] = A_{P+Q} for disjoint (p/2)-subsets P and Q. For each
rest R, a subset of level - p/2 vertices, y[R+P] += sum_Q M[P, Q] x[R+Q]. Over a tile of rests, one in each
lane, that is a gather, a matrix product and a scatter.
"""
