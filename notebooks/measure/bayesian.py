"""One posterior for the gradient, and how often such posteriors cover the truth."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import t as student

from gradlearn import BayesianGradientRegressor, GradientRegressor
from gradlearn.compendium import Table
from gradlearn.datasets.manifolds import FUNCTIONS, make_function, relative_error

N_TEST = 40
N_RELEVANT = 3
DATA_SET = {
    "p": "Number of variables",
    "function": "The regression function",
    "repeat": "Number of the data set",
}


def measure(seed, n_seeds, n_wide_seeds, n_samples, n_features, n_wide_features, n_resamples):
    of_gradients, of_summaries = [], []
    for p, repeats in ((n_features, n_seeds), (n_wide_features, n_wide_seeds)):
        for (number, name), repeat in product(enumerate(FUNCTIONS), range(repeats)):
            rng = np.random.default_rng([seed, p, number, repeat])
            data = make_function(name, n_samples + N_TEST, n_features=p, random_state=rng)
            train, test = data[N_TEST:], data[:N_TEST]
            model = BayesianGradientRegressor(n_draws=100, random_state=seed).fit(train.X, train.y)
            intervals = {
                "Posterior": model.gradient_interval(test.X),
                "Bootstrap": bootstrap(train, test.X, n_resamples, rng),
            }
            for method, interval in intervals.items():
                covered = 100 * covers(interval, test.gradients)
                error = relative_error(interval.mean(axis=0), test.gradients)
                shares = covered.mean(), covered[:, :N_RELEVANT].mean()
                of_gradients.append((p, name, repeat, method, *shares, error))
            of_summaries += [(p, name, repeat, *row) for row in summaries(train, model).items()]

    columns = DATA_SET | {
        "method": "Where the 90% intervals come from; the bootstrap is of a default fit",
        "all_variables": "Percent of the partial derivatives at 40 new points that are covered",
        "relevant_variables": "The same for the three variables that the function depends on",
        "gradient_error": "Root mean square error of the centres, over that of a zero gradient",
    }
    frame = pd.DataFrame(of_gradients, columns=list(columns))
    yield Table("gradient_coverage", frame, "One row per data set and method.", columns)
    columns = DATA_SET | {
        "quantity": "Relevance of the three relevant variables, or the first direction's Loadings "
        "or Angle",
        "covered": "Percent of the 90% posterior intervals that hold the truth",
    }
    frame = pd.DataFrame(of_summaries, columns=list(columns))
    yield Table("summary_coverage", frame, "One row per data set and quantity.", columns)


def covers(interval, truth):
    return (interval[0] <= truth) & (truth <= interval[1])


def truth_of(train, model):
    """The true relevance, and the true first direction with the fitted one's sign."""
    direction = np.linalg.svd(train.gradients, full_matrices=False)[2][0]
    relevance = np.sqrt(np.mean(train.gradients**2, axis=0))
    return relevance, direction * np.sign(direction @ model.components_[0])


def summaries(train, model):
    relevance, direction = truth_of(train, model)
    angle = np.degrees(np.arccos(min(direction @ model.components_[0], 1)))
    return {
        "Relevance": 100 * covers(model.relevance_interval(), relevance)[:N_RELEVANT].mean(),
        "Loadings": 100 * covers(model.component_interval()[:, 0], direction).mean(),
        "Angle": 100.0 * (angle <= model.credible_angle()),
    }


def bootstrap(train, points, n_resamples, rng):
    """Lower and upper ends of 90% t intervals for a default fit's gradient."""
    model, n = GradientRegressor(tol=1e-3), len(train.y)
    resamples = (train[rng.integers(n, size=n)] for _ in range(n_resamples))
    draws = [model.fit(rows.X, rows.y).gradient(points) for rows in resamples]
    half = student.ppf(0.95, n_resamples - 1) * np.std(draws, axis=0, ddof=1)
    centre = model.fit(train.X, train.y).gradient(points)
    return np.array([centre - half, centre + half])


def posterior(model, train):
    n_features = train.X.shape[1]
    x, variables = np.linspace(-1, 1, 41), np.arange(1, n_features + 1)
    line = np.outer(x, np.eye(n_features)[0])
    slope, band = model.gradient(line)[:, 0], model.gradient_interval(line)[..., 0]
    relevance, direction = truth_of(train, model)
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
    frame = pd.DataFrame(rows, columns=list(columns))
    yield Table("estimates", frame, "One row per estimate, from one data set.", columns)
