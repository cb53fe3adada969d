"""Graphs and their split-half checks as tables."""

import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from gradlearn.compendium import Table
from gradlearn.inverse_regression import omega

from ._rows import tidy
from ._studies import stacked

GRAPH = {"graph": "Name of the graph"}


class ClassMeans(ClassifierMixin, BaseEstimator):
    """The baseline that needs no gradient: the covariance of the class means as outer product."""

    def fit(self, X, y):
        self.outer_product_ = omega(X, y)
        return self

    def transform(self, X):
        return X @ self.outer_product_.directions(min(3, len(self.outer_product_.eigenvalues))).T


def graph_tables(prefix, graphs):
    """The nodes and the edges of some named graphs."""
    columns = GRAPH | {
        "variable": "The node's name",
        "importance": "Its share of the outer product's trace",
        "module": "Its module, numbered from 1",
    }
    rows = [
        (name, node, of["importance"], of["module"] + 1)
        for name, graph in graphs.items()
        for node, of in graph.nodes.items()
    ]
    yield tidy(f"{prefix}nodes", rows, "A row per graph and node.", columns)
    columns = GRAPH | {
        "source": "One end",
        "target": "The other end",
        "partial_correlation": "From the inverse of the outer product",
        "trusted": "Whether the split-half check trusts the edge; empty if it was not run",
    }
    rows = [
        (name, u, v, edge["partial_correlation"], edge.get("trusted"))
        for name, graph in graphs.items()
        for u, v, edge in graph.edges(data=True)
    ]
    yield tidy(f"{prefix}edges", rows, "A row per graph and edge.", columns)


def splits(checks):
    """The agreement of each two halves, for named results of `graph_stability`."""
    columns = GRAPH | {
        "edges": "Share of the signed edges that both halves have",
        "modules": "Adjusted Rand index of the two halves' modules",
        "edges_permuted": "The share with permuted labels",
        "modules_permuted": "The index with permuted labels",
    }
    frame = stacked({name: check.splits for name, check in checks.items()}, "graph")
    return Table("splits", frame, "A row per graph and split into two halves.", columns)


def verdicts(checks):
    """Named results of `graph_stability`, under headings for a reader."""
    rows = {
        name: {
            "Edges": len(check.edges),
            "Trusted": check.edges["trusted"].sum(),
            "In both halves (%)": round(100 * check.overlap),
            "By chance (%)": round(100 * check.permuted_overlap),
            "Effective rank": f"{check.effective_rank:.1f}",
            "Verdict": check.verdict,
        }
        for name, check in checks.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Graph")
