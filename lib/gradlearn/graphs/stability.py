"""Whether a graph repeats between halves of the samples, and more than with permuted labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.metrics import adjusted_rand_score

from gradlearn.core.checks import check_count
from gradlearn.core.outer_product import OuterProduct
from gradlearn.estimators.active import ActiveSubspace
from gradlearn.estimators.wrappers import last_step
from gradlearn.graphs.network import gradient_graph, strongest_pairs
from gradlearn.trust.resampling import Samples, check_samples, fit_halves, variable_names
from gradlearn.trust.wrappers import innermost

PASSING = ("stable", "weak")


@dataclass(frozen=True)
class GraphStability:
    """A graph with the evidence for it.

    Attributes
    ----------
    graph : networkx.Graph
        From all samples. Each edge has a `frequency`: the share of half-sample graphs that hold
        it with the same sign. It is `trusted` if that is at least a half, and the verdict is
        "stable" or "weak".
    splits : pandas.DataFrame
        A row per split. `edges` is the share of signed edges that the two halves have in common
        and `modules` the adjusted Rand index of their modules. `edges_permuted` and
        `modules_permuted` are the same after permuting y.
    effective_rank : float
        Of the outer product. Near 1 there is one direction, and no structure for a graph to show.
    ranking_overlap : float
        Of the edges common to two halves, the share that simply join the most important
        variables to each other.
    half_importances : array of shape (2 * n_splits, p)
        The variables' importances in each half, with the true labels.
    """

    graph: nx.Graph
    splits: pd.DataFrame
    effective_rank: float
    ranking_overlap: float
    half_importances: np.ndarray = field(default_factory=lambda: np.empty((0, 0)), repr=False)

    @property
    def edges(self) -> pd.DataFrame:
        """The graph's edges as a table."""
        columns = ["source", "target", "partial_correlation", "frequency", "trusted"]
        return nx.to_pandas_edgelist(self.graph).reindex(columns=columns)  # its order varies

    @property
    def overlap(self) -> float:
        """Mean share of edges common to two halves."""
        return float(self.splits["edges"].mean())

    @property
    def permuted_overlap(self) -> float:
        """The same with permuted labels."""
        return float(self.splits["edges_permuted"].mean())

    @property
    def verdict(self) -> str:
        """One of "not reproducible", "restates the ranking", "weak" and "stable".

        A graph is reproducible if it has edges, and its overlap exceeds the permuted mean by 0.1
        and 95% of the permutations. It then restates the ranking if that alone gives 70% of the
        edges that repeat, and they form one group. Otherwise its overlap must also exceed its
        density by 0.1, since so many edges repeat when they are drawn at random among the same
        nodes. It is stable if half of its edges repeat. These are rules of thumb, not a test.
        """
        permuted = self.splits["edges_permuted"].dropna()
        chance = max(permuted.mean() + 0.1, permuted.quantile(0.95)) if len(permuted) else 0.1
        if self.overlap <= chance or not self.graph.edges:
            return "not reproducible"
        usual = nx.from_pandas_edgelist(self.edges.query("frequency >= 0.5"))
        if self.ranking_overlap >= 0.7 and nx.number_connected_components(usual) <= 1:
            return "restates the ranking"
        if self.overlap <= nx.density(self.graph) + 0.1:
            return "not reproducible"
        return "stable" if self.overlap >= 0.5 else "weak"

    def __str__(self) -> str:
        rank = f"The outer product's effective rank is {self.effective_rank:.1f}."
        if not self.graph.edges:
            return f"{self.verdict}: no pair of variables stands out from the others. {rank}"
        chance = self.permuted_overlap
        against = "" if np.isnan(chance) else f", against {chance:.0%} by chance"
        return (
            f"{self.verdict}: {self.edges['trusted'].sum()} of {len(self.edges)} edges are "
            f"trusted. Two halves of the samples share {self.overlap:.0%} of their edges{against}. "
            f"Of the shared edges, {self.ranking_overlap:.0%} only join the most important "
            f"variables. {rank}"
        )


