"""Panels that rearrange to fit the page, their letters and their shared legend."""

from collections.abc import Iterable, Sequence
from math import ceil
from string import ascii_lowercase
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from gradlearn.plots.style import CHOICES

# Inches: the page for which the figures were laid out, and the tallest that it can hold.
PAGE_WIDTH, PAGE_HEIGHT = 7.0, 9.0
# A panel stays legible down to this share of the width for which it was laid out.
SHRINK = 0.7


def panels(
    rows: int = 1,
    columns: int = 1,
    *,
    width: float = 1.0,
    aspect: float = 0.85,
    min_width: float | None = None,
    **options: Any,
) -> tuple[Figure, Any]:
    """Make a grid of axes, as ``plt.subplots(rows, columns, **options)`` does.

    On a page too narrow for them the panels take more rows, and come back in the shape asked for.

    Parameters
    ----------
    width : float
        Share of a 7-inch page: 1 for two journal columns, 0.5 for one.
    aspect : float
        Height of a panel over its width.
    min_width : float, optional
        Inches below which a panel may not shrink; by default 70% of its width on a 7-inch page.
    """
    page, intended = plt.rcParams["figure.figsize"][0], width * PAGE_WIDTH
    inches = CHOICES.get().width or max(width * page, min(page, intended))
    panel = intended / columns
    fitting = max(1, int(inches / min(min_width or SHRINK * panel, panel) + 1e-9))
    if fitting >= columns:
        # Lettering does not shrink, so a squeezed panel keeps most of its height.
        height = aspect * max(inches / columns, min(min_width or SHRINK * panel, SHRINK * panel))
        return plt.subplots(rows, columns, figsize=(inches, rows * height), **options)

    transposed = 1 < rows <= fitting
    across = rows if transposed else _even_split(columns, fitting)
    down = columns if transposed else rows * ceil(columns / across)
    height = min(down * aspect * max(SHRINK * panel, min(panel, inches / across)), PAGE_HEIGHT)
    figure, axes = plt.subplots(rows, columns, figsize=(inches, height), **options)
    grid = figure.add_gridspec(down, across)
    for (row, column), ax in zip(np.ndindex(rows, columns), figure.axes, strict=True):
        wrapped = (row * (down // rows) + column // across, column % across)
        ax.set_subplotspec(grid[(column, row) if transposed else wrapped])
        # A panel that shares an axis may no longer be beside the one that numbers it.
        ax.tick_params(which="both", labelleft=True, labelbottom=True)
    return figure, axes


def letter(axes: Iterable[Axes]) -> None:
    """Put (a), (b), … before the panels' titles."""
    for name, ax in zip(ascii_lowercase, np.array(list(axes)).flat, strict=False):
        title = ax.get_title(plt.rcParams["axes.titlelocation"])
        ax.set_title(f"({name}) {title}".rstrip())


def legend(
    figure: Figure,
    handles: Sequence[Artist] | None = None,
    labels: Sequence[str] | None = None,
    **options: Any,
) -> Legend:
    """Replace the panels' legends by one under the figure, in as many columns as fit."""
    found: dict[str, Artist] = {}
    for ax in figure.axes:
        found |= {label: handle for label, handle in series(ax).items() if label not in found}
        if (own := ax.get_legend()) is not None:
            own.remove()
    if handles is None:
        handles, labels = list(found.values()), list(found)
    labels = [str(handle.get_label()) for handle in handles] if labels is None else labels
    options.setdefault("loc", "outside lower center")
    options.setdefault("columnspacing", 1.2)
    for lines in range(1, len(labels) + 1):
        options["ncols"] = ceil(len(labels) / lines)
        key = figure.legend(handles, labels, **options)
        box = key.get_window_extent()
        if box.width <= 0.98 * figure.bbox.width or lines == len(labels):
            figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
            return key
        key.remove()
    raise ValueError("No artist in the figure has a label.")


def series(ax: Axes) -> dict[str, Any]:
    """Map each name in a panel's legend, or else each label on its artists, to its handle."""
    if (own := ax.get_legend()) is not None:
        return dict(zip([text.get_text() for text in own.texts], own.legend_handles, strict=True))
    handles, labels = ax.get_legend_handles_labels()
    return {label: handles[labels.index(label)] for label in labels}


def _even_split(columns: int, fitting: int) -> int:
    """Choose panels per row; three go one to a row, as two would leave a quarter empty."""
    return 1 if columns == 3 else ceil(columns / ceil(columns / fitting))
