"""All that is learned from the samples, as one estimator, so that every fold learns it afresh."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from gradlearn.core.outer_product import OuterProduct
from gradlearn.estimators.adjusted import Adjusting, covariate_codes
from gradlearn.study.design import Levels, in_one_case
from gradlearn.study.reading.counts import CountScale, least_samples
from gradlearn.study.recoding import Recoding


@dataclass(frozen=True)
class Columns:
    """What a procedure's input holds: the columns of a study's X, and then its covariates."""

    names: list[str]
    indicators: dict[str, str]  # a 0/1 column, and the categorical variable that it belongs to
    covariates: Levels

    @cached_property
    def owners(self) -> pd.Index:
        """The variable behind each column."""
        return pd.Index([self.indicators.get(name, name) for name in self.names])

    @cached_property
    def variables(self) -> pd.Index:
        return self.owners.unique()

    @cached_property
    def measured(self) -> np.ndarray:
        return ~pd.Index(self.names).isin(self.indicators)

    def join(self, X: pd.DataFrame, covariates: pd.DataFrame | None) -> pd.DataFrame:
        """The input for these samples."""
        values = X.to_numpy()
        if covariates is not None:
            table, levels = in_one_case(covariates[[*self.covariates]]), self.covariates.values()
            values = np.hstack([values, covariate_codes(table, dict(enumerate(levels)))])
        return pd.DataFrame(values, X.index.rename("sample"), copy=False)


@dataclass(eq=False, repr=False)
class Procedure(Adjusting):
    """Normalise counts if asked and fill gaps with means; then adjust, and fit `model`.

    Attributes
    ----------
    model_ : the fitted model, whose columns are `columns.names` at the positions `kept_`
    """

    model: Any
    columns: Columns
    counts: bool = False
    use_covariates: bool = False

    def learn_input(self, X: ArrayLike, y: np.ndarray) -> list[bool]:
        values = self._halves(X)[0]
        self.kept_, self.count_scale_ = np.arange(values.shape[1]), None
        if self.counts:
            genes = self.columns.measured
            least = least_samples(y, is_classifier(self))
            self.count_scale_ = CountScale.learn(values[:, genes], least)
            self.kept_ = np.delete(self.kept_, self.kept_[genes][~self.count_scale_.expressed])
        values = self.normalised(X)
        present = ~np.isnan(values)
        self.means_ = values.sum(axis=0, where=present) / present.sum(axis=0).clip(min=1)
        return [levels is not None for levels in self.columns.covariates.values()]

    def split(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        gaps = np.isnan(values := self.normalised(X))
        return np.where(gaps, self.means_, values) if gaps.any() else values, self._halves(X)[1]

    def normalised(self, X: ArrayLike) -> np.ndarray:
        """The kept columns, with their gaps and before any adjustment."""
        values = self._halves(X)[0]
        if self.count_scale_ is None:
            return values
        genes, kept = self.columns.measured, values[:, self.kept_]
        kept[:, genes[self.kept_]] = self.count_scale_.apply(values[:, genes])
        return kept

    def weighted(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray | None]:
        """The kept columns as the list takes them: with their gaps, and counts with weights."""
        values = self._halves(X)[0]
        if self.count_scale_ is None:
            return values, None
        genes, kept = self.columns.measured, values[:, self.kept_]
        weights, counted = np.ones_like(kept), genes[self.kept_]
        kept[:, counted], weights[:, counted] = self.count_scale_.weighted(values[:, genes])
        return kept, weights

    def covariates_part(self, X: ArrayLike) -> np.ndarray:
        """The prediction of a number or a log hazard from the covariates alone."""
        return self._covariates_part(X, self.target_slopes_)

    def loadings(self) -> tuple[np.ndarray, np.ndarray]:
        """The directions (p, k) per unit of each column, and per standard deviation.

        It is the second that are orthonormal, so no projection depends on the columns' units.
        """
        model, outer = self.model_, self.model_.outer_product_
        per_sd = outer.standardised().directions(model.n_components_).T
        spreads = model.scale_ * (1 if outer.spreads is None else outer.spreads)
        return per_sd / np.where(spreads > 0, spreads, np.inf)[:, None], per_sd

    def project(self, X: ArrayLike) -> np.ndarray:
        return (self.prepared(X) - self.model_.mean_) @ self.loadings()[0]

    @property
    def kept_names(self) -> pd.Index:
        """The names of the model's columns."""
        return pd.Index(self.columns.names)[self.kept_]

    @property
    def kept_owners(self) -> pd.Index:
        return self.columns.owners[self.kept_]

    @property
    def feature_importances_(self) -> np.ndarray:
        """One for each of `columns.variables`: a categorical one has the sum of its indicators'."""
        variables = self.columns.variables
        owners = variables.get_indexer(self.kept_owners)
        return np.bincount(owners, self.model_.feature_importances_, len(variables))

    @property
    def outer_product_(self) -> OuterProduct:
        """Per standard deviation. A categorical variable has the length of all its indicators'."""
        outer = self.model_.outer_product_.standardised()
        if not (self.counts or self.columns.indicators):
            return outer
        variables, norms = self.columns.variables, outer.diagonal()
        owners = variables.get_indexer(self.kept_owners)
        leading = pd.Series(norms).groupby(owners).idxmax().to_numpy()
        stretch = np.bincount(owners, norms)[owners[leading]] / norms[leading].clip(min=1e-300)
        rows = outer.rows(leading) * np.sqrt(stretch)[:, None]
        factor = np.zeros((len(variables), rows.shape[1]))
        factor[owners[leading]] = rows
        return OuterProduct.from_factor(factor)

    def _halves(self, X: ArrayLike) -> list[np.ndarray]:
        return np.hsplit(np.asarray(X, dtype=float), [len(self.columns.names)])


@dataclass(frozen=True)
class SavedModel:
    """A fitted procedure, with all else that is needed to predict a second cohort.

    `quantiles` holds the minimum, quartiles and maximum of each column as the model sees it.
    """

    procedure: Procedure
    recoding: Recoding
    categories: dict[str, list[str]]
    target: str
    task: str
    imputes: bool
    quantiles: np.ndarray
    reference: str | None
    validated: bool
    event: str | None  # the option that read the status of a time
    classes: list[str]  # in the study's order
    reading: dict[str, tuple[str, ...]]  # the options that hold for a second cohort too
