"""Planning: optimal control of the quadratic learner over a horizon."""
