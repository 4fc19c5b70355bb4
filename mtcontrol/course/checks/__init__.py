"""A module for each lab, with a function for each exercise.

A check tests what the answer must do, so that it accepts every right one. Its messages say what is
wrong, and never what is right.
"""
