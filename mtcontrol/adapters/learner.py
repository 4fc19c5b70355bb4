"""Any learner as a :class:`Model`.

A built-in learner's model is what it states. A user's learner may be wrong about itself, and a
subclass inherits statements that its own step need not obey. So what they declare is compared with
their step before a filter, a controller or a certificate relies on it.
"""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.settings import fields_of
from mtcontrol.adapters import is_built_in
from mtcontrol.adapters.declarations import DeclaredLearner, counters_of
from mtcontrol.adapters.trials import MISFIT, Trials
from mtcontrol.descent import Descent
from mtcontrol.linear_systems import Recursion, state_vector
from mtcontrol.model import (
    LMS,
    DenseDynamics,
    LeastSquares,
    Model,
    linear_output,
    linear_outputs,
    naming_member,
)
from mtcontrol.states import leaves


def adapt_learner(learner: Any, space: Any) -> Model:
    """The model of a learner on the examples of a space."""
    declared = DeclaredLearner(learner)
    model = _as_declared(declared, space)
    if declared.built_in:
        return _trusted(model)
    return _verified(model, declared, Trials(learner, model.template, space))


def with_rate(learner: Any, rate: float) -> Any:
    """The same learner with another rate, which is a field of its own or of what it wraps."""
    fields = fields_of(learner) if is_dataclass(learner) else {}
    if isinstance(fields.get("rate"), numbers.Real):
        return replace(learner, rate=rate)
    for part in ("optimiser", "learner"):
        if part in fields:
            return replace(learner, **{part: with_rate(fields[part], rate)})
    raise ValueError(
        f"a range for the rate needs a dataclass whose field rate is a number, but got {learner}"
    )


def _as_declared(declared: DeclaredLearner, space: Any) -> Model:
    """The model with checked calls, and with no dynamics yet."""
    members = []
    for place, member in enumerate(declared.members):
        with naming_member(place):
            members.append(adapt_learner(member, space))
    shape = declared.weights_shape(space.dim, space.labels)
    # There are never as many trial runs as weights, so that a missing axis shows.
    template = declared.init(np.zeros((6 + (shape[-1] == 6), *shape)))
    return Model(
        learner=declared.learner,
        dim=space.dim,
        labels=space.labels,
        shape=shape,
        init=declared.init,
        step=declared.step,
        output=partial(declared.output, space.labels) if declared.has_output else linear_output,
        outputs_on=_outputs_on(declared, space),
        loss=declared.descent,
        batch_size=declared.batch_size,
        template=template,
        has_memory=len(list(leaves(template))) > 1,
        size=state_vector(template).shape[1],
        dynamics=None,
        objection=None,
        descent=declared.descent,
        rule=declared.rule,
        next_rate=partial(_next_rate, declared.rate, declared.descent),
        members=tuple(members),
        trials=None,
    )


def _outputs_on(declared: DeclaredLearner, space: Any) -> Callable[[Array, Any], Array]:
    if declared.layers and is_built_in(type(declared.learner)):
        return declared.layers.outputs_on
    return partial(declared.outputs_on, space.labels) if declared.has_output else linear_outputs


def _trusted(model: Model) -> Model:
    """A built-in learner's step is called without checks, and its dynamics need no trial."""
    if model.members:
        return replace(model, step=partial(model.learner._step, model.members))
    if (descent := model.descent) is None:
        return model
    dynamics = next(_least_squares_forms(model, descent.next_recursion), None)
    return replace(
        model,
        step=dynamics.step if isinstance(dynamics, LMS) else descent.step,
        dynamics=dynamics,
    )


def _verified(model: Model, declared: DeclaredLearner, trials: Trials) -> Model:
    """A user's learner keeps those of its declarations that its step obeys."""
    descent = _verified_descent(declared, trials)
    dynamics, objection = None, None
    if model.has_linear_output and not model.labels.shape:
        dynamics, objection = _verified_dynamics(model, declared, trials)
    return replace(
        model,
        template=trials.full_state,
        has_memory=len(list(leaves(trials.full_state))) > 1,
        dynamics=dynamics,
        objection=objection,
        descent=descent,
        next_rate=partial(_next_rate, declared.rate, descent),
        trials=trials,
    )


def _verified_descent(declared: DeclaredLearner, trials: Trials) -> Descent | None:
    descent = declared.descent
    if descent is None or (declared.has_output and not declared.layers):
        return None
    if not (declared.batched and trials.obey(descent)):
        return None
    return descent if descent.recursion is None or trials.obey_recursion(descent) else None


def _verified_dynamics(
    model: Model, declared: DeclaredLearner, trials: Trials
) -> tuple[Any, str | None]:
    """The most specific dynamics that the step obeys; or None, with any objection to them."""
    learner, objection = model.learner, None
    for forms in (_inherited_forms(model), _dense_forms(model, declared)):
        try:
            for dynamics in forms:
                if not trials.obey_dynamics(dynamics):
                    objection = f"the step of {learner} is not the one that it declares"
                elif model.has_memory and not trials.count_steps_alone():
                    objection = f"a counter of {learner} depends on its weights or on the label"
                else:
                    return dynamics, None
        except MISFIT as error:
            objection = f"the dynamics that {learner} declares do not fit it: {error}"
    return None, objection


def _inherited_forms(model: Model) -> Iterator[Any]:
    if model.descent is not None:
        yield from _least_squares_forms(model, partial(_recursion_of_counters, model.descent))


def _recursion_of_counters(descent: Descent, state: Any) -> Recursion:
    return descent.next_recursion(counters_of(state))


def _least_squares_forms(model: Model, recursion: Callable[[Any], Recursion]) -> Iterator[Any]:
    """What a linear optimiser on the quadratic loss says that it is, the most specific first."""
    if model.descent and model.descent.is_least_squares:
        A, b, constant = recursion(model.template)
        if constant and model.size == model.dim and A[0, 0, 0] == 1:
            yield LMS(-float(b[0, 0]))
        yield LeastSquares(recursion)


def _dense_forms(model: Model, declared: DeclaredLearner) -> Iterator[Any]:
    """What a method ``dynamics`` says, unless it returns None."""
    x = np.zeros((len(model.template.weights), model.dim))
    if declared.has_dynamics and declared.system(model.template, x):
        yield DenseDynamics(declared.system)  # type: ignore[arg-type]


def _next_rate(rate: Any, descent: Descent | None, state: Any) -> Any:
    """The rate of the next step: a number, an array of shape (runs, 1), or None."""
    if rate is None and descent is not None:
        rate = descent.rate_at(descent.memory_of(state))
    return rate if isinstance(rate, numbers.Real | np.ndarray) else None
