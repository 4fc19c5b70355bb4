"""The labels that an example may have. Any space takes one of these as ``labels=``."""

from mtcontrol.signals.labels import Binary, Classes, Labels, Real

__all__ = ["Binary", "Classes", "Labels", "Real"]
