"""The figures of a study, each a few panels of its plain results."""

import textwrap
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gradlearn import plots
from gradlearn._outcome import Outcome, is_times
from gradlearn.graphs.stability import GraphStability
from gradlearn.plots import Panel, compose, graphs as graph_plots
from gradlearn.plots.rendering import render
from gradlearn.study.curves import probability_table, risk_table
from gradlearn.study.notes import InputError, quote
from gradlearn.study.observed import one_column
from gradlearn.study.report import prediction_panels, survival_panels, tables, variable_panels
from gradlearn.study.report.names import heighten
from gradlearn.study.results import Results

BAND_REACH = 3  # in largest effects; a wider band is cut off, or it would flatten the curves
FAINTEST = 0.02  # of the first eigenvalue, for a second that makes a spectrum


def draw(results: Results, name: str, **look: Any) -> Figure:
    if name not in results.figures:
        known = ", ".join(results.figures)
        raise InputError(f"these findings have no figure {quote(name)}, only {known}")
    drawing = next(function for function in DRAWINGS if function.__name__ == name)
    return render(lambda: drawing(results, results.tables[f"figures/{name}"]), **look)


def discoveries(results: Results, tests: pd.DataFrame) -> Figure:
    """Effects are set side by side only as they are free of units: of logarithms, or per SD."""
    outcome, rate, labels = results.outcome, results.record["settings"]["fdr"], results.labels
    step = "doubling" if results.are_logs else "unit"
    if "effect_per_sd" in tests and not results.are_logs:
        tests, step = tests.assign(effect=tests["effect_per_sd"]), "standard deviation"
    axis, high, low = f"{_quantity(results)} per {step}", outcome.towards, outcome.reference
    if outcome.classes[2:]:
        high, low = ("highest class", "lowest") if low is None else ("farthest class", low)
    if outcome.classes:
        axis = f"Difference in means, {high} minus {low}, in {step}s"
        axis = f"Log2 fold change, {high} over {low}" if results.are_logs else axis
    panels = [
        Panel(variable_panels.volcano, tests, rate, labels, axis),
        Panel(variable_panels.strongest, tests.nsmallest(12, "p_value"), rate, labels),
    ]
    return heighten(compose(panels, aspect=0.85, width_ratios=[2, 1]), panel=-1)


def leading(results: Results, table: pd.DataFrame) -> Figure:
    outcome, target, panels = results.outcome, results.facts["target"], []
    y, values = _by_sample(results, table)
    for key, x in values.items():
        name = results.labels.get(str(key), key)
        if is_times(outcome.values):
            panels.append(Panel(survival_panels.by_values, x, outcome.values, name, target))
        else:
            points = pd.DataFrame({"x": x, "y": y})
            panels.append(Panel(variable_panels.against_outcome, points, target, name))
    return _grid(panels, legend=False)


def effects(results: Results, curves: pd.DataFrame) -> Figure:
    if (shown := curves["feature"].map(informative(curves))).any():
        curves = curves[shown]
    reach, heights = BAND_REACH * curves["effect"].abs().max(), curves[["effect", "low", "high"]]
    limits = 1.05 * np.clip([np.nanmin(heights), np.nanmax(heights)], -reach, reach)
    unit, limits = _quantity(results), limits if reach else np.array([-1, 1])
    panels = [
        Panel(variable_panels.effect, curve, results.labels.get(str(key), key), unit, limits)
        for key, curve in curves.groupby("feature", sort=False)
    ]
    return _grid(panels)


def informative(curves: pd.DataFrame) -> pd.Series:
    """By variable: whether its band leaves zero anywhere, or it has no band."""
    clear = ~((curves["low"] <= 0) & (curves["high"] >= 0))
    return clear.groupby(curves["feature"], sort=False).any()


def performance(results: Results, held_out: pd.DataFrame) -> Figure:
    table = tables.performance(results)
    drawn = [measure for measure in prediction_panels.MEASURES if measure in table]
    panels = [Panel(prediction_panels.measure_bars, table, measure) for measure in drawn]
    panels[1:1] = _against_truth(held_out.rename(columns={"model": "predicted"}), results.outcome)
    return _row(panels, aspect=0.3 + 0.2 * len(panels))


def probabilities(results: Results, table: pd.DataFrame) -> Figure:
    return _row(_of_probabilities(table), aspect=0.8)


def survival(results: Results, table: pd.DataFrame) -> Figure:
    return _of_risks(table, results.facts["target"])


def ranking(results: Results, best: pd.DataFrame) -> Figure:
    panels = [
        Panel(variable_panels.importances, best, results.labels),
        Panel(variable_panels.selection, best, results.labels, results.facts["top"]),
        Panel(variable_panels.ranks, best, results.labels),
    ]
    return heighten(compose(panels, aspect=0.45 + len(best) / 22, sharey=True), panel=0)


