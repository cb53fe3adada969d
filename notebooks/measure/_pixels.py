"""The multiscale graphical model of the pixels of five digits, and its split-half check."""

import numpy as np
import pandas as pd

from gradlearn import OuterProduct, diffusion_operator
from gradlearn.compendium import Table
from gradlearn.datasets import load_digits
from gradlearn.graphs.network import RIDGE, ridge_correlations, strongest_edges

from ._graphs import ClassMeans
from ._studies import GradientsOnly, stacked

LEVELS = range(1, 9)
LENGTHS = 2 ** np.arange(9)
PIXEL = {"row": "The pixel's row, from 0 at the top", "column": "Its column, from 0 at the left"}
LENGTH = {"length": "The path length k, for the power T^k of the diffusion operator"}
LABELS = {"labels": "Whether the labels were true or permuted"}


def pixel_tables(seed, n_images, n_pixels, n_repeats):
    X, y, _, _ = load_digits((3, 5, 6, 8, 9))
    pixels = np.sort(np.argsort(-X.var(axis=0), kind="stable")[:n_pixels])
    learner = GradientsOnly(weight_width=1.0, tol=1e-2)
    rng = np.random.default_rng([seed, 1])
    # No image is used twice, so the repeats are independent.
    draws = rng.choice(len(y), (n_repeats, n_images // 2 * 2), replace=False)

    rows = []
    for repeat, draw in enumerate(draws):
        images, digits = X[draw][:, pixels], y[draw]
        sources = {
            "True labels": (learner, digits),
            "Permuted labels": (learner, rng.permutation(digits)),
            "Class means": (ClassMeans(), digits),
        }
        halves = [slice(0, None, 2), slice(1, None, 2)]
        products = {
            name: [model.fit(images[half], labels[half]).outer_product_ for half in halves]
            for name, (model, labels) in sources.items()
        }
        powers = {name: list(map(_powers, pair)) for name, pair in products.items()}
        ink = _powers(OuterProduct.from_factor((images - images.mean(axis=0))[halves[1]].T))
        for name, (one, other) in powers.items():
            for length, a, b, c in zip(LENGTHS, one, other, ink, strict=True):
                edges = [set(strongest_edges(power, n_pixels)) for power in (a, b)]
                shared = len(edges[0] & edges[1]) / n_pixels
                rows.append((name, repeat, length, _correlation(a, b), _correlation(a, c), shared))
        if repeat == 0:
            first, leading = powers, sum(g.diagonal() for g in products["True labels"]).argmax()
    columns = {
        "method": "The gradient with true or permuted labels, or the covariance of the class means",
        "repeat": "Number of the set of images",
        **LENGTH,
        "between_halves": "Correlation of the off-diagonal entries of T^k from two halves",
        "with_covariance": "The same, with T^k from the other half's covariance of the pixels",
        "edges": "Share of the strongest entries, as many as pixels, that both halves have",
    }
    agreement = pd.DataFrame(rows, columns=list(columns))
    yield Table("pixel_agreement", agreement, "One row per source, repeat and scale.", columns)

    del first["Class means"]
    yield from _halves(first, _places(pixels), leading)


def _places(pixels):
    return pd.DataFrame({"row": pixels // 28, "column": pixels % 28})


def _powers(outer_product):
    block = outer_product.factor @ outer_product.factor.T
    powers = [diffusion_operator(ridge_correlations(block, RIDGE))[0]]
    for _ in LENGTHS[1:]:
        powers.append(powers[-1] @ powers[-1])
    return powers


def _correlation(a, b):
    above = np.triu_indices(len(a), 1)
    return np.corrcoef(a[above], b[above])[0, 1]


def pixel_scales(tree, outer_product, pixels):
    places = _places(pixels)
    levels = [level for level in LEVELS if level < len(tree.operators)]
    # Follow three pixels through the levels: those on which a middle level's first functions peak.
    anchors = tree.scaling_functions[levels[len(levels) // 2]][:, :3].argmax(axis=0)
    frames = []
    for level in levels:
        scaling, wavelets = tree.scaling_functions[level], tree.wavelets[level]
        for k, anchor in enumerate(anchors):
            nearest = scaling[:, np.abs(scaling[anchor]).argmax()]
            functions = {
                "scaling_function": nearest * np.sign(nearest[anchor]),
                "wavelet": wavelets[:, k] if k < wavelets.shape[1] else np.nan,
            }
            frames.append(places.assign(level=level, number=k + 1, **functions))
    level = {"level": "The level j, whose basis carries the paths of length 2^j"}
    columns = {
        "number": "Number of the pixel that is followed, and of the wavelet",
        "scaling_function": "The scaling function's value at the pixel",
        "wavelet": "The wavelet's value at the pixel; empty if the level has no such wavelet",
    }
    yield Table(
        "pixel_bases",
        pd.concat(frames),
        "Of each level, the scaling functions largest at three pixels, and three wavelets.",
        PIXEL | level | columns,
    )
    columns = level | {
        "scaling_functions": "Number of scaling functions",
        "wavelets": "Number of wavelets",
        "effective_rank": "Of the outer product; the same in every row",
    }
    rank = outer_product.effective_rank
    rows = [(j, len(tree.operators[j]), tree.wavelets[j].shape[1], rank) for j in levels]
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("pixel_levels", frame, "The size of each level's bases.", columns)


def _halves(powers, places, pixel):
    """One pixel's ties in each half, and the first half's strongest direct edges."""
    ties, edges = {}, {}
    chosen = np.arange(len(places)) == pixel
    for labels, halves in powers.items():
        ties[labels] = pd.concat(
            places.assign(half=half, length=length, tie=np.where(chosen, np.nan, power[pixel]))
            for half, of_half in enumerate(halves, 1)
            for length, power in zip(LENGTHS[::2], of_half[::2], strict=True)
        )
        operator = halves[0][0]
        edges[labels] = pd.DataFrame(
            [
                (*places.iloc[i], *places.iloc[j], operator[i, j])
                for i, j in sorted(strongest_edges(operator, len(places)))
            ],
            columns=["row", "column", "to_row", "to_column", "strength"],
        )
    columns = {
        "half": "The first or second half of the images",
        "tie": "The entry of T^k between this pixel and the most important one, itself left empty",
    }
    yield Table(
        "pixel_ties",
        stacked(ties, "labels"),
        "One pixel's row of T^k, from the first set of images.",
        LABELS | PIXEL | LENGTH | columns,
    )
    columns = {
        "to_row": "The other pixel's row",
        "to_column": "The other pixel's column",
        "strength": "The entry of T, which is proportional to the partial correlation",
    }
    yield Table(
        "pixel_edges",
        stacked(edges, "labels"),
        "The strongest direct edges, from half of the first set of images.",
        LABELS | PIXEL | columns,
    )
