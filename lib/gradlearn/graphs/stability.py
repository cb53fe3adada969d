"""Whether a graph repeats between halves of the samples, and more than with permuted labels."""

from collections import Counter
from collections.abc import Callable, Iterable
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
from gradlearn.graphs.halves import halve, permute
from gradlearn.graphs.network import (
    RIDGE,
    gradient_graph,
    gradient_wavelets,
    strongest_edges,
    top_variables,
)
from gradlearn.trust.resampling import Samples, check_samples, run_all
from gradlearn.trust.wrappers import last_step


@dataclass(frozen=True)
class GraphStability:
    """A graph with the evidence for it.

    Attributes
    ----------
    graph : networkx.Graph
        From all samples. Each edge has a `frequency`: the share of half-sample graphs that hold
        it with the same sign.
    splits : pandas.DataFrame
        A row per split. `edges` is the share of signed edges that the two halves have in common
        and `modules`, if asked for, the adjusted Rand index of their modules. `edges_permuted`
        and `modules_permuted` are the same after permuting y.
    effective_rank : float
        Of the outer product. Near 1 there is one direction, and no structure for a graph to show.
    ranking_overlap : float
        Of the edges common to two halves, the share that simply join the most relevant
        variables, as all would at rank 1.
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
        columns = ["source", "target", "partial_correlation", "frequency"]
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

        A graph is reproducible if its overlap exceeds the permuted mean by 0.1 and 95% of the
        permutations. It then restates the ranking if that alone gives 70% of the edges that
        repeat, and is otherwise stable if half of all repeat. These are rules of thumb, not a test.
        """
        permuted = self.splits["edges_permuted"].dropna()
        chance = max(permuted.mean() + 0.1, permuted.quantile(0.95)) if len(permuted) else 0.1
        if self.overlap <= chance:
            return "not reproducible"
        if self.ranking_overlap >= 0.7:
            return "restates the ranking"
        return "stable" if self.overlap >= 0.5 else "weak"

    def __str__(self) -> str:
        chance = self.permuted_overlap
        permuted = "" if np.isnan(chance) else f" ({chance:.0%} with permuted labels)"
        return (
            f"{self.verdict}: {self.overlap:.0%} of edges repeat between halves of the samples"
            f"{permuted}, {self.ranking_overlap:.0%} of those follow from the ranking alone, and "
            f"the effective rank is {self.effective_rank:.1f}"
        )


