"""The talk's simulations and the real data sets. ``data/README.md`` gives their provenance."""

from typing import TYPE_CHECKING

import lazy_loader

from gradlearn.datasets.originals import fetch_originals
from gradlearn.datasets.studies import (
    ExpressionStudy,
    load_digits,
    load_gene_sets,
    load_hallmark,
    load_lapointe,
    load_leukemia,
    load_prostate,
)
from gradlearn.datasets.tables import CLASS_TABLES, NUMERIC_TABLES, load_survival, load_table
from gradlearn.datasets.talk import make_circles, make_linear

if TYPE_CHECKING:
    from gradlearn.study.expression import load_expression

# It reads a user's files, so it belongs to the study tool, which is loaded only when it is used.
__getattr__ = lazy_loader.attach("gradlearn", [], {"study.expression": ["load_expression"]})[0]


def __dir__() -> list[str]:
    return [*globals(), "load_expression"]
