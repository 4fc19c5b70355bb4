"""What there is to say of a setting, in sentences that point only to the page's own controls."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from mtcontrol.observers.adaptive import RangeWarning
from mtcontrol.observers.round_off import RoundOffWarning
from mtcontrol.problem import Problem, StabilityWarning, warn_if_unstable
from mtcontrol.results import Result

NO_TEACHER = "No teacher is ticked. Tick one under “Teachers”."
# The library's own words for these warnings advise changes that only code can make.
_REWORDED: dict[type[Warning], str] = {
    RangeWarning: (
        "Nothing in the range that {} searches explains the scores. Either the true value lies "
        "outside that range, or there is noise that this teacher does not expect."
    ),
    RoundOffWarning: (
        "The filter of {} is so sure of its estimate that it could not make full use of a score. "
        "Raise the feedback noise."
    ),
}


@contextmanager
def report_faults(subject: str, messages: list[str]) -> Iterator[None]:
    """Add a sentence for whatever goes wrong, in a user's own blocks too."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        except Exception as error:
            kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            messages.append(f"{subject} cannot run: {kind}{error}.")
    first = {each.category: each.message for each in reversed(caught)}
    first.pop(StabilityWarning, None)  # The two functions below report it once for all teachers.
    for category, words in first.items():
        messages.append(_REWORDED.get(category, "{} gave a warning: {}.").format(subject, words))


def describe_instability(problem: Problem) -> list[str]:
    """A sentence if some example can make the learner diverge."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warn_if_unstable(problem.learner, problem.examples.translated)
    return [f"This setting is unstable: {each.message}." for each in caught]


def describe_divergence(results: Mapping[str, Result]) -> list[str]:
    """One sentence for all the runs that diverged."""
    ends = [f"{name} at step {run.lengths[0]}" for name, run in results.items() if run.diverged[0]]
    return [f"The loop diverged, and was stopped, for {join_words(ends)}."] if ends else []


def describe_probing(results: Mapping[str, Result]) -> list[str]:
    """A sentence for each teacher that never came to teach."""
    return [
        f"{name} spent every step on probes and taught nothing, as it never became sure enough of "
        "the learner's weights. It needs more steps, less feedback noise or less feedback lost."
        for name, result in results.items()
        if result.probes.all()
    ]


def join_words(words: Sequence[str]) -> str:
    """A list as it is spoken: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
