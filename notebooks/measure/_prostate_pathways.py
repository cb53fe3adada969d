"""Pathway scores against two nulls, permuted labels and random gene sets, and a planted control."""

from itertools import pairwise

import numpy as np
import pandas as pd

from gradlearn.compendium import Table

from ._genes import averaged, mean_shift, p_value
from ._rows import tidy
from ._studies import stacked

TRANSITION = {"transition": "Two successive stages"}
PLANTED_SHIFTS = [0, 0.4, 0.8]


def welch(scores, later):
    """Welch's t for each column. The samples are the last axis but one."""
    parts = scores[..., later, :], scores[..., ~later, :]
    variance = sum(part.var(axis=-2, ddof=1) / part.shape[-2] for part in parts)
    return mean_shift(scores, later) / np.sqrt(variance).clip(1e-12)


def pathway_tables(study, sets, n_permutations, seed):
    rng, scored = np.random.default_rng(seed), study.by_set(sets)
    members = np.array([study.X.columns.isin(genes) for genes in scored.features["genes"]])
    weights = (members / members.sum(axis=1, keepdims=True)).T
    ranks = study.X.rank(axis=1, pct=True).to_numpy()
    # Dealing the genes' names out again keeps the sets' sizes and overlaps, and the true labels.
    random = np.array([ranks @ rng.permutation(weights) for _ in range(n_permutations)])

    tests, power = {}, []
    for earlier, later in pairwise(study.classes):
        rows = study.y.isin([earlier, later]).to_numpy()
        # Averaging is linear, so this matrix averages the replicates of anything.
        mean, is_later = averaged(
            np.eye(len(rows))[rows], study.y[rows] == later, study.groups[rows]
        )
        scores = mean @ scored.X.to_numpy()
        permuted = [welch(scores, rng.permutation(is_later)) for _ in range(n_permutations)]
        nulls = abs(np.array(permuted)), abs(welch(mean @ random, is_later))
        t = welch(scores, is_later)
        tests[f"{earlier} to {later}"] = pd.DataFrame(
            {"pathway": scored.X.columns, "genes": members.sum(axis=1), "t": t}
        ).assign(
            **_p_values(t, *nulls),
            labels_limit=np.quantile(nulls[0].max(axis=1), 0.95),
            sets_limit=np.quantile(nulls[1], 0.95, axis=0),
            all_sets_limit=np.quantile(nulls[1].max(axis=1), 0.95),
        )
        for shift, planted in _planted(study, earlier, later, members, rng):
            p = pd.DataFrame(_p_values(welch(mean @ planted, is_later), *nulls))
            power += [
                (f"{earlier} to {later}", shift, null, (p[null] <= 0.05).mean()) for null in p
            ]

    columns = TRANSITION | {
        "pathway": "The gene set",
        "genes": "Number of its genes in the study",
        "t": "Welch's t of its score, later stage minus earlier",
        "labels_p": "Share of the permutations of the labels in which any set's t is as large",
        "sets_p": "Share of the random sets of its size whose t is as large",
        "all_sets_p": "Share of the random collections of sets in which any set's t is as large",
        "labels_limit": "The size of t at which labels_p is 0.05",
        "sets_limit": "The size of t at which sets_p is 0.05",
        "all_sets_limit": "The size of t at which all_sets_p is 0.05",
    }
    frame = stacked(tests, "transition")
    yield Table("pathway_tests", frame, "One row per transition and pathway.", columns)
    columns = TRANSITION | {
        "shift": "Added to a random set's genes in the later stage, in standard deviations",
        "test": "The column of pathway_tests by which the set is judged",
        "found": "Share of the sets, one of each pathway's size, whose p is at most 0.05",
    }
    yield tidy("pathway_power", power, "The positive control.", columns)


def _p_values(t, permuted, random):
    return {
        "labels_p": p_value(abs(t), permuted.max(axis=1, keepdims=True)),
        "sets_p": p_value(abs(t), random),
        "all_sets_p": p_value(abs(t), random.max(axis=1, keepdims=True)),
    }


def _planted(study, earlier, later, members, rng):
    """For each shift, the scores of random sets whose genes were raised in the later stage.

    A raised gene is ranked among its sample's values as they were, so the sets stay apart.
    """
    X, pair = study.X.to_numpy(), study.of(earlier, later)
    spread = (pair.X - pair.X.groupby(pair.y).transform("mean")).std(ddof=2).to_numpy()
    ordered, steps = np.sort(X, axis=1), np.outer(study.y == later, spread)
    chosen = np.array([rng.permutation(genes) / genes.sum() for genes in members]).T
    for shift in PLANTED_SHIFTS:
        samples = zip(ordered, X + shift * steps, strict=True)
        ranks = np.array([np.searchsorted(before, after, "right") for before, after in samples])
        yield shift, ranks / X.shape[1] @ chosen
