"""The labs as notebooks, and the checks of their exercises."""
