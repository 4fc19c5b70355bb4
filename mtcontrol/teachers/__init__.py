"""Teachers: an observer and a controller, and the combinations that the papers publish."""

from mtcontrol.teachers.lesson import Lesson
from mtcontrol.teachers.published import lfo, omniscient, random, smtl, smtl_f
from mtcontrol.teachers.teacher import Teacher

__all__ = ["Lesson", "Teacher", "lfo", "omniscient", "random", "smtl", "smtl_f"]
