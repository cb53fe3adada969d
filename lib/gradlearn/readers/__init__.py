"""Read a study from the files that researchers keep, or from data in memory."""

from gradlearn.readers.cohort import Cohort, read_cohort
from gradlearn.readers.memory import make_cohort, make_study
from gradlearn.readers.messages import InputError
from gradlearn.readers.names import read_names
from gradlearn.readers.study import Study, read_study

__all__ = [
    "Cohort",
    "InputError",
    "Study",
    "make_cohort",
    "make_study",
    "read_cohort",
    "read_names",
    "read_study",
]
