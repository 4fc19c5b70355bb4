"""From a table of real trials to a log."""

from mtcontrol.trials.reading import read_log

__all__ = ["read_log"]
