"""Refit a study on folds, to judge its predictions, and on halves, for its ranking and graph."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from gradlearn.graphs.stability import PASSING, GraphStability, graph_stability
from gradlearn.study.curves import probability_table, risk_table
from gradlearn.study.effects import Fit
from gradlearn.study.plan import Plan
from gradlearn.study.results import Results
from gradlearn.trust.performance import nested_performance


def validate(
    record: dict[str, Any], fit: Fit, groups: pd.Series | None, plan: Plan, seed: int, verbose: bool
) -> tuple[Results, np.ndarray]:
    """The `record` with the refits' verdicts, tables and graph; and each half's importances."""
    data = fit.X, fit.outcome.values, groups
    running: dict[str, Any] = {"n_jobs": plan.jobs, "verbose": verbose, "random_state": seed}
    performance = nested_performance(
        clone(fit.procedure).set_params(**plan.fold_tuning),
        *data,
        n_folds=plan.folds,
        n_repeats=plan.repeats,
        inspect=lambda fold, X=fit.X: fold.project(X),  # type: ignore[misc]
        **running,
    )
    signal, held = performance.signal, performance.predictions
    stability = graph_stability(
        clone(fit.procedure).set_params(**plan.half_tuning),
        *data,
        outer_product=fit.procedure.outer_product_,
        names=fit.procedure.columns.variables,
        n_splits=plan.splits,
        n_permutations=plan.permutations,
        # Fits with permuted labels can only fail a graph, so one that has failed needs none.
        permute_if=lambda found: signal and found.verdict in PASSING,
        **running,
    )
    passed = signal and stability.verdict in PASSING
    halves, splits, graph = stability.half_importances, stability.splits, stability.graph
    graph.graph["verdict"] = _graph_verdict(stability, signal)
    tables = {"performance": performance.table, "predictions": held, "figures/performance": held}
    tables["projection"] = tables["figures/projection"] = fit.projection(performance)
    tables["figures/graph"] = stability.edges if passed else splits
    if fit.outcome.kind == "classes":
        tables["figures/probabilities"] = probability_table(held, fit.outcome)
    if fit.outcome.kind == "survival":
        tables["figures/survival"] = risk_table(held["model"], fit.outcome)
    facts = {"enough_samples": performance.enough_samples, "repeats": plan.repeats}
    facts |= {"halves": len(halves), "splits": splits.to_dict("list"), "graph_passed": passed}
    verdicts = {"signal": signal, "verdict": performance.verdict, "graph": str(stability)}
    return Results(record | verdicts | {"study": record["study"] | facts}, tables, graph), halves


def _graph_verdict(stability: GraphStability, signal: bool) -> str:
    """Whether the graph may be shown as a finding, and why."""
    if not signal:
        return "No graph: without a signal there is nothing for one to describe."
    if not stability.graph.edges:
        return "No graph: no pair of variables acts together more than the other pairs do."
    chance = stability.permuted_overlap
    against = "" if pd.isna(chance) else f", against {chance:.0%} with shuffled labels"
    repeat = f"{stability.overlap:.0%} of its edges repeat between halves of the samples{against}."
    return {
        "not reproducible": f"No graph: it depends too much on the samples, as {repeat}",
        "restates the ranking": "No graph: its edges would only join the most important variables.",
        "weak": f"A weak graph: {repeat} Treat the solid edges as leads to check in new data.",
        "stable": f"A stable graph: {repeat} These data support its solid edges.",
    }[stability.verdict]
