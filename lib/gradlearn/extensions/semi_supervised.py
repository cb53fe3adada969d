"""Unlabelled rows: carry the responses along the neighbour graph, then fit on every row."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from gradlearn._ids import check_ids
from gradlearn.core.kernels import squared_distances
from gradlearn.core.span import chunks, sample_span
from gradlearn.estimators import validation
from gradlearn.estimators.base import Projection
from gradlearn.extensions._shared import affinities, column_scales, fresh, reach

DECAY = 0.003  # far from every label, about 1 / sqrt(DECAY) edges, responses return to their mean
COPIED = ("feature_importances_", "components_", "eigenvalues_", "n_components_", "outer_product_")


def neighbour_graph(X: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """The symmetric affinities (n, n) between neighbours."""
    _, Z = sample_span(X)

    def blocks() -> Iterator[np.ndarray]:
        return (squared_distances(Z[rows], Z) for rows in chunks(len(Z), len(Z)))

    reaches = np.concatenate([reach(squared, n_neighbors) for squared in blocks()])
    return sparse.vstack([affinities(block, reaches, n_neighbors) for block in blocks()], "csr")


def propagate(graph: sparse.csr_array, labelled: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The columns v (n, k) that equal ``values`` where labelled and minimise |(L + DECAY)(v - m)|.

    L is the graph's Laplacian over its mean degree and m the mean of the values. Squaring L
    matters: the usual v'Lv leaves a spike at each of a few labels and is flat in between.
    """
    laplacian = sparse.diags_array(graph.sum(axis=1)) - graph
    roughness = laplacian / laplacian.diagonal().mean() + DECAY * sparse.eye_array(len(labelled))
    free, fixed = roughness.tocsc()[:, ~labelled], roughness.tocsc()[:, labelled]
    transposed, size = free.T, free.shape[1]
    system = LinearOperator((size, size), lambda v: transposed @ (free @ v), dtype=float)
    mean = values.mean(axis=0)
    completed = np.empty((len(labelled), values.shape[1]))
    completed[labelled] = values
    for k, pull in enumerate((transposed @ (fixed @ (mean - values))).T):
        completed[~labelled, k] = mean[k] + cg(system, pull, rtol=1e-12, maxiter=50_000)[0]
    return completed


class SemiSupervised(Projection):
    def __init__(self, estimator: Any, *, n_neighbors: int = 8) -> None:
        self.estimator = estimator
        self.n_neighbors = n_neighbors

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are labelled, and their responses as columns of numbers."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to all samples X (n, p) and the responses y (n), some of them marked as missing."""
        validation.check_parameters(self.get_params(deep=False))
        estimator = fresh(self.estimator)
        if is_classifier(estimator) != is_classifier(self):
            raise ValueError(f"{type(self).__name__} cannot wrap a {type(estimator).__name__}.")
        check_ids(X=X, y=y)
        samples = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        response = column_or_1d(np.asarray(y, dtype=object), warn=True)
        if len(response) != len(samples):
            raise ValueError(
                f"X has {len(samples)} rows and y {len(response)}. Give y an entry for every row: "
                "-1 for an unknown class, NaN for an unknown number."
            )
        labelled, known = self._encode(response)
        validation.check_spread(samples)
        graph = neighbour_graph(samples / column_scales(estimator, samples), self.n_neighbors)
        completed = propagate(graph, labelled, known)
        best = completed.round(8).argmax(axis=1)
        self.transduction_ = self.classes_[best] if is_classifier(self) else completed[:, 0]
        # A piece of the graph without a label says nothing about y, so it stays out of the fit.
        _, piece = connected_components(graph, directed=False)
        self.reached_ = np.isin(piece, piece[labelled])
        names = getattr(self, "feature_names_in_", None)
        table = samples if names is None else pd.DataFrame(samples, columns=names)
        self.estimator_ = estimator.fit(table[self.reached_], self.transduction_[self.reached_])
        if not self.reached_.all():
            self.transduction_[~self.reached_] = estimator.predict(table[~self.reached_])
        for name in COPIED:
            setattr(self, name, getattr(estimator, name))
        self._n_features_out = estimator.n_components_
        return self

    def _fitted(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The fitted estimator's predictions."""
        return self._fitted().predict(X)

    def gradient(self, X: ArrayLike) -> np.ndarray:
        """The fitted estimator's gradient."""
        return self._fitted().gradient(X)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The fitted estimator's projection."""
        return self._fitted().transform(X)


class SemiSupervisedRegressor(RegressorMixin, SemiSupervised):
    """Learn a gradient from few responses and many rows whose response is NaN.

    Missing responses are those that minimise ``|(L + 0.003)(y - mean)|^2``, for L the Laplacian
    of the neighbour graph of all rows. ``estimator`` is then fitted to all rows. Neighbours must
    have similar responses: where two classes touch, a whole patch can take the wrong one.

    Parameters
    ----------
    estimator : GradientRegressor or GradientRegressorCV
        If it standardises the columns, so does the graph.
    n_neighbors : int
        The graph joins each row to this many nearest rows.

    Attributes
    ----------
    transduction_ : array of shape (n,)
        The responses, completed.
    reached_ : boolean array of shape (n,)
        Whether the graph leads from a row to a label. Other rows are predicted, not fitted.
    estimator_
        The fitted copy, whose ``feature_importances_``, ``components_``, ``eigenvalues_``,
        ``n_components_`` and ``outer_product_`` are also set here.

    Examples
    --------
    >>> from gradlearn import GradientRegressor
    >>> angle = np.linspace(0, 5, 51)
    >>> y = np.where(np.arange(51) % 10 == 0, angle, np.nan)
    >>> X = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> model = SemiSupervisedRegressor(GradientRegressor()).fit(X, y)
    >>> float(model.transduction_[25].round(2))
    2.5
    """

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        labelled = ~pd.isna(y)
        try:
            known = y[labelled].astype(float)
        except ValueError as error:
            raise ValueError(f"y must be numbers, and NaN where unknown ({error}).") from None
        if np.isinf(known).any() or len(np.unique(known)) < 2:
            raise ValueError("y needs at least two different numbers, and no infinity.")
        return labelled, known[:, None]


class SemiSupervisedClassifier(ClassifierMixin, SemiSupervised):
    """Learn class gradients from few labels and many rows labelled -1, as in scikit-learn.

    Missing values also mark unlabelled rows. Each class's indicator is completed as in
    ``SemiSupervisedRegressor``, whose parameters and attributes apply, and the largest wins.
    There is no ``predict_proba``: ``estimator_`` calibrates its own against the completed labels,
    which makes them too confident about the true ones.
    """

    def _encode(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Among text labels, a file or an array turns the mark into text too.
        labelled = ~(pd.isna(y) | pd.Series(y).isin([-1, "-1"]).to_numpy())
        known = np.array(y[labelled].tolist())
        check_classification_targets(known)
        self.classes_ = np.unique(known)
        if len(self.classes_) < 2:
            raise ValueError(
                f"At least two classes must be labelled; got {self.classes_.tolist()}. "
                "-1 marks an unlabelled row, so recode classes -1 and +1 as 0 and 1."
            )
        return labelled, 1.0 * (known[:, None] == self.classes_)
