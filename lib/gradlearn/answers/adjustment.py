"""The model of the covariates is in `core.adjustment`."""

from gradlearn.core.adjustment import covariate_basis, indicators

__all__ = ["covariate_basis", "indicators"]
