"""How the greedy example is found in each kind of space."""
