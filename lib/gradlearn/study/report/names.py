"""Users' names, of any length, made to fit a figure or a terminal."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gradlearn.plots import literal

LONGEST_NAME = 200
TALLEST = 9.0  # inches

Labels = Mapping[str, str]  # from a variable's id to its name with that id


def one_line(name: object) -> str:
    """Without control characters. Only a name as long as a paragraph is cut, in the middle."""
    line = "".join(c if c.isprintable() else " " for c in str(name))
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME - 9]}...{line[-6:]}"


def wrapped(name: object, width: int) -> str:
    """In lines of `width` characters, which matplotlib draws as written."""
    return literal(textwrap.fill(one_line(name), width))


def name_rows(ax: Axes, ids: Sequence[str], labels: Labels) -> None:
    """Name a panel's rows in full. A name too long for a figure on one page gives way to its id."""
    figure: Any = ax.get_figure(root=True)
    width, most = int(42 * figure.get_figwidth() / _points(ax)), TALLEST / _line(ax, len(ids)) - 1.3
    names = {key: wrapped(labels.get(key, key), width) for key in ids}
    fitting = [
        x if x.count("\n") <= max(most, 0) else wrapped(key, width) for key, x in names.items()
    ]
    ax.set_yticks(range(len(ids)), fitting)


def heighten(figure: Figure, panel: int) -> Figure:
    """Make the figure tall enough for the names on the rows of one of its panels."""
    ax = figure.axes[panel]
    lines = [label.get_text().count("\n") + 1 for label in ax.get_yticklabels()]
    between_rows = np.convolve(lines, [0.5, 0.5]).max() + 0.3
    needed = between_rows * _line(ax, len(lines)) + 0.7 * _stacked(ax)
    figure.set_figheight(max(figure.get_figheight(), needed))
    return figure


def _points(ax: Axes) -> float:
    return ax.yaxis.get_major_ticks(1)[0].label1.get_fontproperties().get_size_in_points()


def _stacked(ax: Axes) -> int:
    return grid.nrows if (grid := ax.get_gridspec()) else 1


def _line(ax: Axes, rows: int) -> float:
    """The inches by which a figure grows if each of the panel's rows takes one more line."""
    return _stacked(ax) * rows * 1.15 * _points(ax) / 72
