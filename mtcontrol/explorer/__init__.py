def explore(problem): """."""
