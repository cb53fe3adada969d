"""Partial correlations, expansions, wavelets and graphs, by identities and plain references."""

import io
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from gradlearn import (
    DiffusionWavelets,
    GradientRegressorCV,
    OuterProduct,
    diffusion_operator,
    dyadic_product,
    gradient_graph,
    gradient_wavelets,
    partial_correlations,
    path_series,
)
from gradlearn.datasets.networks import make_planted_modules, toy_precision

TOY = partial_correlations(toy_precision())
properties = settings(derandomize=True, deadline=None, max_examples=30, database=None)


@st.composite
def precisions(draw):
    size, seed = draw(st.integers(1, 9)), draw(st.integers(0, 1000))
    factor = np.random.default_rng(seed).standard_normal((size, draw(st.integers(1, 12))))
    return factor @ factor.T + 0.1 * np.eye(size)


def outer_of(precision):
    return OuterProduct.from_factor(np.linalg.cholesky(np.linalg.inv(precision)))


def test_toy_partial_correlations():
    assert_allclose(TOY[np.triu_indices(4, 1)], [-0.6, 0.3, 0, 0.1, -0.4, 0.5])
    assert not np.diag(TOY).any()


def test_partial_correlation_is_the_correlation_of_residuals():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((50, 5)) @ rng.standard_normal((5, 5))
    X -= X.mean(axis=0)
    residuals = X[:, :2] - X[:, 2:] @ np.linalg.lstsq(X[:, 2:], X[:, :2])[0]
    found = partial_correlations(np.linalg.inv(X.T @ X))[0, 1]
    assert found == pytest.approx(np.corrcoef(residuals.T)[0, 1])


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.ones((2, 3)), "square"),
        ([[1, np.nan], [np.nan, 1]], "NaN"),
        ([[1, 0.5], [0, 1]], "symmetric"),
        ([[1, 0], [0, 0]], "positive diagonal"),
    ],
)
def test_bad_precision_is_named(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        partial_correlations(matrix)


@pytest.mark.parametrize("n_factors", range(6))
def test_product_series_and_wavelets_cover_the_same_paths(n_factors):
    plain = sum(np.linalg.matrix_power(TOY, k) for k in range(2**n_factors))
    assert_allclose(path_series(TOY, 2**n_factors), plain, atol=1e-12)
    assert_allclose(dyadic_product(TOY, n_factors), plain, atol=1e-12)
    assert_allclose(DiffusionWavelets(TOY).solve(np.eye(4), n_factors), plain, atol=1e-8)


@properties
@given(precisions())
def test_rescaled_expansions_recover_any_covariance(precision):
    operator, scale = diffusion_operator(partial_correlations(precision))
    units = scale * np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    solved = DiffusionWavelets(operator).solve(np.eye(len(operator)))
    for inverse in (dyadic_product(operator, 20), solved):
        assert_allclose(inverse / units, np.linalg.inv(precision), atol=1e-7)


@pytest.mark.parametrize(
    "expand", [lambda R: path_series(R, 3), lambda R: dyadic_product(R, 3), DiffusionWavelets]
)
def test_divergence_is_refused_with_the_remedy(expand):
    with pytest.raises(ValueError, match=r"radius is 1\.2.*diffusion_operator"):
        expand(partial_correlations(0.4 * np.eye(3) + 0.6))


def test_a_pseudo_inverse_cannot_be_rescaled():
    factor = np.random.default_rng(0).standard_normal((6, 3))
    with pytest.raises(ValueError, match="ridge"):
        diffusion_operator(partial_correlations(np.linalg.pinv(factor @ factor.T)))


def test_toy_bases_shrink():
    sizes = [basis.shape[1] for basis in DiffusionWavelets(TOY, tol=1e-10).scaling_functions]
    assert sizes[1:] == [4, 4, 4, 4, 3, 2, 2, 2, 1, 1]


@properties
@given(precisions(), st.sampled_from([1e-3, 1e-6, 1e-10]))
def test_wavelets_complete_each_level_and_compress_the_powers(precision, tol):
    operator, _ = diffusion_operator(partial_correlations(precision))
    tree = DiffusionWavelets(operator, tol=tol)
    for j, (basis, power) in enumerate(zip(tree.scaling_functions, tree.operators, strict=True)):
        whole = np.hstack([basis, *tree.wavelets[:j]])
        assert_allclose(whole.T @ whole, np.eye(len(operator)), atol=1e-12)
        assert_allclose(basis @ power @ basis.T, np.linalg.matrix_power(operator, 2**j), atol=tol)


def test_a_random_walk_ends_at_its_stationary_vector_and_has_no_inverse():
    step = np.roll(np.eye(16), 1, axis=0)
    tree = DiffusionWavelets(np.eye(16) / 2 + (step + step.T) / 4)
    assert_allclose(np.abs(tree.scaling_functions[-1]), np.full((16, 1), 0.25))
    with pytest.raises(ValueError, match="diverges"):
        tree.solve(np.ones(16))


def test_modules_of_the_true_outer_product_are_the_planted_ones():
    truth = make_planted_modules(5, random_state=0)
    tree = gradient_wavelets(outer_of(truth.precision), np.arange(20))
    assert tree.modules().tolist() == tree.modules(4).tolist() == truth.modules.tolist()
    assert tree.modules(2).tolist() == truth.families.tolist()


def test_graph_without_a_ridge_is_the_toy_and_survives_graphml():
    file = io.BytesIO()
    nx.write_graphml(gradient_graph(outer_of(toy_precision()), "abcd", n_edges=6, ridge=0), file)
    graph = nx.parse_graphml(file.getvalue().decode())
    assert graph.number_of_edges() == 5
    assert_allclose(nx.to_numpy_array(graph, list("abcd"), weight="partial_correlation"), TOY)


def test_wide_graph_equals_the_dense_block_and_forms_nothing_larger():
    factor = np.random.default_rng(0).standard_normal((20_000, 3))
    tracemalloc.start()
    outer = OuterProduct.from_factor(1e6 * factor)
    graph = gradient_graph(outer, n_variables=8, n_edges=28, ridge=0.3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * factor.nbytes
    top = factor[np.argsort(-(factor**2).sum(axis=1))[:8]]
    block = top @ top.T
    expected = partial_correlations(np.linalg.inv(block + 0.3 * np.diag(np.diag(block))))
    assert_allclose(nx.to_numpy_array(graph, weight="partial_correlation"), expected)


def test_repeated_names_stay_apart_and_irrelevant_variables_stay_out():
    outer = OuterProduct.from_factor(np.array([[3.0], [0], [2], [1]]))
    assert list(gradient_graph(outer, ["A", "B", "A", "C"])) == ["A [0]", "A [2]", "C"]
    with pytest.raises(ValueError, match="3 names for 4"):
        gradient_graph(outer, "abc")
    with pytest.raises(ValueError, match="singular"):
        gradient_graph(outer, ridge=0)


def test_wavelets_peak_as_sharply_as_their_span_allows():
    precision = make_planted_modules(1, random_state=0).precision
    tree = DiffusionWavelets(diffusion_operator(partial_correlations(precision))[0], tol=1e-3)
    levels = [wavelets for wavelets in tree.wavelets if wavelets.shape[1] > 1]
    assert levels
    for wavelets in levels:
        # No unit vector of a span has an entry above the length of that variable's projection.
        assert wavelets[:, 0].max() == pytest.approx(np.linalg.norm(wavelets, axis=1).max())
        assert wavelets.max(axis=0) == pytest.approx(np.abs(wavelets).max(axis=0))


def chains(lengths, strengths, link):
    """Partial correlations along some chains, each joined to the next by one weak edge."""
    R = block_diag(*[tie * np.eye(n, k=1) for n, tie in zip(lengths, strengths, strict=True)])
    for end in np.cumsum(lengths)[:-1]:
        R[end - 1, end] = link
    return R + R.T


def pairs_of(graph):
    column = graph.nodes(data="column")
    return {tuple(sorted((column[u], column[v]))) for u, v in graph.edges}


@pytest.mark.parametrize(
    ("lengths", "strengths"),
    [
        ((6, 6), (0.45, 0.45)),
        ((6, 6), (-0.45, 0.45)),
        ((5, 12), (0.45, 0.45)),
        ((8, 8), (0.48, 0.2)),
        ((4, 4, 4), (0.4, -0.4, 0.4)),
        ((12,), (0.45,)),
    ],
)
def test_weakly_joined_chains_are_the_modules_with_or_without_negative_eigenvalues(
    lengths, strengths
):
    R, truth = chains(lengths, strengths, 0.03), np.repeat(range(len(lengths)), lengths).tolist()
    for tree in map(DiffusionWavelets, (R, diffusion_operator(R)[0])):
        assert tree.modules().tolist() == tree.modules(len(lengths)).tolist() == truth


def test_modules_whose_slowest_pattern_changes_sign_at_each_step():
    triangles = np.kron(np.eye(2), 0.45 * (np.eye(3) - 1))
    assert DiffusionWavelets(block_diag(triangles, 0)).modules().tolist() == [0, 0, 0, 1, 1, 1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_the_data_choose_the_edges_of_two_chains(seed):
    R = chains((7, 7), (0.45, -0.45), 0)
    gradients = np.random.default_rng(seed).multivariate_normal(
        np.zeros(14), np.linalg.inv(np.eye(14) - R), 500
    )
    graph = gradient_graph(OuterProduct.from_factor(gradients.T))
    assert pairs_of(graph) == set(map(tuple, np.argwhere(np.triu(R))))


def test_noise_and_a_single_direction_seldom_give_an_edge():
    rng = np.random.default_rng(0)
    for factors in rng.standard_normal((40, 15, 60)), rng.standard_normal((40, 15, 1)):
        sizes = [gradient_graph(OuterProduct.from_factor(factor)).size() for factor in factors]
        assert np.count_nonzero(sizes) <= 8 and np.mean(sizes) < 0.5


@properties
@given(precisions(), st.integers(0, 1000))
def test_units_change_no_edge_and_no_strength(precision, seed):
    units = np.random.default_rng(seed).lognormal(0, 3, len(precision))
    graphs = [gradient_graph(outer_of(precision * np.outer(k, k))) for k in (units**0, units)]
    assert pairs_of(graphs[0]) == pairs_of(graphs[1])
    assert_allclose(*(nx.to_numpy_array(graph, sorted(graph)) for graph in graphs), atol=1e-6)


def test_a_self_tuned_fit_gives_the_same_graph_in_any_units():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((120, 7))
    y = (X[:, 0] + X[:, 1]) ** 2 + 3 * np.sin(X[:, 2] - X[:, 3]) + 0.2 * rng.standard_normal(120)
    for units in 1, rng.lognormal(0, 3, 7):
        graph = gradient_graph(GradientRegressorCV().fit(X * units, y).outer_product_)
        assert (len(graph), pairs_of(graph)) == (4, {(0, 1), (2, 3)})


def test_a_worse_fit_gets_a_larger_ridge():
    exact = outer_of(toy_precision())
    graphs = [gradient_graph(replace(exact, error=e), n_edges=1) for e in (0, 0.1, 0.5)]
    strongest = [graph.size("weight") for graph in graphs]
    assert 0.6 > strongest[0] > strongest[1] > strongest[2]


@pytest.mark.parametrize("rank", [2, 3, 99])
def test_the_pseudo_inverse_is_that_of_the_whole_outer_product(rank):
    factor = np.random.default_rng(0).standard_normal((12, 4))
    left, values, _ = np.linalg.svd(factor, full_matrices=False)
    kept = (left * values)[:, :rank]
    outer = OuterProduct.from_factor(factor)
    graph = gradient_graph(outer, n_variables=5, n_edges=10, pseudo_rank=rank)
    top = np.ix_(outer.ranking()[:5], outer.ranking()[:5])
    expected = partial_correlations(np.linalg.pinv(kept @ kept.T, rtol=1e-10)[top])
    assert_allclose(nx.to_numpy_array(graph, weight="partial_correlation"), expected)


def test_at_rank_one_the_pseudo_inverse_and_any_ridge_disagree_in_sign():
    outer = OuterProduct.from_factor([[1], [0], [0.5], [0], [0.5]])

    def strengths(**inverse):
        graph = gradient_graph(outer, n_edges=3, **inverse)
        return [value for *_, value in graph.edges(data="partial_correlation")]

    assert_allclose(strengths(pseudo_rank=1), [-1] * 3)
    assert_allclose(strengths(ridge=1e-6), [0.5] * 3, atol=1e-5)
    with pytest.raises(ValueError, match="not both"):
        strengths(ridge=0.1, pseudo_rank=1)


def test_an_outer_product_of_zero_has_no_nodes_and_no_scales():
    outer = OuterProduct.from_factor(np.zeros((3, 2)))
    assert len(gradient_graph(outer)) == 0
    with pytest.raises(ValueError, match="variables, not 0"):
        gradient_wavelets(outer)
