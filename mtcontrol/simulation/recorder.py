"""Writing down what happens in each run."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol._plumbing.settings import describe
from mtcontrol.adapters.observer import assumed_process_noise, is_kalman_filter
from mtcontrol.model import Model
from mtcontrol.observers.gaussian_belief import state_prior
from mtcontrol.results import Result
from mtcontrol.results.dynamics import Dynamics, along_runs, at_rates
from mtcontrol.signals import NO_ROW, ON_LAST_FEEDBACK, Belief, Context, Examples
from mtcontrol.teachers.compensator import Compensator

# Full covariances are kept unasked while they take no more than this many bytes.
_SMALL = 10**8
# A filter's step holds the covariances before and after it, and one more array of their size.
_COPIES = 3
_ESTIMATE = "estimates/"


class Recorder:
    """The arrays of a :class:`Result`, filled in step by step for the runs that are still going."""

    def __init__(
        self, runs: int, steps: int, weights: tuple[int, ...], teacher: Compensator
    ) -> None:
        self.runs, self.steps, self._teacher = runs, steps, teacher
        self._space = teacher.assumed.space
        #: The bytes that the beliefs take while the loop runs.
        self.working_size = 0
        self._at_states: dict[str, tuple[int, ...]] = {"states": weights, "error": ()}
        self._members = weights[:1] if teacher.assumed.of_members else ()
        self._at_steps: dict[str, tuple[int, ...]] = {
            **dict.fromkeys(("labels", "feedback", "indices"), ()),
            **dict.fromkeys(("innovations", "innovation_variances"), self._members),
        }
        self._keeps_feedback = not teacher.sensor.is_readout
        if self._keeps_feedback:
            self._at_steps["feedback"] = teacher.sensor.shape
        if not self._space.fixed_rows:
            self._at_steps["shown"] = (self._space.dim,)

    def make_room_for(self, belief: Belief, keep_covariances: bool | None) -> None:
        """Also record what this first belief has."""
        self._estimated = list(belief.estimates or ())
        if belief.covariance is not None and not belief.certain:
            P = belief.covariance if belief.state_covariance is None else belief.state_covariance
            self.working_size = _COPIES * 8 * P.size
        for name in self._estimated:
            self._at_states[_ESTIMATE + name] = np.shape(belief.estimates[name])[1:]
        if belief.answer_probabilities is not None:
            self._at_steps["answer_probabilities"] = belief.answer_probabilities.shape[1:]
        if belief.rate is not None:
            self._at_steps["rates"] = self._members
        if belief.mean is not None:
            self._at_states["means"] = belief.mean.shape[1:]
        if belief.covariance is None:
            return
        self._at_states["covariance_trace"] = ()
        if not belief.certain:
            small = 8 * (self.steps + 1) * belief.covariance.size <= _SMALL
            if small if keep_covariances is None else keep_covariances:
                self._at_states["covariances"] = belief.covariance.shape[1:]
            if self._teacher.assumed.model.rate is not None:
                self._at_steps["example_variances"] = ()

    def make_room_for_answers(self) -> None:
        """Also record the answers, which this teacher does not measure."""
        self._at_steps["answers"] = self._members

    @property
    def size(self) -> int:
        """The bytes that the record will take."""
        entries = sum(map(math.prod, [*self._at_states.values(), *self._at_steps.values()]))
        return 8 * self.runs * (self.steps + 1) * entries

    def allocate(self) -> None:
        """Make the arrays."""
        self._arrays: dict[str, Array] = {
            name: np.full((self.runs, length, *axes), NO_ROW if name == "indices" else np.nan)
            for length, shapes in ((self.steps + 1, self._at_states), (self.steps, self._at_steps))
            for name, axes in shapes.items()
        }
        self._by_step = {name: array.swapaxes(0, 1) for name, array in self._arrays.items()}
        self._lengths = np.full(self.runs, self.steps)

    def record_state(
        self, runs: Array, step: int, weights: Array, belief: Belief, trace: Any
    ) -> None:
        """Note the learners and the beliefs, with their tr C, after ``step`` examples."""
        at, arrays = self._place(runs, step), self._by_step
        arrays["states"][at] = weights
        if "means" in arrays and belief.mean is not None:
            arrays["means"][at] = belief.mean
        if "covariance_trace" in arrays:
            arrays["covariance_trace"][at] = trace
        if "covariances" in arrays and belief.covariance is not None:
            arrays["covariances"][at] = belief.covariance
        if (measured := step - 1 - self._teacher.delay) >= 0:
            self._record_predictions(self._place(runs, measured), belief)
        if belief.estimates or self._estimated:
            self._record_estimates(at, belief.estimates or {}, step)

    def record_step(
        self,
        runs: Array,
        step: int,
        examples: Examples,
        feedback: Any,
        belief: Belief,
        answers: Array | None = None,
    ) -> None:
        """Note the examples that were chosen on this belief, and the feedback that came next.

        Feedback that is late is written beside the example that it belongs to.
        """
        at, arrays, delay = self._place(runs, step), self._by_step, self._teacher.delay
        arrays["labels"][at], arrays["indices"][at] = examples.y, examples.index
        if "shown" in arrays:
            arrays["shown"][at] = examples.x
        if "answers" in arrays:
            arrays["answers"][at] = answers
        if "rates" in arrays and belief.rate is not None:
            arrays["rates"][at] = belief.rate
        # Where the covariances are kept, xᵀCx is found from them for all steps at the end.
        if "example_variances" in arrays and "covariances" not in arrays:
            arrays["example_variances"][at] = self._variances(belief, examples)
        if self._keeps_feedback and step >= delay:
            arrays["feedback"][self._place(runs, step - delay)] = feedback

    def end(self, runs: Array, step: int) -> None:
        """Note that these runs have stopped after so many examples."""
        self._lengths[runs] = step

    def finish(self, errors: Callable[[Array], Array] | None) -> dict[str, Any]:
        """The recorded fields of a result. A run that stopped holds its last state.

        ``errors`` gives the error from the weights at some steps. A replay has no need of it.
        """
        fields: dict[str, Any] = dict(self._arrays, lengths=self._lengths)
        fields.pop("rates", None)
        for run in np.flatnonzero(self._lengths < self.steps):
            for name in self._at_states:
                fields[name][run, self._lengths[run] :] = fields[name][run, self._lengths[run]]
        states, error = fields["states"], fields.pop("error")
        if errors is not None:
            for steps in row_blocks(self.steps + 1, states[:, 0].size):
                error[:, steps] = errors(states[:, steps])
            fields["error"] = error
        if self._space.fixed_rows:
            fields["shown"] = self._space.rows(np.unique(fields["indices"][fields["indices"] >= 0]))
        if "example_variances" in fields and "covariances" in fields:
            x, C = self._all_examples(), fields["covariances"][:, :-1]
            fields["example_variances"] = np.vecdot(x, np.vecdot(C, x[:, :, None]))
        fields["estimates"] = {name: fields.pop(_ESTIMATE + name) for name in self._estimated}
        assumed = self._teacher.assumed
        if (noise := assumed_process_noise(assumed.observer)) is not None:
            fields |= {
                "prior_covariance": assumed.prior.covariance,
                "process_noise": np.asarray(noise),
            }
        return fields

    def assumptions(self) -> dict[str, Any]:
        """The teacher's part of a result's settings."""
        assumed = self._teacher.assumed
        described = describe({"learner": assumed.learner, "noise_variance": assumed.noise_variance})
        return {"assumed": described, "measures": self._teacher.sensor.name}

    def dynamics(self, result: Result, true: Model | None) -> Dynamics:
        """The dynamics along the result's runs: the assumed ones, and those of a true learner.

        The true ones are in the teacher's space, so behind a map only a least-squares learner,
        which looks alike there, has any.
        """
        context, assumed, found = self._teacher.assumed, {}, {}
        for k, own in enumerate(context.members or (context,)):
            suffix = f" {k}" if context.of_members else ""
            arrays = along_runs(own.model, result)
            arrays |= self._assumed_extras(own, k, arrays)
            assumed["assumed" + suffix] = arrays
            if true is None or result.translated:
                continue
            model = true.members[k] if true.members else true
            if result.maps is None or model.is_least_squares:
                same = model.learner is own.learner and "rates" not in self._arrays
                found["true" + suffix] = arrays if same else along_runs(model, result)
        return found | assumed

    def _assumed_extras(
        self, context: Context, member: int, arrays: dict[str, Array]
    ) -> dict[str, Array]:
        """A rate that the observer estimated, and a filter's prior over a state with a memory."""
        extras, model = {}, context.model
        if "rates" in self._arrays:
            rates = self._arrays["rates"].reshape(self.runs, self.steps, math.prod(self._members))
            extras = at_rates(arrays, np.nan_to_num(rates[..., member]))
        if arrays and is_kalman_filter(context.observer) and model.size > model.dim:
            extras["mean"], extras["covariance"] = state_prior(model, context.prior)
        return extras

    def _variances(self, belief: Belief, examples: Examples) -> Array:
        """xᵀCx, which a filter on a pool has at hand."""
        if belief.output_variances is not None and self._space.fixed_rows:
            return belief.output_variances[np.arange(len(examples.index)), examples.index]
        return np.vecdot(examples.x, np.vecdot(belief.covariance, examples.x[:, None]))

    def _all_examples(self) -> Array:
        """The examples, (runs, steps, d), with NaN after a run has stopped."""
        if "shown" in self._arrays:
            return self._arrays["shown"]
        indices = self._arrays["indices"]
        return np.where(indices[..., None] >= 0, self._space.rows(np.maximum(indices, 0)), np.nan)

    def _record_predictions(self, at: Any, belief: Belief) -> None:
        for field, name in ON_LAST_FEEDBACK.items():
            if (values := vars(belief)[field]) is not None and name in self._by_step:
                self._by_step[name][at] = values

    def _record_estimates(self, at: Any, estimates: dict[str, Array], step: int) -> None:
        shapes = {_ESTIMATE + name: np.shape(values)[1:] for name, values in estimates.items()}
        if len(shapes) != len(self._estimated) or shapes.items() - self._at_states.items():
            raise ShapeError(
                "the observer's estimates must keep the names and shapes that init gave them, "
                f"{self._estimated}, but changed at step {step}"
            )
        for name, values in estimates.items():
            self._by_step[_ESTIMATE + name][at] = values

    def _place(self, runs: Array, step: int) -> Any:
        """Where these runs stand at this step, in arrays whose first axis is that of the steps."""
        return step if len(runs) == self.runs else (step, runs)


def total_variance(belief: Belief) -> Array | float:
    """tr C for each run: the sum over the classes, or the mean over a classroom's members."""
    if belief.certain or belief.covariance is None:
        return 0.0
    traces = np.add.reduce(belief.covariance.diagonal(0, -2, -1), -1)
    if belief.members is not None:
        return traces.mean(axis=1)
    return traces if traces.ndim == 1 else traces.sum(axis=1)
