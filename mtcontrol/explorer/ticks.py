"""Round numbers for an axis, and how a number is written."""

from __future__ import annotations

import math

from matplotlib.ticker import MaxNLocator

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def choose_ticks(low: float, high: float, count: int, is_logarithmic: bool = False) -> list[float]:
    """At least two round numbers between the limits, and no more than about ``count``."""
    if is_logarithmic and high > 100 * low:
        powers = MaxNLocator(count, integer=True).tick_values(math.log10(low), math.log10(high))
        ticks = [10.0**power for power in powers]
    elif is_logarithmic and high > 7 * low:
        first = math.floor(math.log10(low))
        ticks = [digit * 10.0**power for power in range(first, first + 3) for digit in (1, 2, 5)]
    else:
        ticks = list(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high))
    return [tick for tick in ticks if low <= tick <= high]


def format_number(value: float, digits: int = 6) -> str:
    """A number as it is printed in a book: −0.25, 3×10⁻⁷ or 10⁶."""
    if value == 0 or 1e-3 <= abs(value) < 1e4 or not math.isfinite(value):
        return f"{float(f'{value + 0.0:.{digits}g}'):g}".replace("-", "−")
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}×"
    return f"{'−' if value < 0 else ''}{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
