"""Teachers: an observer and a controller, and the combinations that the papers publish."""

from mtcontrol.teachers.black_box import black_box_amt, black_box_jedi, imitation, surrogate
from mtcontrol.teachers.lesson import Lesson
from mtcontrol.teachers.published import lfo, omniscient, random, smtl, smtl_f
from mtcontrol.teachers.teacher import Teacher

__all__ = [
    "Lesson",
    "Teacher",
    "black_box_amt",
    "black_box_jedi",
    "imitation",
    "lfo",
    "omniscient",
    "random",
    "smtl",
    "smtl_f",
    "surrogate",
]
