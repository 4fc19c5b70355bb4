"""Studying the loop: guarantees before a simulation, and diagnostics after it."""

from mtcontrol.analysis.certificate import Certificate, certify

__all__ = ["Certificate", "certify"]
