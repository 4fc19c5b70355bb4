"""The papers' data sets, and readers for users' files."""

from mtcontrol.datasets.clouds import synth2
from mtcontrol.datasets.cross_lingual import (
    CrossLingual,
    Language,
    estimate_noise_variance,
    load_cross_lingual,
)
from mtcontrol.datasets.gaussians import mixture, two_gaussians
from mtcontrol.datasets.hate_speech import HateSpeech, Split, load_hate_speech
from mtcontrol.datasets.word_vectors import read_word_vectors

__all__ = [
    "CrossLingual",
    "HateSpeech",
    "Language",
    "Split",
    "estimate_noise_variance",
    "load_cross_lingual",
    "load_hate_speech",
    "mixture",
    "read_word_vectors",
    "synth2",
    "two_gaussians",
]
