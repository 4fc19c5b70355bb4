"""An explorer's settings and results, and the two ways to show them."""

from __future__ import annotations

import importlib.util
from collections.abc import Mapping, Sequence
from typing import Any

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.compiling import stop_deferring
from mtcontrol.explorer.bench import Bench, Outcome
from mtcontrol.explorer.expression import Expression
from mtcontrol.explorer.knobs import knobs
from mtcontrol.plots.geometry import coordinate_pair
from mtcontrol.problem import Problem
from mtcontrol.results import Comparison
from mtcontrol.teachers import Teacher

STEPS = 50
_FIRST_CHOICES = (("SMTL-F", "SMTL", "random"), ("random", "omniscient"))


def explore(
    problem: Problem,
    teachers: Mapping[str, Teacher] | None = None,
    *,
    steps: int = STEPS,
    seed: int = 0,
    coordinates: Sequence[int] = (-2, -1),
) -> Explorer:
    """The loop with sliders. As the last line of a notebook's cell, it shows itself.

    Parameters
    ----------
    problem : Problem
        The sliders start at its rate and its channel.
    teachers : mapping from str to Teacher, optional
        The teachers to choose from. By default, the package's own.
    steps, seed : int
        Where those two sliders start.
    coordinates : (int, int)
        Which two weights and features to draw; by default the last two.

    Returns
    -------
    Explorer
    """
    checks.instance("problem", problem, Problem, "a Problem")
    if problem.target is None or problem.target.shape[-1] != problem.dim:
        raise ValueError("problem must have a target with a weight for each feature, to be drawn")
    preamble, given = "# problem is the one that you passed to mt.explore.", None
    if teachers is not None:
        for name, teacher in checks.named("teachers", teachers).items():
            checks.instance(f"teachers[{name!r}]", teacher, Teacher, "a Teacher")
        preamble = "# problem and teachers are those that you passed to mt.explore."
        given = Expression(dict(teachers), "teachers")
    if problem.dim > 1:
        coordinate_pair(coordinates, problem.dim)
    sliders = knobs(problem, steps, seed)
    return Explorer(Bench(Expression(problem, "problem"), given, sliders, preamble), coordinates)


class Explorer:
    """What :func:`~mtcontrol.explore` returns. It holds whatever was last on screen.

    Attributes
    ----------
    chosen : list of str
        The teachers that are ticked.
    settings : dict
        Each slider's value, by its name.
    """

    def __init__(self, bench: Bench, coordinates: Sequence[int] = (-2, -1)) -> None:
        stop_deferring()  # Compiling later would freeze the page in the middle of a lecture.
        self.bench, self.coordinates = bench, tuple(coordinates)
        for chosen in _FIRST_CHOICES if bench.teachers is None else [bench.names]:
            if len(self.run(chosen, bench.start).results) == len(chosen):
                break

    @property
    def results(self) -> Comparison:
        """The runs on screen."""
        return Comparison(self.outcome.results)

    @property
    def code(self) -> str:
        """The Python that gives those results."""
        return self.outcome.code

    @property
    def messages(self) -> list[str]:
        """What the page says of this setting, such as that it is unstable."""
        return self.outcome.messages

    def run(self, chosen: Sequence[str], settings: Mapping[str, Any]) -> Outcome:
        """Simulate these teachers at these settings, as the page does when a slider moves."""
        self.chosen, self.settings = list(chosen), dict(settings)
        self.outcome = self.bench.run(chosen, settings)
        return self.outcome

    def serve(self, *, port: int = 0, browser: bool = True) -> None:
        """Show the page on this machine alone, until interrupted.

        Parameters
        ----------
        port : int
            By default, any that is free.
        browser : bool
            Whether to open the page in a browser.
        """
        _require_panel()
        from mtcontrol.explorer.server import serve

        if not 0 <= checks.integer("port", port, at_least=0) < 2**16:
            raise ValueError(f"port must be below 65536, got {port}")
        serve(self._page, port, checks.flag("browser", browser))

    def _page(self) -> Any:
        from mtcontrol.explorer.page import Page

        return Page(self).layout

    def _ipython_display_(self) -> None:
        _require_panel()
        import panel
        from IPython.display import display

        # Inline, the page's scripts travel in the notebook and need no network.
        panel.extension(inline=True)
        display(self._page())

    def __repr__(self) -> str:
        return f"<Explorer of {', '.join(self.chosen)}: display it in a notebook, or call serve()>"


def _require_panel() -> None:
    if importlib.util.find_spec("panel") is None:
        raise ImportError('the explorer\'s page needs an extra: pip install "mtcontrol[explore]"')
