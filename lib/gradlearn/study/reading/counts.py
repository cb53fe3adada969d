"""Raw RNA-seq counts: filter the genes, and put the samples on one scale."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from gradlearn._outcome import is_times
from gradlearn.estimators.times import excess_events
from gradlearn.study.notes import InputError, Notes, listing, option, quote

LEAST_READS, LEAST_TOTAL = 10, 15
LARGE_CLASS, LEAST_SHARE = 10, 0.7
PRIOR_COUNT = 2
LEAST_GENES = 20


def looks_like_reads(values: np.ndarray) -> bool:
    """Whether a table holds counts whose samples were read to visibly different depths.

    Genotypes, scores and clipped values have a ceiling that many cells reach. Pixels go with their
    neighbours, and an ordinary table has few columns or many fractions.
    """
    n, p = values.shape
    if p < LEAST_GENES or n < 2 or (values < 0).any():
        return False
    most = np.nanmax(values)
    if most < LEAST_READS or (values == most).sum() > max(4, n / 10):
        return False
    some = values[:: 1 + n // 200, :2000]
    # A tool that estimates counts leaves many of them whole.
    if (some[some > 0] % 1 == 0).sum() <= (0.9 if p < 100 else 0.3) * (some > 0).sum():
        return False
    logs = _log_ratios(some)
    depths = logs.mean(axis=1)
    rest = logs - depths[:, None]
    neighbours = (rest[:, 1:] * rest[:, :-1]).sum() / max((rest**2).sum(), 1e-300)
    return bool(neighbours < 0.35 and depths.var() * logs.shape[1] > 4 * rest.var())


def log_depths(counts: np.ndarray) -> np.ndarray:
    return np.median(_log_ratios(counts), axis=1)


def _log_ratios(counts: np.ndarray) -> np.ndarray:
    """Each sample against the average one, in the better read half of the genes."""
    logs = pd.DataFrame(np.log1p(counts))
    means = logs.mean()
    return (logs - means).loc[:, means >= means.median()].fillna(0).to_numpy()


def check_counts(counts: pd.DataFrame, notes: Notes) -> None:
    """Refuse what cannot be counts, and note what may not be."""
    values = counts.to_numpy()
    if (values < 0).any():
        i, j = np.argwhere(values < 0)[0]
        raise InputError(
            f"raw counts cannot be negative, as in sample {quote(counts.index[i])}, "
            f"variable {quote(counts.columns[j])}"
        )
    depths = counts.sum(axis=1)
    if len(empty := counts.index[depths == 0]):
        raise InputError(f"samples {listing(empty)} have no reads: name them in {option('drop')}")
    if any((row > np.floor(row)).any() for row in values):
        notes.check(
            "the counts are not whole numbers. Estimated counts will do, but TPM, FPKM and "
            "logarithms are not counts."
        )
    if len(shallow := counts.index[depths < depths.median() / 10]):
        notes.check(f"samples {listing(shallow)} have under a tenth of the median reads.")


def least_samples(y: Any, classes: bool) -> int:
    """How many samples must express a gene, by the rule of edgeR's `filterByExpr`.

    It starts from the smallest class, or for a number from one over the largest leverage.
    """
    if classes:
        size = np.unique(y, return_counts=True)[1].min()
    else:
        design = np.column_stack([np.ones(len(y)), excess_events(y) if is_times(y) else y])
        size = 1 / (design * np.linalg.pinv(design).T).sum(axis=1).max()
    return int(np.ceil(min(size, LARGE_CLASS + LEAST_SHARE * (size - LARGE_CLASS)) - 1e-9))


@dataclass(frozen=True)
class CountScale:
    """edgeR's filter and log counts per million, with DESeq's median of ratios as the depth.

    A sample's total would not do as its depth: a few genes that rise make all others seem to fall.
    """

    expressed: np.ndarray  # a mask of the genes
    reference: np.ndarray  # the geometric mean of their counts above 0, at the median depth
    depth: float

    @classmethod
    def learn(cls, counts: np.ndarray, least: int) -> Self:
        """Keep the genes with LEAST_READS, at the median depth, in `least` samples.

        They must also have LEAST_TOTAL reads in all.
        """
        totals = np.nansum(counts, axis=1, keepdims=True)
        depth = float(np.median(totals))
        scaled = counts * (depth / totals)
        expressed = (scaled >= LEAST_READS).sum(axis=0) >= least
        expressed &= np.nansum(counts, axis=0) >= LEAST_TOTAL
        if not expressed.any():
            raise InputError(
                f"no gene has {LEAST_READS} reads in {least} samples: are these raw counts?"
            )
        kept = scaled[:, expressed]
        logs = np.log(np.where(kept > 0, kept, 1.0))
        return cls(expressed, np.exp(logs.sum(axis=0) / (kept > 0).sum(axis=0)), depth)

    def note(self, least: int) -> str:
        return (
            f"Counts: kept the {self.expressed.sum():,} of {len(self.expressed):,} genes that have "
            f"{LEAST_READS} reads in {least} samples, corrected for depth, and took log2 counts "
            "per million. Each fold does so afresh."
        )

    def apply(self, counts: np.ndarray) -> np.ndarray:
        """Log2 counts per million of the expressed genes. Each sample is scaled on its own."""
        kept = counts[:, self.expressed]
        return np.log2((kept / self._sizes(kept) + PRIOR_COUNT) * (1e6 / self.depth))

    def weighted(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The logarithms for a test between samples of unequal depth, and the weight of each cell.

        Fewer reads make a logarithm noisier and, on average, lower. So a cell's weight is one over
        its counting variance plus the gene's own, and what counting takes from it is given back.
        """
        kept, logs = counts[:, self.expressed], self.apply(counts)
        sizes = self._sizes(kept)
        means = np.nansum(kept, axis=0) / (sizes * ~np.isnan(kept)).sum(axis=0)
        counting = means / (sizes * (means + PRIOR_COUNT) ** 2)  # of a natural logarithm
        own = (np.nanvar(logs * np.log(2), axis=0) - counting.mean(axis=0)).clip(0)
        return logs + counting / (2 * np.log(2)), 1 / (counting + own)

    def _sizes(self, kept: np.ndarray) -> np.ndarray:
        """A column of the samples' depths, relative to the median one."""
        ratios = (row[row > 0] / self.reference[row > 0] for row in kept)
        return np.array([[np.median(found) if len(found) else 1.0] for found in ratios])
