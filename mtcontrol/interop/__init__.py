"""The loop in python-control: its blocks as discrete ``nlsys`` systems with named signals.

The blocks run the same code as :func:`~mtcontrol.simulate`. As ``control.interconnect`` needs,
their outputs are pure functions, noise is an input, the teacher has no feedthrough, and no signal
is ever NaN: lost feedback is the flag ``lost``, and a probe has the label ``y = 0``. Where the
labels are not binary, a probe also has the flag ``probe``.
"""

from mtcontrol.interop.frozen import frozen_system
from mtcontrol.interop.learner import learner_system
from mtcontrol.interop.teacher import teacher_system
from mtcontrol.interop.wiring import ClosedLoop, closed_loop

__all__ = ["ClosedLoop", "closed_loop", "frozen_system", "learner_system", "teacher_system"]
