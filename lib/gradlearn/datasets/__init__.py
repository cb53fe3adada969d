"""The talk's simulations and the real data sets. ``data/README.md`` gives their provenance."""

from gradlearn.datasets.expression import load_expression
from gradlearn.datasets.originals import fetch_originals
from gradlearn.datasets.studies import (
    ExpressionStudy,
    Study,
    load_digits,
    load_gene_sets,
    load_hallmark,
    load_lapointe,
    load_leukemia,
    load_prostate,
)
from gradlearn.datasets.tables import CLASS_TABLES, NUMERIC_TABLES, load_survival, load_table
from gradlearn.datasets.talk import make_circles, make_linear

__all__ = [
    "CLASS_TABLES",
    "NUMERIC_TABLES",
    "ExpressionStudy",
    "Study",
    "fetch_originals",
    "load_digits",
    "load_expression",
    "load_gene_sets",
    "load_hallmark",
    "load_lapointe",
    "load_leukemia",
    "load_prostate",
    "load_survival",
    "load_table",
    "make_circles",
    "make_linear",
]
