"""Maximum-likelihood estimates of a learner's parameters, with their intervals."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.progress import Progress
from mtcontrol.identification.likelihood import Likelihood, Parameters
from mtcontrol.identification.parameters import Coordinates
from mtcontrol.identification.search import HOPELESS, Surface, maximise, profile_intervals


class Estimation:
    """The parameters under which a log is likeliest. ``values`` has those that are fixed."""

    def __init__(
        self, likelihood: Likelihood, estimate: list[str], values: Parameters, progress: bool | None
    ) -> None:
        self.likelihood, self.estimate, self.progress = likelihood, estimate, progress
        self._coordinates = Coordinates(self.likelihood, estimate, values)
        with self._surface("fitting") as surface:
            self._best = maximise(surface, self._coordinates.start)
            self.log_likelihood = surface(self._best)
        self.parameters = self._coordinates.parameters(self._best)
        if self.log_likelihood == HOPELESS:
            raise ValueError("the learner diverges on this log; lower the rate, or estimate it")

    def intervals(self) -> dict[str, tuple[Any, Any]]:
        """The 95% interval of each estimated parameter. One that has no upper end ends at ∞."""
        with self._surface("intervals") as surface:
            lows, highs = profile_intervals(surface, self._best)
        low, high = self._coordinates.parameters(lows), self._coordinates.upper_ends(highs)
        return {name: (low[name], high[name]) for name in self.estimate}

    def at_upper_bound(self) -> dict[str, Any]:
        """Whether each estimate is the greatest value that was considered."""
        return self._coordinates.by_name(self._best >= self._coordinates.upper)

    @contextmanager
    def _surface(self, task: str) -> Iterator[Surface]:
        def terms(u: Array) -> Array:
            bar.advance()
            return self.likelihood.terms(self._coordinates.parameters(u))

        with closing(bar := Progress(task, " passes over the log", self.progress)):
            yield Surface(terms, self._coordinates.upper)
