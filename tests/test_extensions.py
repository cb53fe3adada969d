"""The five open problems, each against an independent reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from gradlearn import (
    BayesianGradientRegressor,
    GradientClassifier,
    GradientDiffusionMap,
    GradientRegressor,
    GradientRegressorCV,
    MultiTaskGradientRegressor,
    SemiSupervisedClassifier,
    SemiSupervisedRegressor,
    TangentGradient,
)
from gradlearn.core.covariance import Surface
from gradlearn.core.field import Settings
from gradlearn.core.kernels import median_distance
from gradlearn.core.pairs import pair_weights
from gradlearn.core.reference import solve_dense
from gradlearn.datasets.manifolds import (
    Manifold,
    make_function,
    make_related_tasks,
    make_swiss_roll,
    relative_error,
)
from gradlearn.extensions._sampling import Evidence, Posterior, hamiltonian_chain
from gradlearn.extensions._shared import column_scales
from gradlearn.extensions._task_fields import fit_tasks
from gradlearn.extensions.diffusion_map import slowest_modes
from gradlearn.extensions.semi_supervised import DECAY, neighbour_graph, propagate

MODELS = [
    BayesianGradientRegressor(n_draws=20),
    GradientDiffusionMap(GradientRegressor()),
    MultiTaskGradientRegressor(0.5, lambda_g=1e-4),
    SemiSupervisedRegressor(GradientRegressor()),
    TangentGradient(GradientRegressor(), n_neighbors=20),
]


@pytest.mark.filterwarnings("ignore:The neighbour graph falls")
@parametrize_with_checks(MODELS[1:])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", MODELS)
def test_units_and_row_order_change_nothing(model):
    data = make_function("ridge", 60, n_features=3, random_state=0)
    order = np.random.default_rng(0).permutation(60)

    def output(X, y, unit):
        fit, points = clone(model).fit(unit * X, y), unit * data.X[:10]
        return unit * fit.gradient(points) if hasattr(fit, "gradient") else fit.transform(points)

    assert_allclose(
        output(data.X[order], data.y[order], 1000), output(data.X, data.y, 1), atol=1e-3
    )


def test_the_simulated_manifold_keeps_lengths_and_its_gradient_is_true():
    manifold = Manifold(2, 12, random_state=0)
    data = manifold.sample(5, random_state=0)
    step = np.array([3e-7, -4e-7])
    moved = manifold.embed(data.latent + step) - data.X
    change = np.sin(np.pi * (data.latent + step)).sum(axis=1) / np.sqrt(2) - data.values
    assert_allclose(np.linalg.norm(moved, axis=1), 5e-7, rtol=1e-5)
    assert_allclose((data.gradients * moved).sum(axis=1), change, atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_propagation_equals_dense_least_squares(seed):
    random = np.random.default_rng(seed)
    graph = neighbour_graph(random.normal(size=(40, 2)), 5)
    labelled, values = np.arange(40) < 6, random.normal(size=(6, 2))
    laplacian = sparse.csgraph.laplacian(graph.toarray())
    A = laplacian / laplacian.diagonal().mean() + DECAY * np.eye(40)
    free = np.linalg.lstsq(A[:, 6:], A[:, :6] @ (values.mean(0) - values))[0] + values.mean(0)
    assert_allclose(propagate(graph, labelled, values), np.r_[values, free], atol=1e-6)


@pytest.mark.parametrize("names", [(0, 1, -1), ("a", "b", None), ("a", "b", "-1")])
def test_unlabelled_rows_reveal_the_moons(names):
    X, y = make_moons(200, noise=0.05, random_state=0)
    known = np.r_[np.flatnonzero(y == 0)[:2], np.flatnonzero(y == 1)[:2]]
    truth, marked = np.array(names[:2])[y], np.full(200, names[2], dtype=object)
    marked[known] = truth[known]
    model = SemiSupervisedClassifier(GradientClassifier(kernel_width=0.5)).fit(X, marked)
    alone = GradientClassifier(kernel_width=0.5).fit(X[known], truth[known])
    assert model.score(X, truth) > max(0.98, alone.score(X, truth))


def test_labels_of_minus_one_and_one_are_explained():
    with pytest.raises(ValueError, match="-1 marks an unlabelled row"):
        SemiSupervisedClassifier(GradientClassifier()).fit(np.eye(4), [-1, 1, -1, 1])


@pytest.mark.parametrize("sharing", [0.0, 0.4, 1.0])
def test_task_fields_equal_the_dense_system_with_a_coupled_kernel(sharing):
    data = make_related_tasks(7, n_tasks=2, n_features=5, random_state=0)
    Z, tasks = data.X / median_distance(data.X), data.latent
    weights = np.zeros((14, 14))
    for rows in (tasks == 0, tasks == 1):
        weights[np.ix_(rows, rows)] = pair_weights(Z[None, rows], 0.5)[0]
    coupling = np.where(tasks[:, None] == tasks, 1, sharing)
    gram = np.exp(-cdist(Z, Z, "sqeuclidean") / 2) * coupling
    y = data.y - np.array([data.y[tasks == t].mean() for t in tasks])
    expected = solve_dense(Z, y, weights, gram, 1e-4, 1e-2)[1]
    settings = Settings("gaussian", "taylor", "squared", 1, 0.5, 1e-4, 1e-2, False, 1e-11, 999)
    for task, field in enumerate(fit_tasks(Z, data.y, tasks, sharing, settings).tasks):
        assert_allclose(field.gradient(Z[tasks == task])[:, 0], expected[tasks == task], atol=1e-7)


def test_related_tasks_beat_separate_and_pooled_fits():
    data = make_related_tasks(80, random_state=0)
    train, test = data[:160], data[160:]
    joint, separate, pooled = (
        relative_error(
            MultiTaskGradientRegressor(sharing, cv=2)
            .fit(train.X, train.y, train.latent)
            .gradient(test.X, test.latent),
            test.gradients,
        )
        for sharing in ((0, 0.5, 0.9, 1), 0, 1)
    )
    assert joint < min(separate, pooled)


@pytest.mark.parametrize("name", ["kernel_width", "weight_width", "lambda_g"])
def test_a_multi_task_setting_of_none_is_refused_by_name(name):
    data = make_related_tasks(6, random_state=0)
    with pytest.raises(ValueError, match=f"{name} must be a positive number; got None"):
        MultiTaskGradientRegressor(**{name: None}).fit(data.X, data.y, data.latent)


def test_an_unknown_or_missing_task_is_named():
    data = make_related_tasks(6, random_state=0)
    model = MultiTaskGradientRegressor(0.5, lambda_g=0.01).fit(data.X, data.y, data.latent)
    with pytest.raises(ValueError, match="Unknown task 9"):
        model.predict(data.X, 9)
    with pytest.raises(ValueError, match="Give tasks"):
        model.predict(data.X)


@pytest.fixture
def process():
    random = np.random.default_rng(0)
    Z = random.normal(size=(12, 2))
    kernel = Surface(np.array([0.9, 0.4]), np.array([[0.5], [-0.7]]), 1.3**2)
    return Z, Posterior(Z, np.sin(Z[:, 0]), kernel, 0.2)


def test_the_gradient_posterior_equals_differences_of_scikit_learns_process(process):
    Z, ours = process
    lift = np.c_[np.diag(ours.kernel.rates), ours.kernel.axes]
    kernel = ConstantKernel(1.3**2) * RBF() + ConstantKernel(1.0)
    theirs = GaussianProcessRegressor(kernel, alpha=0.2**2, optimizer=None).fit(Z @ lift, ours.y)
    point, difference = np.array([[0.3, -0.5]]), np.array([1, -1]) / 2e-3
    for k, step in enumerate(1e-3 * np.eye(2)):
        mean, covariance = theirs.predict(np.r_[point + step, point - step] @ lift, return_cov=True)
        assert ours.gradient_mean(point)[0, k] == pytest.approx(difference @ mean, rel=1e-4)
        variance = difference @ covariance @ difference
        assert ours.gradient_variance(point)[0, k] == pytest.approx(variance, rel=1e-3)


def test_draws_have_the_posteriors_mean_and_variance(process):
    Z, ours = process
    random = np.random.default_rng(1)
    draws = np.array([ours.draw_gradients(random) for _ in range(3000)])
    assert_allclose(draws.mean(axis=0), ours.gradient_mean(Z), atol=0.05)
    assert_allclose(draws.var(axis=0), ours.gradient_variance(Z), rtol=0.15)


@pytest.mark.parametrize("n_axes", [1, 2])
def test_the_slope_of_the_evidence_equals_its_finite_differences(n_axes):
    random = np.random.default_rng(n_axes)
    Z = random.normal(size=(15, 4))
    squared = np.stack([cdist(part, part, "sqeuclidean") for part in (Z[:, :3], Z[:, 3:])])
    evidence = Evidence(squared, Z[:, 1:], np.array([0, 0, 1]), np.sin(Z[:, 1]))
    scores = random.normal(0, 0.5, 5 + 3 * n_axes)
    steps = approx_fprime(scores, lambda at: evidence.cost(at)[0], 1e-7)
    assert_allclose(evidence.cost(scores)[1], steps, rtol=1e-4, atol=1e-4)


def test_the_chain_samples_a_known_law():
    def cost(z):  # of the logarithm of a gamma variable of shape 3
        return float(np.exp(z[0]) - 3 * z[0]), np.exp(z) - 3

    draws = np.exp(hamiltonian_chain(cost, np.zeros(1), 3000, np.random.default_rng(0)))
    assert_allclose([draws.mean(), draws.var()], [3, 3], rtol=0.12)


def test_the_credible_angle_is_tight_and_holds_an_oblique_direction():
    ratios = []
    for random in map(np.random.default_rng, range(8)):
        X, truth = random.normal(size=(70, 6)).cumsum(axis=1), random.normal(size=6)
        y = (X @ truth) ** 2 / np.var(X @ truth) + random.normal(0, 0.3, 70)
        model = BayesianGradientRegressor(n_draws=50).fit(X, y)
        cosine = abs(model.components_[0] @ truth) / np.linalg.norm(truth)
        ratios.append(model.credible_angle() / np.degrees(np.arccos(cosine)))
    assert np.sum(np.array(ratios) > 1) >= 6
    assert np.median(ratios) < 2.5


def test_wrappers_of_a_self_tuned_estimator_rank_per_standard_deviation():
    X = np.random.default_rng(0).normal(size=(50, 3)) * [1, 4, 1]
    y, tuned = X[:, 0] + X[:, 1] / 2, GradientRegressorCV(verbose=False)
    for model in (BayesianGradientRegressor(tuned, n_draws=20), TangentGradient(tuned, 3)):
        assert model.fit(X, y).feature_importances_.argmax() == 1


def test_intervals_cover_the_gradient_and_bound_the_idle_variables():
    covered = []
    for seed in range(5):
        data = make_function("interaction", 100, random_state=seed)
        model = BayesianGradientRegressor(n_draws=40).fit(data.X[:70], data.y[:70])
        lower, upper = model.gradient_interval(data.X[70:])
        covered.append((lower <= data.gradients[70:]) & (data.gradients[70:] <= upper))
        lower, upper = model.relevance_interval()
        assert upper[3:].max() < lower[0]
    assert 0.8 < np.mean(covered) < 0.98


@pytest.mark.parametrize("n_components", [1, 3, 5])
def test_a_broken_graph_sets_its_pieces_apart_from_the_largest_down(n_components):
    piece = np.repeat(np.arange(4), [50, 40, 30, 20])
    X = np.random.default_rng(0).normal(size=(len(piece), 2)) + 100 * piece[:, None]
    model = GradientDiffusionMap(GradientRegressor(), n_components, stretch=0)
    with pytest.warns(UserWarning, match="falls into 4 pieces"):
        embedding, rescaled = model.fit(X).embedding_, model.fit(1000 * X).embedding_
    assert_allclose(embedding, rescaled, atol=1e-6)
    assert np.ptp(embedding[piece == 0, 0]) < 1e-9
    assert np.ptp(embedding[piece > 0, 0]) < 1e-9
    assert_allclose(model.eigenvalues_[:3], 1)
    assert (model.eigenvalues_[3:] < 0.99).all()


def test_the_slowest_modes_equal_a_dense_eigendecomposition():
    graph = neighbour_graph(np.random.default_rng(0).uniform(size=(50, 2)), 8)
    walk = graph.toarray() / graph.sum(axis=1)[:, None]
    values, modes = slowest_modes(graph, 3)
    assert_allclose(values, np.sort(np.linalg.eigvals(walk).real)[-2:-5:-1], atol=1e-8)
    assert_allclose(walk @ modes, modes * values, atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_map_of_an_unevenly_sampled_circle_is_a_circle(seed):
    angle = np.random.default_rng(seed).vonmises(0, 1.5, 600)
    X = np.c_[np.cos(angle), np.sin(angle)]
    model = GradientDiffusionMap(GradientRegressor(), 4, stretch=0).fit(X)
    first_two = np.c_[model.embedding_[:, :2], np.ones(600)]
    assert (np.linalg.lstsq(first_two, X)[1] < 0.03 * 600 * X.var(axis=0)).all()
    rates = 1 - model.eigenvalues_  # the Laplacian of a circle has 1, 1, 4, 4
    assert rates[2:].mean() / rates[:2].mean() == pytest.approx(4, rel=0.2)


def test_the_pointwise_map_is_its_formula():
    X = np.random.default_rng(0).uniform(size=(80, 3))
    model = GradientDiffusionMap(GradientRegressor(), stretch=2, affinity="pointwise")
    g = model.fit(X, X[:, 0] * X[:, 1]).estimator_.gradient(X)
    squared = cdist(X, X, "sqeuclidean")
    change = np.sum((g[:, None] + g) / 2 * (X - X[:, None]), axis=2) ** 2
    lengths = squared + 2**2 * change / np.mean(np.sum(g**2, axis=1))
    reaches = np.sort(squared)[:, 15]
    widths = np.maximum.outer(reaches, reaches).clip(np.quantile(reaches, 0.98))
    kernel = np.exp(-2 * lengths / widths) * (squared <= widths)
    kernel /= np.outer(kernel.sum(axis=1), kernel.sum(axis=1))
    walk = kernel / kernel.sum(axis=1, keepdims=True)
    assert_allclose(model.eigenvalues_, np.sort(np.linalg.eigvals(walk).real)[[-2, -3]])
    assert_allclose(walk @ model.embedding_, model.embedding_ * model.eigenvalues_, atol=1e-8)
    assert_allclose(model.transform(X), model.embedding_, atol=1e-8)


def test_one_remote_sample_does_not_become_the_first_coordinate():
    X = np.random.default_rng(0).uniform(size=(300, 2)) * [3, 1]
    X[0] = 30
    first = GradientDiffusionMap(GradientRegressor(), stretch=0).fit_transform(X)[1:, 0]
    assert abs(np.corrcoef(first, np.cos(np.pi * X[1:, 0] / 3))[0, 1]) > 0.98


def test_the_map_follows_the_response_on_a_tall_roll_and_places_new_points():
    data = make_swiss_roll(1200, noise=0.1, random_state=100)
    train, test = data[200:], data[:200]
    scores = []
    for stretch in (0, 20):
        model = GradientDiffusionMap(GradientRegressor(solver="landmark"), stretch=stretch)
        first = model.fit(train.X, train.y).transform(test.X)[:, 0]
        assert_allclose(model.transform(train.X), model.embedding_, atol=1e-5)
        scores.append(abs(spearmanr(first, test.latent[:, 0]).statistic))
    assert scores[0] < 0.5 < 0.9 < scores[1]


def test_estimated_tangents_agree_with_the_true_ones():
    manifold = Manifold(2, 20, random_state=0)
    data = manifold.sample(350, random_state=0)
    train, test = data[50:], data[:50]
    model = TangentGradient(GradientRegressor(tol=1e-4)).fit(train.X, train.y)
    raw, projected = model.estimator_.gradient(test.X), model.gradient(test.X)
    assert model.dimension_ == 2
    assert relative_error(projected, manifold.push(test.X, manifold.pull(test.X, raw))) < 0.15
    assert relative_error(projected, test.gradients) < relative_error(raw, test.gradients) / 4


def test_a_column_that_varies_by_rounding_alone_adds_no_distance():
    X = np.c_[[0.3, 0.1 + 0.2] * 10, [0.0, 4.0] * 10]
    assert column_scales(GradientRegressor(standardize=True), X).tolist() == [1, 2]
