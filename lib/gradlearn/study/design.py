"""A study's covariates and outcome as numbers, and whether the covariates can be adjusted for."""

import numpy as np
import pandas as pd

from gradlearn._outcome import outcome_of
from gradlearn.estimators.times import working_response
from gradlearn.study.notes import listing, option, quote
from gradlearn.study.reading.study import Study
from gradlearn.study.reading.words import is_genotype

MAX_LEVELS = 1000
COINCIDES = 0.99  # the share of the target's variance that covariates explain
LARGEST_SUBJECT = 3  # levels with so few samples are subjects, and not batches

Levels = dict[str, list[str] | None]


def find_levels(covariates: pd.DataFrame | None) -> Levels:
    """Each covariate's categories, or None for a quantity. The reader chose each one's type."""
    columns = [] if covariates is None else in_one_case(covariates).items()
    return {str(name): None if x.dtype == float else sorted(set(x)) for name, x in columns}


def in_one_case(covariates: pd.DataFrame) -> pd.DataFrame:
    """With the categories in lower case, except for genotypes such as Aa and AA."""
    return covariates.map(lambda x: x if not isinstance(x, str) or is_genotype(x) else x.casefold())


def basis(covariates: pd.DataFrame) -> np.ndarray:
    """An orthonormal basis of the centred quantities and indicators of categories."""
    design = pd.get_dummies(covariates, dtype=float)
    design = ((design - design.mean()) / design.std()).fillna(0)
    vectors, sizes, _ = np.linalg.svd(design, full_matrices=False)
    return vectors[:, sizes > 1e-8]


def outcome_columns(study: Study) -> np.ndarray:
    """An indicator for each class, or the one number that stands for the outcome."""
    columns = pd.DataFrame(working_response(outcome_of(study.y, study.task)))
    return ((columns - columns.mean()) / columns.std()).fillna(0).to_numpy(float)


def subjects_among(covariates: pd.DataFrame) -> list[str]:
    sizes = {name: x.value_counts().median() for name, x in covariates.items() if x.dtype != float}
    return [str(name) for name, size in sizes.items() if size <= LARGEST_SUBJECT]


def refusal(study: Study, covariates: pd.DataFrame) -> str:
    """Why the study cannot be adjusted for these covariates, or "" if it can."""
    levels, y = find_levels(covariates), outcome_columns(study)
    if study.task == "survival" and (subjects := subjects_among(covariates)):
        return (
            f"the categories of the covariate {quote(subjects[0])} hold too few samples for a "
            f"hazard each; if it is the subject, use {option('groups', subjects[0])} instead"
        )
    for names in [*([name] for name in levels), list(levels)]:
        if (found := sum(len(levels[name] or []) for name in names)) > MAX_LEVELS:
            return (
                f"the limit is {MAX_LEVELS:,} categories to adjust for, and there are {found:,} "
                f"in {listing(names)}"
            )
        if ((basis(covariates[names]).T @ y) ** 2).sum(axis=0).max() > COINCIDES * (len(y) - 1):
            verb, way = "together coincide" if names[1:] else "coincides", ""
            if len(names) == 1 and found >= 8:
                way = f"; if it is the subject, use {option('groups', names[0])} instead"
            return (
                f"{listing(names)} {verb} with the target {quote(study.target)}, so adjusting "
                f"would remove both{way}"
            )
    return ""
