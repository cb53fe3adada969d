"""The claim of the chapter that builds the estimator, with its test."""

from ._checks import equality


def equals_the_library(differences):
    yield equality("The talk's estimator, written out in NumPy, equals the library's", differences)
