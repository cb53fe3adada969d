"""Partial-correlation graphs and their stability."""

from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from gradlearn.plots.methods import look
from gradlearn.plots.style import literal

if TYPE_CHECKING:  # drawing needs no estimator, and importing one takes a second
    from gradlearn.graphs.stability import GraphStability

_LONGEST_NAME = 22


def network(
    ax: Axes, graph: nx.Graph, *, legend: bool = True, fontsize: float | str = "x-small"
) -> Axes:
    """Draw a `gradient_graph` on a circle, where names cannot overlap.

    A node's area shows its importance and its colour its `module`, if there are several. An
    edge's colour is its sign and its width its strength. In the graph of `graph_stability`, an
    edge that is not `trusted` is dashed.
    """
    nodes = _circle_order(graph)
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(nodes)) + 0.5) / max(len(nodes), 1)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    place = dict(zip(nodes, points, strict=True))

    strongest = max((weight for *_, weight in graph.edges(data="weight")), default=1)
    for u, v, edge in graph.edges(data=True):
        # Bend inwards, so that an edge between neighbours is not hidden behind them.
        bend = (place[u] + place[v]) / 2 * (0.85 - 0.4 * np.linalg.norm(place[u] - place[v]))
        curve = PathPatch(
            Path([place[u], bend, place[v]], [Path.MOVETO, Path.CURVE3, Path.CURVE3]),
            fill=False,
            color="C1" if edge["partial_correlation"] > 0 else "C0",
            linewidth=0.3 + 1.7 * edge["weight"] / strongest,
            linestyle="-" if _is_trusted(edge) else (0, (2, 1.5)),
        )
        ax.add_patch(curve)

    sizes = np.array([graph.nodes[node].get("importance", 1.0) for node in nodes])
    colours = [_module_colours(graph).get(graph.nodes[node].get("module"), "C6") for node in nodes]
    areas = 6 + 40 * sizes / max(sizes, default=1)
    ax.scatter(points[:, 0], points[:, 1], s=areas, c=colours, lw=0, zorder=3)
    names = ["\n".join(map(_shorten, str(node).splitlines())) for node in nodes]
    for name, point, angle in zip(names, points, np.degrees(angles), strict=True):
        right = point[0] >= 0
        ax.annotate(
            literal(name),
            point,
            xytext=6 * point,
            textcoords="offset points",
            rotation=angle if right else angle + 180,
            rotation_mode="anchor",
            ha="left" if right else "right",
            va="center",
            fontsize=fontsize,
        )
    size = FontProperties(size=fontsize).get_size_in_points()
    length = size * max(map(len, "\n".join(names).splitlines()), default=0)
    reach = max(1.2 + 0.01 * length, 0.025 * length)  # the circle shrinks, and the names do not
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set_axis_off()
    if legend:
        key = network_key(graph)
        ax.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, fontsize=size)
    return ax


def network_key(graph: nx.Graph) -> list[Artist]:
    """Return the labelled handles that explain the edges and modules of `network`."""
    lines = {"Positive": ("C1", "-"), "Negative": ("C0", "-")}
    if not all(_is_trusted(edge) for *_, edge in graph.edges(data=True)):
        lines["Not trusted"] = ("C6", "--")
    edges = [
        Line2D([], [], c=colour, ls=dash, label=name) for name, (colour, dash) in lines.items()
    ]
    modules = _module_colours(graph).items()
    return [*edges, *(Patch(color=colour, label=f"Module {k + 1}") for k, colour in modules)]


def stability(ax: Axes, result: "GraphStability", what: str = "edges") -> Axes:
    """Show each split's agreement on "edges" or "modules", with true and with permuted labels."""
    columns = {"True labels": what, "Permuted labels": f"{what}_permuted"}
    for position, (labels, column) in enumerate(columns.items()):
        values, style = result.splits[column].dropna(), look(labels)
        style["linestyle"] = ""
        ax.plot(position + np.linspace(-0.2, 0.2, len(values)), values, **style)
        ax.hlines(values.mean(), position - 0.3, position + 0.3, color=style["color"])
    ax.set_xticks([0, 1], ["True", "Permuted"])
    label = "Share of edges in both halves" if what == "edges" else "Adjusted Rand index of halves"
    ax.set(xlim=(-0.6, 1.6), xlabel="Labels", ylabel=label)
    ax.set_ylim(min(result.splits.filter(like=what).min(axis=None), 0) - 0.04, 1.04)
    return ax


def _is_trusted(edge: dict) -> bool:
    """A graph that release 0.3 stored has only frequencies, and an unchecked one neither."""
    return edge.get("trusted", edge.get("frequency", 1) >= 0.5)


def _module_colours(graph: nx.Graph) -> dict[int, str]:
    """The first two colours are the edges' signs. A single module needs none."""
    modules = sorted(set(nx.get_node_attributes(graph, "module").values()))
    return {module: f"C{2 + module % 8}" for module in modules if len(modules) > 1}


def _circle_order(graph: nx.Graph) -> list:
    """Modules together, and within each a walk along the edges, which keeps most edges short."""
    walk = list(nx.dfs_preorder_nodes(graph))
    return sorted(walk, key=lambda node: graph.nodes[node].get("module", 0))


def _shorten(name: str) -> str:
    """Cut the middle, because names that share a beginning differ at the end."""
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 7]}…{name[-6:]}"
