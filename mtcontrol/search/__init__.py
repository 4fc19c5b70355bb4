"""The solvers: arrays in, arrays out. Nothing here imports from the rest of the package.

A solver works on B problems at once. Points have shape (B, K, d), and their values (B, K).
"""
