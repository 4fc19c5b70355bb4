"""What any program needs, and what has nothing to do with teaching: checks, files, processes."""
