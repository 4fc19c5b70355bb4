"""The operations that an expression's own methods call, though they are built from expressions.

An inverse holds a whole expression, so the algebra is recursive. The package fills these in.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

derivative: Callable[..., Any]
differential: Callable[..., Any]
inverse: Callable[..., Any]
reduced: Callable[..., Any]
replace: Callable[..., Any]