def graph_stability(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    outer_product: OuterProduct | None = None,
    names: Iterable[object] | None = None,
    n_variables: int = 30,
    n_edges: int | None = None,
    ridge: float = RIDGE,
    n_modules: int | None = None,
    n_splits: int = 10,
    n_permutations: int | None = None,
    permute_if: Callable[[GraphStability], bool] | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: int | None = 0,
) -> GraphStability:
    """Build the graph on disjoint halves of the samples, with true and with permuted labels.

    Each half chooses its own variables and edges. Permuted labels are the baseline because
    correlated variables alone make edges repeat. The cost is four half-sized fits a split.

    Parameters
    ----------
    estimator : estimator with `outer_product_` once fitted, or a Pipeline that ends in one
        Cloned for every fit. A pipeline must keep the columns.
    X : array or DataFrame of shape (n, p)
        A DataFrame's columns name the nodes, and may repeat.
    y : array of shape (n,)
        Classes, numbers or censored times, as `estimator` takes. The halves are balanced in y.
    groups : array of shape (n,), optional
        A group stays in one half. Labels are permuted between groups if each group has one
        label, and otherwise between all samples.
    outer_product : OuterProduct, optional
        That of `estimator` on all samples, to save fitting it again.
    names, n_variables, n_edges, ridge
        As in `gradient_graph`.
    n_modules : int, optional
        Also compare this many diffusion-wavelet modules, and give each node a `module`.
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

    Returns
    -------
    GraphStability
    """
    check_count(n_splits, "n_splits", least=2)
    n_permutations = n_splits if n_permutations is None else n_permutations
    check_count(n_permutations, "n_permutations", least=2)
    names = getattr(X, "columns", None) if names is None else names
    if isinstance(X, pd.DataFrame) and not X.columns.is_unique:
        X = X.set_axis(range(X.shape[1]), axis=1)  # scikit-learn refuses repeated gene symbols
    data = check_samples(X, y, groups, is_classifier(estimator), random_state)

    def draw(outer: OuterProduct, names: Any = None) -> nx.Graph:
        return gradient_graph(outer, names, n_variables=n_variables, n_edges=n_edges, ridge=ridge)

    def compare(samples: Samples, first: np.ndarray) -> tuple[list[set], dict[str, float], list]:
        halves = [_fit(estimator, samples, rows) for rows in (first, ~first)]
        a, b = (_signed_edges(draw(half)) for half in halves)
        scores = {"edges": len(a & b) / max(len(a), len(b), 1)}
        if n_modules is not None:
            scores["modules"] = _module_agreement(halves, n_variables, n_modules, ridge)
        return [a, b], scores, [half.diagonal() for half in halves]

    if outer_product is None:
        outer_product = _fit(estimator, data, np.ones(len(data.y), dtype=bool))
    graph = draw(outer_product, names)
    if n_modules is not None:
        columns = [column for _, column in graph.nodes(data="column")]
        tree = gradient_wavelets(outer_product, columns, ridge=ridge)
        modules = tree.modules(min(n_modules, len(columns))).tolist()
        nx.set_node_attributes(graph, dict(zip(graph, modules, strict=True)), "module")

    rng = np.random.default_rng(random_state)
    shuffles = [permute(data.strata, data.units, rng) for _ in range(n_permutations)]
    labellings = [data] * n_splits + [data.relabelled(strata) for strata in shuffles]
    tasks = [(samples, halve(samples.strata, samples.units, rng)) for samples in labellings]
    results = run_all(compare, tasks[:n_splits], n_jobs, "Halves" if verbose else None)
    pairs, scores, norms = zip(*results, strict=True)
    counts = Counter(edge for pair in pairs for half in pair for edge in half)
    for u, v, edge in graph.edges(data=True):
        edge["frequency"] = counts[_signed_edge(graph, u, v)] / (2 * n_splits)
    repeated = [ends for a, b in pairs for ends, _ in a & b]
    by_ranking = _ranking_edges(graph)
    explained = sum(ends in by_ranking for ends in repeated) / max(len(repeated), 1)
    halves = np.vstack(norms)
    halves /= halves.sum(axis=1, keepdims=True).clip(min=np.finfo(float).tiny)
    true = pd.DataFrame(scores)
    splits = true.join((true * np.nan).add_suffix("_permuted"))
    found = GraphStability(graph, splits, float(outer_product.effective_rank), explained, halves)
    if permute_if is not None and not permute_if(found):
        return found
    results = run_all(compare, tasks[n_splits:], n_jobs, "Permuted labels" if verbose else None)
    permuted = pd.DataFrame([result[1] for result in results]).add_suffix("_permuted")
    return replace(found, splits=true.join(permuted, how="outer"))


def _fit(estimator: Any, samples: Samples, mask: np.ndarray) -> OuterProduct:
    return last_step(samples.fit(estimator, np.flatnonzero(mask))).outer_product_


def _signed_edge(graph: nx.Graph, u: str, v: str) -> tuple[frozenset, bool]:
    ends = frozenset(graph.nodes[node]["column"] for node in (u, v))
    return ends, graph.edges[u, v]["partial_correlation"] > 0


def _signed_edges(graph: nx.Graph) -> set:
    return {_signed_edge(graph, u, v) for u, v in graph.edges}


def _ranking_edges(graph: nx.Graph) -> set[frozenset]:
    """At rank 1, Gamma = v v', the ridge makes each partial correlation grow with |v_i v_j|."""
    columns = [column for _, column in graph.nodes(data="column")]
    size = np.sqrt([share for _, share in graph.nodes(data="importance")])
    pairs = strongest_edges(np.outer(size, size), graph.number_of_edges())
    return {frozenset((columns[i], columns[j])) for i, j in pairs}


def _module_agreement(
    halves: list[OuterProduct], n_variables: int, n_modules: int, ridge: float
) -> float:
    """Modules can be compared only on common variables: those best in both halves together."""
    first, second = (half.diagonal() for half in halves)
    columns = top_variables(first * second.sum() + second * first.sum(), n_variables)
    if len(columns) <= n_modules:
        return 0.0
    trees = [gradient_wavelets(half, columns, ridge=ridge) for half in halves]
    return float(adjusted_rand_score(*(tree.modules(n_modules) for tree in trees)))
