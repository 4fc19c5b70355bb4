"""From a labelled table to the order in which to show its rows."""

from mtcontrol.curriculum.result import Curriculum
from mtcontrol.curriculum.teaching import teach

__all__ = ["Curriculum", "teach"]
