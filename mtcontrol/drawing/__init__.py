"""Figures from plain arrays, for the ``.plot()`` methods and for :mod:`mtcontrol.plots`."""
