"""Graphs of the outer product: five variables, two simulations, an aerofoil and digits."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.linalg import polar, qr, sqrtm
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from gradlearn import ActiveSubspace, OuterProduct, gradient_graph, gradient_wavelets
from gradlearn.compendium import Table
from gradlearn.datasets import load_digits
from gradlearn.datasets.networks import load_aerofoil, make_planted_modules

from ._graphs import ClassMeans
from ._rows import tidy
from ._studies import TUNED, entries, stacked

SUPPLIED, INPUTS, PLAIN = "Supplied gradients", "Covariance of X", "Self-tuned, plain eigenvectors"
ENTRY = {"row": "One variable", "column": "The other", "value": "The entry"}
REPEAT = {"repeat": "Number of the data set", "method": "Where the outer product comes from"}
BUMP = {"bump": "Number of the bump, from 1"}
SURFACE = np.arange(18) // 9
NEIGHBOURS = {(k, k + 1) for k in range(17) if k != 8}


def covariance(X):
    """The inputs' covariance in the place of an outer product: it knows nothing of y."""
    X = np.asarray(X)
    return OuterProduct.from_factor((X - X.mean(axis=0)).T / np.sqrt(len(X)))


def pairs(graph):
    """The edges, as sorted pairs of columns."""
    column = graph.nodes(data="column")
    return {tuple(sorted((column[u], column[v]))) for u, v in graph.edges}


def found(gamma, truth):
    """The share of the true pairs among as many of the strongest."""
    graph = gradient_graph(gamma, n_variables=len(np.unique(list(truth))), n_edges=len(truth))
    return len(pairs(graph) & truth) / len(truth)


def plain_modules(tree, k):
    """Spectral clustering: the operator's k leading eigenvectors, rotated to be local."""
    vectors = np.linalg.eigh(tree.operators[0])[1][:, -k:]
    typical = qr(vectors.T, mode="r", pivoting=True)[1][:k]
    return np.abs(vectors @ polar(vectors[typical].T)[0]).argmax(axis=1)


def five_matrices(matrices):
    frame = stacked({name: entries(m, m.index, m.index) for name, m in matrices.items()}, "matrix")
    columns = {"matrix": "Which matrix"} | ENTRY
    return Table("five_matrices", frame, "Four matrices of one data set.", columns)


def rings(n, seed):
    """X, y, the exact gradients, the true pairs, and each relevant column's module."""
    data = make_planted_modules(n, random_state=seed)
    gradients = np.zeros_like(data.X)
    gradients[:, data.columns] = data.X[:, data.columns] @ sqrtm(np.linalg.inv(data.precision))
    truth = {tuple(sorted(data.columns[pair])) for pair in np.argwhere(np.triu(data.precision, 1))}
    return data.X, data.y, gradients, truth, dict(zip(data.columns, data.modules, strict=True))


def sums(n, seed):
    """The same for three sums of four variables, each with its own curve, among 20 variables."""
    rng, module = np.random.default_rng(seed), np.arange(12) // 4
    X = rng.standard_normal((n, 20))
    a, b, c = X[:, :12].reshape(n, 3, 4).sum(axis=2).T / 2
    f = 0.7 * a**2 + 1.5 * np.sin(1.5 * b) + 1.5 * np.abs(c)
    slopes = np.column_stack([1.4 * a, 2.25 * np.cos(1.5 * b), 1.5 * np.sign(c)]) / 2
    gradients = np.pad(slopes[:, module], ((0, 0), (0, 8)))
    truth = {(i, j) for i, j in combinations(range(12), 2) if module[i] == module[j]}
    return X, f + 0.1 * f.std() * rng.standard_normal(n), gradients, truth, dict(enumerate(module))


def planted_powers(tree, lengths):
    frames = [
        entries((basis @ power @ basis.T).round(9)).assign(length=2**j, functions=len(power))
        for j, (basis, power) in enumerate(zip(tree.scaling_functions, tree.operators, strict=True))
        if 2**j in lengths
    ]
    columns = {"length": "The power of T", "functions": "Number of scaling functions that hold it"}
    about = "Powers of the estimated operator, with the variables in planted order."
    return Table("planted_powers", pd.concat(frames), about, ENTRY | columns)


def recovery(tuned, sample_sizes, n_seeds, seed):
    rows, problems = [], {"Rings": rings, "Sums": sums}
    for name, n, repeat in product(problems, sample_sizes, range(n_seeds)):
        X, y, gradients, truth, module = problems[name](n, seed + repeat)
        sources = {
            TUNED: clone(tuned).fit(X, y).outer_product_,
            SUPPLIED: ActiveSubspace().fit(X, gradients).outer_product_,
            INPUTS: covariance(X),
        }
        columns, groups = list(module), list(module.values())
        for method, gamma in sources.items():
            tree, chosen = gradient_wavelets(gamma, columns), pairs(gradient_graph(gamma))
            agreement = adjusted_rand_score(groups, tree.modules(max(groups) + 1))
            edges = found(gamma, truth), len(chosen & truth), len(chosen - truth)
            rows.append((name, n, repeat, method, agreement, *edges))
            if method == TUNED:
                plain = adjusted_rand_score(groups, plain_modules(tree, max(groups) + 1))
                rows.append((name, n, repeat, PLAIN, plain))
    columns = {"problem": "The simulation", "samples": "Number of samples", **REPEAT}
    columns |= {
        "modules": "Adjusted Rand index of the relevant variables' modules with the planted ones",
        "edges": "Share of the true edges among as many of the strongest",
        "right": "Number of true edges in the graph without settings",
        "wrong": "Number of its other edges",
    }
    return tidy("recovery", rows, "A row per problem, size, data set and method.", columns)