def values(results: Results, table: pd.DataFrame) -> Figure:
    y, scores = _by_sample(results, table)
    panel = Panel(variable_panels.heat_map, scores, y, results.labels)
    return heighten(compose([panel], aspect=0.15 + scores.shape[1] / 65), panel=0)


def projection(results: Results, table: pd.DataFrame) -> Figure:
    y, panels, limits = one_column(results.outcome, results.facts["target"]), [], {}
    for limit, k in [("xlim", 1), ("ylim", 2)]:  # the same for both panels
        if (points := table.filter(regex=f"direction_{k}$").to_numpy()).size:
            limits[limit] = 1.1 * points.min(), 1.1 * points.max()
    for title, prefix in [("As fitted", ""), ("Held out", "held_out_")]:
        if (shown := table.filter(regex=f"^{prefix}direction_[12]$")).size:
            samples = shown.assign(y=y)
            panels.append(Panel(variable_panels.samples, samples, y.name, title=title, **limits))
    if has_spectrum(results):
        panels.append(Panel(_titled, plots.spectrum, results.facts["eigenvalues"], "Eigenvalues"))
    return _row(panels, aspect=0.9 if panels[2:] else 0.7, legend=True)


def has_spectrum(results: Results) -> bool:
    eigenvalues = results.facts["eigenvalues"]
    return len(eigenvalues) > 1 and eigenvalues[1] > FAINTEST * eigenvalues[0]


def graph(results: Results, table: pd.DataFrame) -> Figure:
    """The graph beside its check; or, if it failed and the table has no edges, the check alone."""
    panels, splits = [], table
    if "source" in table:
        # Around a circle there is room for two lines, so a longer name gives way to the id.
        names = {key: textwrap.fill(x, 22) for key, x in results.labels.items() if len(x) <= 40}
        network = nx.relabel_nodes(results.graph, names)
        panels.append(Panel(_titled, graph_plots.network, network, "Graph"))
        splits = pd.DataFrame(results.facts["splits"], dtype=float)
    if len(splits):
        check = GraphStability(results.graph, splits, np.nan, np.nan)
        panels.append(Panel(_titled, graph_plots.stability, check, "Stability"))
    return compose(panels, aspect=1.25, width_ratios=[3, 1]) if panels[1:] else _row(panels, 0.8)


DRAWINGS: list[Callable[..., Figure]] = [discoveries, leading, effects, performance, probabilities]
DRAWINGS += [survival, ranking, values, projection, graph]


def cohort(table: pd.DataFrame, outcome: Outcome, target: str) -> Figure:
    """A second cohort's predictions against its outcomes."""
    if is_times(outcome.values):
        return _of_risks(risk_table(table["predicted"], outcome), target)
    panels = _against_truth(table, outcome)
    if len(set(outcome.values) & set(outcome.classes)) > 1:
        panels = [*_of_probabilities(probability_table(table, outcome)), *panels]
    return _row(panels, aspect=0.9)


def _against_truth(table: pd.DataFrame, outcome: Outcome) -> list[Panel]:
    if outcome.classes:
        return [Panel(prediction_panels.confusion, table, outcome.classes)]
    return [] if is_times(outcome.values) else [Panel(prediction_panels.scatter, table)]


def _of_probabilities(table: pd.DataFrame) -> list[Panel]:
    return [Panel(prediction_panels.roc, table), Panel(prediction_panels.calibration, table)]


def _of_risks(table: pd.DataFrame, target: str) -> Figure:
    panel = Panel(survival_panels.risk_groups, table, target)
    return compose([panel], width=0.65, aspect=0.8, height=3.2, legend=False)


def _quantity(results: Results) -> str:
    """What the height of an effect curve measures."""
    outcome = results.outcome
    if outcome.classes[2:]:
        return f"Log-odds against {outcome.reference or 'the rest'}"
    words = {"number": f"Change in {results.facts['target']}", "survival": "Log hazard ratio"}
    return words.get(outcome.kind, f"Log-odds of {outcome.towards}")


def _by_sample(results: Results, table: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """The outcome in a table of samples, and the variables that follow it under any names."""
    own = 2 + is_times(results.outcome.values)
    y = one_column(results.outcome_in(table.iloc[:, :own]), results.facts["target"])
    return y, table.iloc[:, own:]


def _titled(ax: Axes, plot: Callable[..., Axes], data: Any, title: str) -> None:
    plot(ax, data).set_title(title)


def _row(panels: list[Panel], aspect: float, legend: bool = False) -> Figure:
    return compose(panels, width=1 if panels[1:] else 0.55, aspect=aspect, legend=legend)


def _grid(panels: list[Panel], legend: bool = True) -> Figure:
    """Rows of up to three, or of two in a narrow figure."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    width = max(columns / 3, 0.5)
    return compose(panels, columns, width=width, aspect=1.0, min_width=1.7, legend=legend)
