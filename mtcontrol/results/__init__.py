"""What a simulation leaves behind."""

from mtcontrol.results.comparison import Comparison
from mtcontrol.results.result import Result

__all__ = ["Comparison", "Result"]
