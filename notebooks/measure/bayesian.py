"""One posterior for the gradient, and how often its intervals and bounds hold the truth."""

from itertools import product

import numpy as np
from scipy.linalg import subspace_angles, toeplitz
from scipy.stats import t as student
from sklearn.base import clone

from gradlearn import BayesianGradientRegressor, GradientRegressor, direction_stability
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import FUNCTIONS, make_function, relative_error

from ._rows import tidy

REPEAT = {"repeat": "Number of the data set"}


def estimates(model, data):
    n_features = data.X.shape[1]
    x, variables = np.linspace(-1, 1, 41), np.arange(1, n_features + 1)
    line = np.outer(x, np.eye(n_features)[0])
    slope, band = model.gradient(line)[:, 0], model.gradient_interval(line)[..., 0]
    relevance = np.sqrt(np.mean(data.gradients**2, axis=0))
    direction = np.linalg.svd(data.gradients, full_matrices=False).Vh[0]
    direction *= np.sign(direction @ model.components_[0])
    quantities = {
        "derivative": (x, 2 * np.cos(2 * x), slope, *band),
        "relevance": (variables, relevance, model.relevance_, *model.relevance_interval()),
        "loading": (variables, direction, model.components_[0], *model.component_interval()[:, 0]),
    }
    columns = {
        "quantity": "derivative with respect to x1, relevance, or loading on the first direction",
        "position": "x1 for the derivative, the others being 0; otherwise the variable's number",
        "truth": "The true value",
        "estimate": "The posterior's estimate",
        "low": "Lower end of the 90% credible interval",
        "high": "Upper end",
    }
    rows = [(name, *row) for name, values in quantities.items() for row in np.transpose(values)]
    return tidy("estimates", rows, "A row per estimate, from one data set.", columns)


def coverage_sweep(n_samples, n_features, n_resamples, n_seeds, seed):
    rows = []
    for (number, name), repeat in product(enumerate(FUNCTIONS), range(n_seeds)):
        rng = np.random.default_rng([seed, number, repeat])
        data = make_function(name, n_samples + 40, n_features=n_features, random_state=rng)
        train, test = data[40:], data[:40]
        model = BayesianGradientRegressor(n_draws=20, random_state=seed).fit(train.X, train.y)
        intervals = {
            "Posterior": model.gradient_interval(test.X),
            "Bootstrap": bootstrap(train, test.X, n_resamples, rng),
        }
        for method, (low, high) in intervals.items():
            held = 100 * ((low <= test.gradients) & (test.gradients <= high))
            error = relative_error((low + high) / 2, test.gradients)
            rows.append(
                (repeat, name.title(), method, held[:, :3].mean(), held[:, 3:].mean(), error)
            )
    columns = REPEAT | {
        "function": "The regression function",
        "method": "Where the 90% intervals come from; the bootstrap is of a default fit",
        "relevant": "Percent covered, of three relevant variables' derivatives at 40 new points",
        "irrelevant": "The same for the other variables",
        "error": "Root mean square error of the centres, over that of a zero gradient",
    }
    return tidy("coverage", rows, "A row per data set and method.", columns)


def bootstrap(train, points, n_resamples, rng):
    """Lower and upper ends of 90% t intervals for a default fit's gradient."""
    model, n = GradientRegressor(tol=1e-3), len(train.y)
    resamples = (train[rng.integers(n, size=n)] for _ in range(n_resamples))
    draws = [model.fit(rows.X, rows.y).gradient(points) for rows in resamples]
    half = student.ppf(0.95, n_resamples - 1) * np.std(draws, axis=0, ddof=1)
    centre = model.fit(train.X, train.y).gradient(points)
    return centre - half, centre + half


def oblique_data(n, rng):
    """Six correlated variables, the square of a random index of them plus noise, and its axis."""
    X = rng.multivariate_normal(np.zeros(6), toeplitz(0.5 ** np.arange(6)), n, method="cholesky")
    axis = rng.standard_normal((6, 1))
    return X, (X @ axis)[:, 0] ** 2 / np.var(X @ axis) + 0.5 * rng.standard_normal(n), axis


def stability(table):
    columns = {
        "d": "Number of the direction",
        "eigenvalue": "Its eigenvalue",
        "low": "Lower end of the eigenvalue's 90% range",
        "high": "Upper end",
        "angle": "90% bound, in degrees, on the error of the first d directions",
        "supported": "Whether the data show d dimensions",
    }
    return Table("stability", table.reset_index(), "What direction_stability returns.", columns)


def angle_sweep(tuned, n_samples, n_splits, n_data_sets, seed):
    rows = []
    for repeat in range(n_data_sets):
        X, y, axis = oblique_data(n_samples, np.random.default_rng([seed, repeat]))
        posterior = BayesianGradientRegressor(random_state=seed).fit(X, y)
        halves = direction_stability(tuned, X, y, n_splits=n_splits, random_state=seed)
        for method, fit, bound in [
            ("Posterior", posterior, posterior.credible_angle()),
            ("Self-tuned", clone(tuned).fit(X, y), halves.at[1, "angle"]),
        ]:
            angle = np.degrees(subspace_angles(fit.components_[:1].T, axis)[0])
            rows.append((repeat, method, angle, bound))
    columns = REPEAT | {
        "method": "The estimator; the self-tuned one has its bound from direction_stability",
        "angle": "Degrees between its first direction and the true one",
        "bound": "The 90% bound on that angle",
    }
    return tidy("angles", rows, "A row per data set and method.", columns)
