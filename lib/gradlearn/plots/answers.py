"""Effect curves, interactions and lists of variables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gradlearn.plots.basic import importances
from gradlearn.plots.style import literal

LINE_STYLES = ("-", "--", "-.", ":")


def effect_curve(ax: Axes, curves: pd.DataFrame, feature: Any = None, **line: Any) -> Axes:
    """Draw one variable's rows of ``effect_curves``, by default the first's, with their band.

    A variable with two or three values is drawn as points with bars, and each of several classes
    gets its own line. ``line`` is passed to ``Axes.plot``.
    """
    feature = curves["feature"].iloc[0] if feature is None else feature
    rows = curves[curves["feature"] == feature]
    if rows.empty:
        raise ValueError(f"There is no curve for {feature!r}; pass it in effect_curves' features.")
    several = "class" in rows
    ax.axhline(0, color="0.8", linewidth=0.6)
    handles, names = [], []
    for k, (name, curve) in enumerate(
        rows.groupby("class", sort=False) if several else [(0, rows)]
    ):
        look: dict[str, Any] = {"color": f"C{k}", "linestyle": LINE_STYLES[k % 4]} | line
        band = curve["value"], curve["low"], curve["high"]
        if len(curve) <= 3:
            look = look | {"marker": "o", "linestyle": ":"}
            ax.vlines(*band, color=look["color"])
            ax.set_xticks(curve["value"])
            ax.margins(x=0.25)
        else:
            ax.fill_between(*band, color=look["color"], alpha=0.2, linewidth=0)
        handles += ax.plot(curve["value"], curve["effect"], **look)
        names.append(literal(name))
    if several:
        ax.legend(handles, names)
    ax.set(xlabel=literal(feature), ylabel="Effect")
    return ax


def interaction_strengths(ax: Axes, pairs: pd.DataFrame, *, top: int = 10) -> Axes:
    """Draw the ``top`` strongest rows of ``interactions`` as bars, the strongest uppermost."""
    names = [f"{a} × {b}" for a, b in zip(pairs["a"], pairs["b"], strict=True)]
    importances(ax, pairs["strength"], names, top=top).set_xlabel("Strength of the interaction")
    return ax


def volcano(
    ax: Axes,
    selection: pd.DataFrame,
    *,
    level: float = 0.1,
    labels: Mapping[Any, str] | None = None,
) -> Axes:
    """Plot the p-values of ``select_variables`` against the effects, marking those listed.

    ``labels`` maps a few entries of the index to short names, which are set in the margins.
    """
    listed = selection["q_value"] <= level
    height = -np.log10(selection["p_value"].clip(lower=1e-300))
    for rows, label, look in [
        (~listed, "Not listed", {"color": "0.7", "marker": "."}),
        (listed, f"Listed at q ≤ {level:g}", {"color": "C0", "marker": "o"}),
    ]:
        dots: dict[str, Any] = look | {"s": 8, "lw": 0, "rasterized": len(selection) > 2000}
        ax.scatter(selection["effect"][rows], height[rows], label=label, **dots)
    ax.set(xlabel="Effect", ylabel="−log₁₀ p-value")
    ax.legend()
    if labels:
        points = pd.DataFrame({"x": selection["effect"], "y": height}).loc[list(labels)]
        _label_in_margins(ax, points.assign(name=list(labels.values())))
    return ax


def _label_in_margins(ax: Axes, points: pd.DataFrame) -> None:
    """Widen the panel, and stack the names at its sides, each with a line to its point."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    limits, middle, gap = [left, right], (left + right) / 2, 0.065 * (top - bottom)
    for side, rows in points.sort_values("y", ascending=False).groupby(points["x"] > middle):
        edge, outwards, align = (right, 1, "left") if side else (left, -1, "right")
        room = 0.06 + 0.035 * rows["name"].str.len().max()
        limits[int(side)] += outwards * (right - left) * room
        level = np.inf
        for k, (x, y, name) in enumerate(rows.itertuples(index=False)):
            level = max(min(y, level - gap), bottom + gap * (len(rows) - k))
            ax.plot([x, edge], [y, level], color="0.6", lw=0.4, zorder=0)
            ax.text(edge, level, literal(name), ha=align, va="center", size="x-small")
    ax.set(xlim=limits, ylim=(bottom, top))
