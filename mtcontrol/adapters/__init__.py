"""The one place where a block is looked at, before the first step.

A block may leave out its optional members, may be written for one run, and may return anything.
Each module here turns one kind of block into the form that the rest of the package uses: with every
member present, for all runs at once, and with what it returns checked. Nothing else probes a block
for a member. The package's own blocks need no checks, and so are called directly.
"""

_BLOCKS = tuple(f"mtcontrol.{name}." for name in ("learners", "spaces", "observers", "controllers"))


def is_built_in(kind: object) -> bool:
    """Whether a class or a method is that of a built-in block, and not of a user's subclass."""
    return str(getattr(kind, "__module__", "")).startswith(_BLOCKS)
