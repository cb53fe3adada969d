"""The claim of the chapter that builds diffusion wavelets, with its test."""

from ._checks import equality


def equals_the_library(differences):
    yield equality("Diffusion wavelets, written out in NumPy, equal the library's", differences)
