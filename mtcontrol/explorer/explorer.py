"""An explorer's settings and results, and the two ways to show them."""

from __future__ import annotations

import importlib.util
from collections.abc import Mapping, Sequence
from typing import Any

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.compiling import stop_deferring
from mtcontrol.explorer.address import State
from mtcontrol.explorer.expression import Expression
from mtcontrol.explorer.page import Page
from mtcontrol.explorer.runs import Outcome, Setup
from mtcontrol.explorer.sliders import make_sliders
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
    """Make a page on which sliders change a problem, and figures show how it is taught.

    As the last line of a notebook's cell it shows itself. From a script, call its ``serve()``.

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
    sliders = make_sliders(problem, steps, seed)
    return Explorer(Setup(Expression(problem, "problem"), given, sliders, preamble), coordinates)


class Explorer:
    """What :func:`~mtcontrol.explore` returns. It holds whatever was last on screen.

    Attributes
    ----------
    chosen : list of str
        The teachers that are ticked.
    settings : dict
        Each slider's value, by its name.
    """

    # The argument keeps the name under which it was released.
    def __init__(self, bench: Setup, coordinates: Sequence[int] = (-2, -1)) -> None:
        stop_deferring()  # Compiling later would freeze the page in the middle of a lecture.
        self.setup, self.coordinates = bench, tuple(coordinates)
        for chosen in _FIRST_CHOICES if self.setup.teachers is None else [self.setup.names]:
            if len(self.run(chosen, self.setup.start).results) == len(chosen):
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
        """Simulate these teachers at these settings. A page that is shown later opens at them."""
        self._simulate(chosen, settings)
        self._opening = State(list(chosen), dict(settings))
        return self.outcome

    def serve(self, *, port: int = 0, browser: bool = True) -> None:
        """Show the page on this machine alone, until interrupted.

        Every visitor has settings of their own, which are kept in the address.

        Parameters
        ----------
        port : int
            By default, any that is free.
        browser : bool
            Whether to open the page in a browser.
        """
        from mtcontrol.explorer.server import serve

        if not 0 <= checks.integer("port", port, at_least=0) < 2**16:
            raise ValueError(f"port must be below 65536, got {port}")
        serve(self._make_page(), port, checks.flag("browser", browser))

    def _simulate(self, chosen: Sequence[str], settings: Mapping[str, Any]) -> None:
        self.outcome = self.setup.run(chosen, settings)
        self.chosen, self.settings = list(chosen), dict(settings)

    def _make_page(self) -> Page:
        return Page(self.setup, self._opening, self.coordinates, self._update)

    def _update(self, chosen: Sequence[str], settings: Mapping[str, Any]) -> Outcome:
        """Follow a page's controls. Playing through the steps needs no new run."""
        if (chosen, settings) != (self.chosen, self.settings):
            self._simulate(chosen, settings)
        return self.outcome

    def _ipython_display_(self) -> None:
        if importlib.util.find_spec("panel") is None:
            raise ImportError(
                'in a notebook the explorer needs an extra: pip install "mtcontrol[explore]"'
            )
        from mtcontrol.explorer.notebook import show

        show(self._make_page())

    def __repr__(self) -> str:
        return f"<Explorer of {', '.join(self.chosen)}: display it in a notebook, or call serve()>"
