"""Panels on a narrow page, the shared legend, and the intervals."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from gradlearn import plots
from gradlearn.plots.style import styled


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 3), (1, 5), (2, 2), (2, 3), (3, 4)])
def test_at_one_column_panels_keep_their_shape_and_most_of_their_width(shape):
    with styled(width=3.5):
        figure, axes = plots.panels(*shape, sharey="row", squeeze=False)
    assert axes.shape == shape and figure.get_figwidth() == 3.5 and figure.get_figheight() <= 9
    across = axes[0, 0].get_gridspec().ncols
    assert across == 1 or 3.5 / across >= 0.7 * 7 / shape[1]
    assert len({ax.get_subplotspec().num1 for ax in axes.flat}) == axes.size
    axes[0, 0].set_ylim(3, 4)
    assert [ax.get_ylim() == (3, 4) for ax in axes[:, -1]] == [True] + [False] * (shape[0] - 1)
    assert all(ax.get_yticklabels() for ax in axes.flat)


def test_a_narrow_page_in_the_style_file_does_not_halve_a_one_column_figure():
    with plt.rc_context({"figure.figsize": (3.5, 2)}):
        assert [plots.panels(width=share)[0].get_figwidth() for share in (0.5, 1)] == [3.5, 3.5]


def test_the_legend_names_each_method_once_and_fits():
    names = ["Self-tuned", "Taylor, squared loss", "Taylor, logistic loss", "Shrinkage LDA"]
    with styled(width=3.5):
        figure, axes = plots.panels(1, 2)
        for ax in axes:
            for name in names:
                ax.plot([0, 1], label=name, **plots.look(name))
        key = plots.legend(figure)
    assert [text.get_text() for text in key.get_texts()] == names
    assert key.get_window_extent().width < figure.bbox.width
    assert all(plots.look(a) != plots.look(b) for a, b in combinations(names, 2))


def test_intervals_are_those_of_student_and_wilson():
    values = np.array([4.0, 5, 7, 9])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    table = pd.DataFrame({"n": 1, "error": values, "method": "PCA"})
    _, (a, b) = plots.panels(1, 2)
    assert_allclose(plots.intervals(a, table, "error").lines[0].get_xdata(), expected)
    band = plots.sweep(b, table, "n", "error").collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose([band.min(), band.max()], expected)
    for count in (0, 3, 34):
        wanted = stats.binomtest(count, 34).proportion_ci(method="wilson")
        assert_allclose(plots.wilson(count, 34), wanted, atol=1e-6)
