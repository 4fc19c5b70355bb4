"""Teachers: an observer and a controller, and ready choices of the two."""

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
