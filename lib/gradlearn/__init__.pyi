from . import (
    compendium as compendium,
    datasets as datasets,
    inverse_regression as inverse_regression,
    plots as plots,
    readers as readers,
)
from .answers.effects import effect_curves as effect_curves, interactions as interactions
from .answers.prescription import prescribe as prescribe
from .core.outer_product import OuterProduct as OuterProduct
from .core.taylor import solve_taylor as solve_taylor
from .estimators.active import ActiveSubspace as ActiveSubspace
from .estimators.adjusted import AdjustedEstimator as AdjustedEstimator
from .estimators.fixed import (
    GradientClassifier as GradientClassifier,
    GradientRegressor as GradientRegressor,
)
from .estimators.survival import GradientSurvivalCV as GradientSurvivalCV
from .estimators.tuned import (
    GradientClassifierCV as GradientClassifierCV,
    GradientRegressorCV as GradientRegressorCV,
)
from .extensions.bayesian import BayesianGradientRegressor as BayesianGradientRegressor
from .extensions.diffusion_map import GradientDiffusionMap as GradientDiffusionMap
from .extensions.multi_task import MultiTaskGradientRegressor as MultiTaskGradientRegressor
from .extensions.semi_supervised import (
    SemiSupervisedClassifier as SemiSupervisedClassifier,
    SemiSupervisedRegressor as SemiSupervisedRegressor,
)
from .extensions.tangent import TangentGradient as TangentGradient
from .graphs.expansions import (
    diffusion_operator as diffusion_operator,
    dyadic_product as dyadic_product,
    partial_correlations as partial_correlations,
    path_series as path_series,
)
from .graphs.network import gradient_graph as gradient_graph, gradient_wavelets as gradient_wavelets
from .graphs.stability import GraphStability as GraphStability, graph_stability as graph_stability
from .graphs.wavelets import DiffusionWavelets as DiffusionWavelets
from .inverse_regression import SAVE as SAVE, SIR as SIR
from .readers import read_study as read_study
from .study.entry import analyze as analyze
from .study.findings import Findings as Findings, load_findings as load_findings
from .study.selection.listing import select_variables as select_variables
from .trust.directions import direction_stability as direction_stability
from .trust.performance import nested_performance as nested_performance
from .trust.ranking import ranking_stability as ranking_stability

__version__: str
