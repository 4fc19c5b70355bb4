"""What a lead over random rows means, in words. A lead is a pair (mean, standard error)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from mtcontrol.curriculum.scores import LEAD

Lead = tuple[float, float]
# A loss of this size is reported however few held-out rows show it.
_LARGE_LOSS = 0.1


def beats(gain: float, error: float) -> bool:
    """Whether a lead is at least one point and two standard errors."""
    return gain >= max(LEAD, 2 * error)


def loses(gain: float, error: float) -> bool:
    """Whether a loss is at least one point and two standard errors, or else ten points."""
    return beats(-gain, error) or -gain >= _LARGE_LOSS


def warning(leads: Mapping[str, Lead]) -> Iterator[str]:
    """A line about the greatest loss, if there is one. Each key says who has that lead."""
    if losses := {who: lead for who, lead in leads.items() if loses(*lead)}:
        who = min(losses, key=losses.__getitem__)
        yield (
            f"Do not use these rows: {who} does worse than with class-balanced random rows "
            f"({_points(*losses[who])}). Take random rows of each class instead."
        )


def against_random(gain: float, error: float) -> str:
    """A clause that compares the curriculum with random rows in turn."""
    verb = "beats" if beats(gain, error) else "loses to" if loses(gain, error) else "does not beat"
    chance = " by more than chance" if gain >= LEAD and not beats(gain, error) else ""
    return f"the curriculum {verb} class-balanced random rows{chance} ({_points(gain, error)})"


def _points(gain: float, error: float) -> str:
    return f"{100 * gain:+.1f} ± {100 * error:.1f} points"
