"""Learning gradients: which variables and directions matter, from few samples of many variables."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gradlearn.analysis.entry import analyze
    from gradlearn.analysis.findings import Findings, load_findings
    from gradlearn.answers import effect_curves, interactions, prescribe, select_variables
    from gradlearn.core.outer_product import OuterProduct
    from gradlearn.core.taylor import solve_taylor
    from gradlearn.estimators.adjusted import AdjustedEstimator
    from gradlearn.estimators.fixed import GradientClassifier, GradientRegressor
    from gradlearn.estimators.survival import GradientSurvivalCV
    from gradlearn.estimators.tuned import GradientClassifierCV, GradientRegressorCV
    from gradlearn.extensions import (
        BayesianGradientRegressor,
        GradientDiffusionMap,
        MultiTaskGradientRegressor,
        SemiSupervisedClassifier,
        SemiSupervisedRegressor,
        TangentGradient,
    )
    from gradlearn.graphs import (
        DiffusionWavelets,
        GraphStability,
        diffusion_operator,
        dyadic_product,
        gradient_graph,
        gradient_wavelets,
        graph_stability,
        partial_correlations,
        path_series,
    )
    from gradlearn.inverse_regression import SAVE, SIR
    from gradlearn.readers import read_study
    from gradlearn.trust import nested_performance, ranking_stability

__all__ = [
    "AdjustedEstimator",
    "BayesianGradientRegressor",
    "DiffusionWavelets",
    "Findings",
    "GradientClassifier",
    "GradientClassifierCV",
    "GradientDiffusionMap",
    "GradientRegressor",
    "GradientRegressorCV",
    "GradientSurvivalCV",
    "GraphStability",
    "MultiTaskGradientRegressor",
    "OuterProduct",
    "SAVE",
    "SIR",
    "SemiSupervisedClassifier",
    "SemiSupervisedRegressor",
    "TangentGradient",
    "analyze",
    "diffusion_operator",
    "dyadic_product",
    "effect_curves",
    "gradient_graph",
    "gradient_wavelets",
    "graph_stability",
    "interactions",
    "load_findings",
    "nested_performance",
    "partial_correlations",
    "path_series",
    "prescribe",
    "ranking_stability",
    "read_study",
    "select_variables",
    "solve_taylor",
]

# A name is imported at its first use, so that the command need not wait for scikit-learn.
_NAMES = {
    "analysis": "Findings analyze load_findings",
    "answers": "effect_curves interactions prescribe select_variables",
    "core.outer_product": "OuterProduct",
    "core.taylor": "solve_taylor",
    "estimators.adjusted": "AdjustedEstimator",
    "estimators.fixed": "GradientClassifier GradientRegressor",
    "estimators.survival": "GradientSurvivalCV",
    "estimators.tuned": "GradientClassifierCV GradientRegressorCV",
    "extensions": """BayesianGradientRegressor GradientDiffusionMap MultiTaskGradientRegressor
        SemiSupervisedClassifier SemiSupervisedRegressor TangentGradient""",
    "graphs": """DiffusionWavelets GraphStability diffusion_operator dyadic_product gradient_graph
        gradient_wavelets graph_stability partial_correlations path_series""",
    "inverse_regression": "SAVE SIR",
    "readers": "read_study",
    "trust": "nested_performance ranking_stability",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
_SUBMODULES = {module.partition(".")[0] for module in _NAMES} | {"tuning"}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES and name not in _SUBMODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = _HOMES.get(name, name)
        # The numerical modules come together, so that gradlearn.core.taylor needs no import.
        for module in [home] if home in {"analysis", "readers"} else _NAMES:
            import_module(f"{__name__}.{module}")
        found = import_module(f"{__name__}.{home}")
        return globals().setdefault(name, getattr(found, name) if name in _HOMES else found)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES, *_SUBMODULES})
