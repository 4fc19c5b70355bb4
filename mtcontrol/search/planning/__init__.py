"""Optimal control of the plain least-squares learner over a horizon."""
