"""Reach the model inside a Pipeline or a search, and hand groups to every part that takes them."""

from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from gradlearn.core.sampling import deal_folds, first_seen_codes


def last_step(estimator: Any) -> Any:
    """The model at the end of any pipelines and searches."""
    if is_search(estimator):
        return last_step(getattr(estimator, "best_estimator_", estimator.estimator))
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def fit_grouped(estimator: Any, X: Any, y: np.ndarray, groups: np.ndarray | None) -> Any:
    """Fit so that any folds within `estimator` keep the groups whole."""
    if groups is None:
        return estimator.fit(X, y)
    options = _group_options(estimator, y, groups)
    routed = get_config()["enable_metadata_routing"]
    if routed and get_routing_for_object(estimator).consumes("fit", ["groups"]):
        return estimator.fit(X, y, groups=groups)
    with config_context(enable_metadata_routing=False):
        return estimator.fit(X, y, **options)


def _group_options(estimator: Any, y: np.ndarray, groups: np.ndarray) -> dict[str, np.ndarray]:
    """The arguments of `fit` that carry groups. A search with plain folds is given grouped ones."""
    if isinstance(estimator, Pipeline):
        return {
            f"{name}__{key}": groups
            for name, step in estimator.steps
            if hasattr(step, "fit")
            for key in _group_options(step, y, groups)
        }
    if not is_search(estimator):
        return {"groups": groups} if has_fit_parameter(estimator, "groups") else {}
    options = _group_options(clone(estimator.estimator), y, groups)
    if estimator.cv is None or isinstance(estimator.cv, int):
        strata = first_seen_codes(y) if is_classifier(estimator) else y
        estimator.set_params(cv=deal_folds(strata, estimator.cv or 5, groups))
    return options | {"groups": groups}


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")
