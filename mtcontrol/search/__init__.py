"""The solvers, which take arrays and return arrays. They know nothing of learners or beliefs.

A search of a box or a ball is scalar code for one problem, which numba compiles. A search of a
function that is written in Python hands it many points at once: shape (B, K, d) for B problems.
"""