def aerofoil_directions(bounds, model, slopes):
    columns = {
        "d": "Number of the direction",
        "eigenvalue": "Of the lift's outer product, per standard deviation",
        "low": "Lower end of its 90% range",
        "high": "Upper end",
        "angle": "A 90% bound, in degrees, on the error of the first d directions",
        "supported": "Whether the data show d dimensions",
    }
    yield Table("aerofoil_bounds", bounds.reset_index(), "A row per direction.", columns)
    first, second = model.components_ * np.sign(model.components_ @ slopes)[:, None]
    lines = {"Direction 1": first, "Direction 2": second}
    lines["Linear fit to the values"] = slopes / np.linalg.norm(slopes)
    rows = [(name, *entry) for name, line in lines.items() for entry in enumerate(line, 1)]
    columns = {"vector": "A unit vector", **BUMP, "value": "Its entry"}
    yield tidy("aerofoil_vectors", rows, "A row per vector and bump.", columns)


def aerofoil_bases(tree, levels):
    """Some levels' scaling functions, and as many eigenvectors as the first has, by their peaks."""
    bases = {f"Paths up to {2**j}": tree.scaling_functions[j] for j in levels}
    size = tree.scaling_functions[levels[0]].shape[1]
    bases["Eigenvectors"] = np.linalg.eigh(tree.operators[0])[1][:, -size:]
    frames = {}
    for name, basis in bases.items():
        peaks = np.abs(basis).argmax(axis=0)
        upright = basis * np.sign(basis[peaks, range(len(peaks))])
        frames[name] = entries(upright[:, np.argsort(peaks, kind="stable")].T)
    frame = stacked(frames, "basis").rename(columns={"row": "function", "column": "bump"})
    columns = {"basis": "Which basis", "function": "Its number", **BUMP, "value": "Its entry"}
    return Table("aerofoil_bases", frame, "A row per basis, function and bump.", columns)


def aerofoil_runs(tuned, originals, run_counts, n_seeds, seed):
    rows = []
    for output, n, repeat in product(["lift", "drag"], run_counts, range(n_seeds)):
        runs = np.random.default_rng([seed, repeat]).permutation(700)[:n]
        X, y, gradients = (each.iloc[runs] for each in load_aerofoil(originals, output))
        sources = {
            SUPPLIED: ActiveSubspace().fit(X, gradients).outer_product_,
            TUNED: clone(tuned).fit(X, y).outer_product_,
            INPUTS: covariance(X),
        }
        rows += [(output, n, repeat, name, found(of, NEIGHBOURS)) for name, of in sources.items()]
    columns = {"output": "Lift or drag", "runs": "Number of runs, drawn at random", **REPEAT}
    columns["edges"] = "Share of the 16 pairs of neighbours among the 16 strongest edges"
    return tidy("aerofoil_runs", rows, "A row per output, size, draw and method.", columns)


def pixel_agreement(tuned, n_images, n_pixels, n_image_sets, seed):
    """How well two halves of some images agree on T^k, for three outer products of the pixels."""
    X, y, _, _ = load_digits((3, 5, 6, 8, 9))
    X, above = (
        X[:, np.argsort(-X.var(axis=0), kind="stable")[:n_pixels]],
        np.triu_indices(n_pixels, 1),
    )
    draws = np.random.default_rng(seed).choice(len(y), (n_image_sets, 2, n_images // 2), False)
    sources = {
        TUNED: lambda half: clone(tuned).fit(X[half], y[half]).outer_product_,
        "Class means": lambda half: ClassMeans().fit(X[half], y[half]).outer_product_,
        INPUTS: lambda half: covariance(X[half]),
    }
    rows = []
    for (repeat, halves), (name, source) in product(enumerate(draws), sources.items()):
        trees = [gradient_wavelets(source(half), range(n_pixels)) for half in halves]
        for length in 1, 8, 64:
            powers = [np.linalg.matrix_power(tree.operators[0], length)[above] for tree in trees]
            rows.append((repeat, name, length, np.corrcoef(powers)[0, 1]))
    columns = REPEAT | {
        "length": "The power k of the diffusion operator T",
        "agreement": "Correlation between the two halves' entries of T^k, off the diagonal",
    }
    return tidy("pixel_agreement", rows, "A row per set of images, method and scale.", columns)
