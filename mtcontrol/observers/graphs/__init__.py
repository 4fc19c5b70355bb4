"""The black-box observers of the AMT paper, which spread answers over a graph of the pool."""
