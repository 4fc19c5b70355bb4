"""What the loop needs of a learner, an observer and a controller. None needs a base class."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals import Belief, Context, Example, Examples


@runtime_checkable
class Learner(Protocol):
    """The interface of a learner, which updates its weights on one example at a time.

    Arrays have a leading axis of runs. The state is a dataclass or a named tuple with a field
    ``weights``, and it may have other fields. The learner may also have any of these:

    - ``batched = False``: it is written for one run, and no array has that axis.
    - ``dynamics(state, x)``: it is linear, so that its state vector z follows z₊ = Fz + By + c.
      This method returns F and B, or F, B and c.
    - ``compute_output(weights, x)``: its output on an example, where that is not wᵀx. With it,
      ``count_weights(dim)`` gives its number of weights, where that is not the examples' length.

    See Also
    --------
    GradientLearner : A learner from a loss and an optimiser.
    """

    def init(self, weights: Array) -> Any:
        """The state of a learner that starts from ``weights``, shape (..., d)."""

    def step(self, state: Any, x: Array, y: Array) -> Any:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""


@runtime_checkable
class Observer(Protocol):
    """The interface of an observer, the part of a teacher that estimates the learner's weights.

    Every array has a leading axis of runs. An observer with ``batched = False`` is written for one
    run: it gets an :class:`~mtcontrol.Example` and that run's measurement, and no array has that
    axis.

    Attributes
    ----------
    measures : str or Sensor
        What the observer is given after each example. A lost measurement is NaN.

        - ``"nothing"``: None.
        - ``"score"``: the learner's noisy output on the example after its update, (runs,).
        - ``"answer"``: the label that the learner gave before it saw the true one, (runs,).
        - ``"outputs"``: the learner's output on every row of the pool, (runs, N).
        - ``"weights"``: the learner's weights in the teacher's space, (runs, d).
        - a :class:`~mtcontrol.sensors.Sensor` of your own: what that measures.
    """

    @property
    def measures(self) -> Any:
        """The sensor, or its name."""

    def init(self, measurement: Any, context: Context) -> Belief:
        """The first belief. Raise a ValueError with the reason if the problem is unsuitable.

        Outputs and weights are measured before the first example too. Otherwise ``measurement``
        is None, and ``len(context.run)`` gives the number of runs.
        """

    def step(
        self, belief: Belief, examples: Examples, measurement: Any, context: Context
    ) -> Belief:
        """The belief after these examples and the measurement that followed."""


@runtime_checkable
class Controller(Protocol):
    """The interface of a controller, the part of a teacher that chooses the next example.

    Any object with a ``choose`` method will do. For a controller that remembers earlier steps, see
    :class:`StatefulController`.
    """

    def choose(self, belief: Belief, context: Context) -> Example:
        """The next example for one run. It must lie in ``context.space``."""


@runtime_checkable
class StatefulController(Protocol):
    """The interface of a controller with a memory, which the built-in controllers follow.

    It has a method ``step``, and usually ``init``. Its memory may be any numbers and arrays, nested
    in dataclasses, tuples, lists or dictionaries. The controller may also have any of these:

    - ``batched = True``: it chooses for all runs at once. Every array then has a leading axis of
      runs, and it returns :class:`~mtcontrol.Examples`.
    - ``source(space)``: where its examples come from, given the problem's space.
    - ``feedback_while_teaching = False``: the observer gets only the scores of probes.
    - ``max_steps``: how many examples it has to show.
    """

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Any, Any]:
        """The next example, and the next memory.

        The first memory is ``init(belief, context)``, or None without that method. ``init`` is the
        place to refuse a problem, by a ValueError with the reason.
        """
