"""Refitting an estimator on subsets of the samples, whatever the rows' order and columns' units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_random_state, check_X_y
from tqdm import tqdm

from gradlearn._outcome import as_records, is_times
from gradlearn.core.sampling import canonical_order, first_seen_codes, group_copies
from gradlearn.core.span import standard_scales
from gradlearn.estimators.adjusted import AdjustedEstimator
from gradlearn.estimators.fixed import GradientClassifier
from gradlearn.estimators.validation import check_rows
from gradlearn.estimators.wrappers import fit_grouped, last_step
from gradlearn.trust.enough import check_enough
from gradlearn.trust.wrappers import innermost


@dataclass(frozen=True)
class Samples:
    """Checked data. Position k stands for row `order[k]` of X, which is left as it came.

    `y`, `strata` (y as numbers) and `units` (a code for each group, or sample) go by position.
    A matrix y, of several responses or of gradients, has one stratum.
    """

    X: np.ndarray | pd.DataFrame
    order: np.ndarray
    y: np.ndarray
    strata: np.ndarray
    units: np.ndarray
    grouped: bool

    def rows(self, positions: np.ndarray) -> Any:
        return self.X.take(self.order[positions], axis=0)

    def fit(self, estimator: Any, positions: np.ndarray, *, predicts: bool = False) -> Any:
        """Fit a clone, and hand it the groups if it has folds of its own."""
        estimator = clone(estimator)
        if not predicts and isinstance(model := innermost(estimator), GradientClassifier):
            model.skip_calibration()
        groups = self.units[positions] if self.grouped else None
        return fit_grouped(estimator, self.rows(positions), self.y[positions], groups)


def check_samples(
    X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, classes: bool, random_state: Any
) -> Samples:
    """Check the data, which may have gaps and text for a pipeline to handle, and fix the order.

    Copies of a row are one group, or a fit would be tested on rows that it has seen.
    """
    check_rows(X, y=y, groups=groups)
    frame = X if isinstance(X, pd.DataFrame) and _has_names(X) else None
    if frame is None and isinstance(X, pd.DataFrame):
        X = X.set_axis(range(X.shape[1]), axis=1)  # scikit-learn refuses repeated gene symbols
    if frame is not None and not all(map(is_numeric_dtype, set(frame.dtypes))):
        X = frame.apply(lambda c: c if is_numeric_dtype(c) else pd.factorize(c, sort=True)[0])
    if frame is not None and isinstance(y, pd.DataFrame) and set(y) == set(frame):
        y = y[frame.columns].to_numpy()  # gradients, even if a variable is called "time"
    times = as_records(y) if is_times(y) else None
    if times is not None:  # as numbers, by which any unit with an event sorts after all without
        y = times["event"] * len(times) + rankdata(times["time"]) / len(times)
    matrix = not classes and np.ndim(y) == 2 and np.shape(y)[1] > 1
    kind = {"y_numeric": not classes, "multi_output": matrix}
    data, target = check_X_y(X, y, dtype=np.float64, ensure_all_finite="allow-nan", **kind)
    groups = group_copies(data, None if groups is None else np.asarray(groups))
    sized = np.arange(len(data)) if matrix else target  # equal gradients are no fault
    check_enough(sized if times is None else times, groups, classes)
    filled = np.nan_to_num(data) if np.isnan(data).any() else data
    random = check_random_state(random_state)
    order = canonical_order(filled / standard_scales(filled), target, random)
    target = target[order]
    units = np.arange(len(data)) if groups is None else first_seen_codes(np.asarray(groups)[order])
    strata = first_seen_codes(target) if classes else np.zeros(len(data)) if matrix else target
    kept = data if frame is None else frame
    target = target if times is None else times[order]
    return Samples(kept, order, target, strata, units, groups is not None)


def _has_names(X: pd.DataFrame) -> bool:
    """Whether the labels say more than the columns' positions, and scikit-learn accepts them."""
    alike = len({isinstance(name, str) for name in X.columns}) == 1
    return alike and X.columns.is_unique and not X.columns.equals(pd.RangeIndex(X.shape[1]))


def variable_names(estimator: Any, X: Any) -> pd.Index:
    """The names or numbers of the columns that are not an `AdjustedEstimator`'s covariates."""
    names, last = pd.Index(getattr(X, "columns", range(np.shape(X)[1]))), last_step(estimator)
    return last.variables_in(names) if isinstance(last, AdjustedEstimator) else names


def fitted_model(fitted: Any, p: int) -> Any:
    """The model inside a fit, which must have seen all p variables for fits to be comparable."""
    model = last_step(getattr(last := last_step(fitted), "model_", last))
    if getattr(model, "n_features_in_", p) != p:
        raise ValueError(
            "The pipeline must keep every column; give an imputer keep_empty_features=True."
        )
    return model


def random_folds(
    strata: np.ndarray, units: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold. Units are sorted by mean stratum, and each round is dealt at random."""
    level = np.bincount(units, weights=strata) / np.bincount(units)
    place = np.argsort(np.lexsort((rng.random(len(level)), level)))
    shuffled = place // n_folds + rng.random(len(level))
    return np.argsort(np.argsort(shuffled))[units] % n_folds


def halve(strata: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask of one balanced half, which keeps units whole."""
    return random_folds(strata, units, 2, rng) == 0


def fit_halves(
    estimator: Any,
    splits: Sequence[Samples],
    read: Callable[[Any], Any],
    rng: np.random.Generator,
    n_jobs: int | None,
    progress: str | None,
) -> tuple[list[np.ndarray], list[Any]]:
    """Halve each of the `splits`, and fit to both halves. Give each half's mask and `read(fit)`.

    The two halves of a split follow each other.
    """

    def job(data: Samples, mask: np.ndarray) -> Any:
        return read(data.fit(estimator, np.flatnonzero(mask)))

    firsts = [(data, halve(data.strata, data.units, rng)) for data in splits]
    tasks = [(data, mask) for data, first in firsts for mask in (first, ~first)]
    return [mask for _, mask in tasks], run_all(job, tasks, n_jobs, progress)


def run_all(
    job: Callable[..., Any], tasks: Sequence[tuple], n_jobs: int | None, progress: str | None
) -> list[Any]:
    """Run `job(*task)` for each task, with a progress bar if `progress` names one."""
    results = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(job)(*task) for task in tasks)
    return list(tqdm(results, progress, len(tasks), disable=progress is None, ncols=72, unit="fit"))
