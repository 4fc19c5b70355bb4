"""Teachers: each is an observer and a controller together. The functions make the usual pairs.

Where a function takes ``**assumptions``, those are the keywords ``learner``, ``prior`` and
``noise_variance`` of :class:`Teacher`.
"""

from mtcontrol.teachers.baselines import drawn_by_loss, easiest_first, hardest_first, uncertainty
from mtcontrol.teachers.black_box import black_box_amt, black_box_jedi, imitation, surrogate
from mtcontrol.teachers.lesson import Lesson
from mtcontrol.teachers.published import lfo, omniscient, random, smtl, smtl_f
from mtcontrol.teachers.teacher import Teacher
from mtcontrol.teachers.uncertain import adaptive, bayesian, robust

__all__ = [
    "Lesson",
    "Teacher",
    "adaptive",
    "bayesian",
    "black_box_amt",
    "black_box_jedi",
    "drawn_by_loss",
    "easiest_first",
    "hardest_first",
    "imitation",
    "lfo",
    "omniscient",
    "random",
    "robust",
    "smtl",
    "smtl_f",
    "surrogate",
    "uncertainty",
]
