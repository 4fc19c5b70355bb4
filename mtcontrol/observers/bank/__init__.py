"""A bank of extended Kalman filters, for a rate and noise levels that are unknown."""
