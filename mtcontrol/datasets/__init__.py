"""The papers' data sets, and readers for users' files."""

from mtcontrol.datasets.clouds import synth2

__all__ = ["synth2"]
