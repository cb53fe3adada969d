"""The public names of the study tool's readers."""

from gradlearn.study.notes import InputError
from gradlearn.study.reading.cohort import Cohort, make_cohort, read_cohort
from gradlearn.study.reading.names import read_names
from gradlearn.study.reading.study import Study, make_study, read_study