def graph_stability(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    outer_product: OuterProduct | None = None,
    names: Iterable[object] | None = None,
    n_splits: int = 10,
    n_permutations: int | None = None,
    permute_if: Callable[[GraphStability], bool] | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: int | None = 0,
    **settings: Any,
) -> GraphStability:
    """Build the graph on disjoint halves of the samples, with true and with permuted labels.

    Each half chooses its own variables, edges and modules. Permuted labels are the baseline because
    correlated variables alone make edges repeat. The cost is four half-sized fits a split.

    Parameters
    ----------
    estimator : estimator with `outer_product_` once fitted, or a Pipeline that ends in one
        Cloned for every fit. A pipeline must keep the columns.
    X : array or DataFrame of shape (n, p)
        A DataFrame's columns name the nodes, and may repeat. An array's are x0, x1, ... The
        covariates of an `AdjustedEstimator` are no nodes, and do not count in a node's `column`.
    y : array of shape (n,)
        Classes, numbers or censored times, as `estimator` takes. The halves are balanced in y.
        For `ActiveSubspace` these are the gradients (n, p). Their order means nothing, so the
        baseline gives each entry a random sign instead.
    groups : array of shape (n,), optional
        A group stays in one half. Labels are permuted between groups if each group has one
        label, and otherwise between all samples.
    outer_product : OuterProduct, optional
        That of `estimator` on all samples, to save fitting it again.
    names : iterable of length p, optional
        For the nodes, in place of the columns of X.
    n_splits : int, default=10
    n_permutations : int, optional
        Splits with permuted labels; by default as many as `n_splits`.
    permute_if : callable, optional
        Called with the result for the true labels. If it returns False, the fits with permuted
        labels are spared, and their scores are NaN.
    n_jobs : int, optional
    verbose : bool, default=False
        Show a progress bar.
    random_state : int, default=0
    **settings
        Any of `gradient_graph`: `n_variables`, `n_edges`, `n_modules`, `ridge`, `pseudo_rank`.

    Returns
    -------
    GraphStability
    """
    check_count(n_splits, "n_splits", least=2)
    n_permutations = n_splits if n_permutations is None else n_permutations
    check_count(n_permutations, "n_permutations", least=2)
    data = check_samples(X, y, groups, is_classifier(estimator), random_state)
    if names is None:
        prefix = "" if hasattr(X, "columns") else "x"
        names = [f"{prefix}{name}" for name in variable_names(estimator, X)]

    if outer_product is None:
        outer_product = last_step(data.fit(estimator, np.arange(len(data.y)))).outer_product_
    graph = gradient_graph(outer_product, names, **settings)
    rng, signed = np.random.default_rng(random_state), _signed_edges(graph)

    def read(fitted: Any) -> tuple[nx.Graph, np.ndarray]:
        gamma = last_step(fitted).outer_product_
        return gradient_graph(gamma, **settings), gamma.importances()

    def halves(splits: list[Samples], progress: str) -> Any:
        _, results = fit_halves(estimator, splits, read, rng, n_jobs, progress if verbose else None)
        return zip(*results, strict=True)

    graphs, importances = halves([data] * n_splits, "Halves")
    counts = Counter(key for half in graphs for key in _signed_edges(half))
    for key, edge in signed.items():
        edge["frequency"] = counts[key] / len(graphs)
    (true, repeated), rank = _compare(graphs), float(outer_product.effective_rank)
    splits = true.join((true * np.nan).add_suffix("_permuted"))
    found = GraphStability(graph, splits, rank, _by_ranking(graph, repeated), np.array(importances))
    if permute_if is None or permute_if(found):
        shuffle = _random_signs if isinstance(innermost(estimator), ActiveSubspace) else _permuted
        nulls, _ = halves([shuffle(data, rng) for _ in range(n_permutations)], "Permuted labels")
        permuted = _compare(nulls)[0].add_suffix("_permuted")
        found = replace(found, splits=true.join(permuted, how="outer"))
    passed = found.verdict in PASSING
    for edge in signed.values():
        edge["trusted"] = passed and edge["frequency"] >= 0.5
    return found


def _permuted(data: Samples, rng: np.random.Generator) -> Samples:
    """With y shuffled between the groups if each has one value, and otherwise between the rows."""
    first = np.unique(data.units, return_index=True)[1]
    whole = (data.y[first][data.units] == data.y).all()
    rows = rng.permutation(first)[data.units] if whole else rng.permutation(len(data.y))
    return replace(data, y=data.y[rows], strata=data.strata[rows])


def _random_signs(data: Samples, rng: np.random.Generator) -> Samples:
    return replace(data, y=data.y * rng.choice([-1, 1], data.y.shape))


def _signed_edges(graph: nx.Graph) -> dict[tuple[frozenset, bool], dict]:
    """Each edge's attributes, under its two columns and its sign."""
    column = graph.nodes(data="column")
    return {
        (frozenset((column[u], column[v])), edge["partial_correlation"] > 0): edge
        for u, v, edge in graph.edges(data=True)
    }


def _compare(halves: Sequence[nx.Graph]) -> tuple[pd.DataFrame, list[frozenset]]:
    """The agreement of each two successive graphs, and the ends of the edges that they share."""
    rows, repeated = [], []
    for a, b in zip(halves[::2], halves[1::2], strict=True):
        shared = _signed_edges(a).keys() & _signed_edges(b).keys()
        rows.append((len(shared) / max(a.size(), b.size(), 1), _module_agreement(a, b)))
        repeated += [ends for ends, _ in shared]
    return pd.DataFrame(rows, columns=["edges", "modules"]), repeated


def _module_agreement(a: nx.Graph, b: nx.Graph) -> float:
    """A variable that one graph lacks stands alone there. One module is no grouping to agree on."""
    modules = [nx.get_node_attributes(graph, "module") for graph in (a, b)]
    if any(len(set(of.values())) < 2 for of in modules):
        return 0.0
    labels = ([str(of.get(node, node)) for node in sorted({*a, *b})] for of in modules)
    return float(adjusted_rand_score(*labels))


def _by_ranking(graph: nx.Graph, repeated: list[frozenset]) -> float:
    """Of the edges that repeat, the share whose ends have the largest products of importances."""
    columns = [column for _, column in graph.nodes(data="column")]
    sizes = np.array([size for _, size in graph.nodes(data="importance")])
    pairs = strongest_pairs(np.ones((len(graph), len(graph))), graph.size(), sizes)
    leading = {frozenset((columns[i], columns[j])) for i, j in pairs}
    return sum(ends in leading for ends in repeated) / max(len(repeated), 1)
