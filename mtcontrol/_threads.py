"""Work whose numbers must not depend on where it runs."""

from __future__ import annotations

from typing import Any


def one_thread() -> Any:
    """A context without BLAS threads, which change the last bit of a matrix product."""
    # The limit reaches only libraries that are loaded, and scipy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)
