"""The rules by which a fitted subject learns from a trial."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array

RULES = ("gradient", "reinforce", "mistakes")


@dataclass(frozen=True)
class Rule:
    """One of the :data:`RULES` with its two numbers; see :class:`TrialLearner`."""

    name: str
    rate: float
    forgetting: float

    @property
    def needs_answer(self) -> bool:
        """Whether what the subject learns depends on the answer that it gave."""
        return self.name != "gradient"

    def step(self, state: Any, x: Array, y: Array, answers: Array) -> Any:
        """w₊ = (1 − forgetting)·w + rate·g·x, for weights (..., d) or (..., classes, d)."""
        w = state.weights
        if w.ndim > x.ndim:
            x = x[..., None, :]
            g = self._on_classes(np.vecdot(w, x), y[..., None], answers[..., None])
        else:
            g = self._on_two_labels(np.vecdot(w, x), y, answers)
        return state.replaced(weights=(1 - self.forgetting) * w + self.rate * g[..., None] * x)

    def _on_two_labels(self, outputs: Array, y: Array, answers: Array) -> Array:
        if self.name == "mistakes":
            return y * (answers == -y)
        g = y * np.exp(-np.logaddexp(0, y * outputs))
        return g * (answers == y) if self.needs_answer else g

    def _on_classes(self, outputs: Array, y: Array, answers: Array) -> Array:
        classes = np.arange(outputs.shape[-1])
        if self.name == "mistakes":
            return (1.0 * (classes == y) - (classes == answers)) * ~np.isnan(answers)
        g = (classes == y) - np.exp(outputs - np.logaddexp.reduce(outputs, -1, keepdims=True))
        return g * (answers == y) if self.needs_answer else g
