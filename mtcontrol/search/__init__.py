"""The solvers: arrays in, arrays out. Nothing here imports from the rest of the package.

A search of a box or a ball is scalar code for one problem, which numba compiles. A search of a
function that is written in Python hands it many points at once: shape (B, K, d) for B problems.
"""
