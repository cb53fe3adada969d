"""Drawing a chapter's figure again, from the function and the tables that its notebook showed."""

import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gradlearn.compendium import methods
from gradlearn.compendium.scripts import code_cells, load_script, project_root
from gradlearn.compendium.tables import (
    FIGURES,
    is_current,
    measured_runs,
    parameters_of,
    read_index,
)
from gradlearn.plots.methods import METHODS
from gradlearn.plots.rendering import render, save
from gradlearn.plots.style import Palette


def draw_figure(
    name: str,
    path: str | Path | None = None,
    *,
    panel: str | None = None,
    ax: Axes | None = None,
    without: Collection[str] = (),
    palette: Palette | None = None,
    width: float | None = None,
    font: str | None = None,
    font_size: float | None = None,
    dpi: float | None = None,
    tables: str | Path | None = None,
) -> Figure:
    """Draw one of the book's figures, or one of its panels, from its tables. Nothing is fitted.

    Parameters
    ----------
    name : str
        The chapter and the figure, such as ``"linear/noise"``.
    path : path, optional
        A PDF, SVG, EPS, PNG or TIFF file to write.
    panel : str, optional
        The letter of the one panel to draw.
    ax : Axes, optional
        Your own axes, for that panel. It then has the size and the font of your figure.
    without : list of str
        The names of series to leave out.
    palette : str, list or dict, optional
        The name of a matplotlib palette such as ``"Dark2"``, a list of colours, or a colour for
        each series that you name, such as ``{"PCA": "grey"}``.
    width : float, optional
        In inches. Panels that no longer fit side by side are rearranged.
    font, font_size : optional
        The name of an installed font, and the size of the axis labels in points.
    dpi : float, optional
        Dots per inch of the file at ``path``.
    tables : path, optional
        The folder of the chapter's tables; by default ``figures/CHAPTER``.

    Examples
    --------
    >>> from gradlearn.compendium import draw_figure
    >>> figure = draw_figure("linear/noise", without=["PCA"], palette={"Self-tuned": "red"})
    """
    run, _, figure_name = name.partition("/")
    folder = Path(tables).expanduser() if tables else measured_runs().get(run)
    if folder is None:
        raise ValueError(f"There is no chapter {run!r}. There are: {', '.join(measured_runs())}.")
    if read_index(folder).get("chapter") != run.removesuffix("_full"):
        raise ValueError(f"{folder} does not hold the tables of {run}.")
    if figure_name not in (entries := shown(folder)):
        raise ValueError(f"{run} has no figure {figure_name!r}. It has: {', '.join(entries)}.")
    look: dict[str, Any] = {"panel": panel, "ax": ax, "without": without, "palette": palette}
    look |= {"width": width, "font": font, "font_size": font_size}
    try:
        figure = draw(function_of(folder, figure_name), folder, entries[figure_name], **look)
    except (LookupError, TypeError, ImportError) as error:
        if is_current(folder):
            raise
        raise ValueError(f"{folder} is from an earlier release: run {run} again.") from error
    if path is not None:
        save(figure, path, dpi)
    return figure


def shown(folder: Path) -> dict[str, dict[str, Any]]:
    """Return the ``function``, ``tables`` and ``values`` of each figure that a notebook showed."""
    return read_index(folder, FIGURES).get("figures", {})


def function_of(folder: Path, name: str) -> Callable[..., Figure]:
    """Find a figure's function: in ``notebooks/draw/``, or in the notebook's cells tagged draw."""
    chapter = read_index(folder)["chapter"]
    source = shown(folder)[name].get("function", f"draw.{chapter}.{name}")
    *package, module, function = source.split(".")
    names: dict[str, Any] = {}
    if package == ["draw"]:
        names = vars(load_script("draw", module))
    elif (notebook := project_root() / f"notebooks/{chapter}.ipynb").is_file():
        exec("\n".join(code_cells(notebook, "draw")), names)
    if function not in names:
        raise ValueError(
            f"The figure {chapter}/{name} needs the function {function}, either in notebooks/draw/ "
            'or, with its imports, in a cell of the notebook that has the tag "draw".'
        )
    return names[function]


def draw(
    function: Callable[..., Figure], folder: Path, entry: dict[str, Any], **look: Any
) -> Figure:
    """Call a drawing function on the folder's tables, which the readers' methods join."""
    # In a copy made by `reproduce`, the user edits the copy's style and not the installed one.
    style = project_root() / "lib/gradlearn/plots/style.mplstyle"
    # A reader's method may have the name of one of ours.
    labels = {name: name + " (yours)" * (name in METHODS) for name in methods.joining(folder)}
    frames = [methods.joined_table(folder, name, labels) for name in entry["tables"]]
    make = partial(function, *frames, **entry.get("values", {}))
    return render(make, file=style if style.is_file() else None, guests=[*labels.values()], **look)


def caption(function: Callable[..., Figure], folder: Path, entry: dict[str, Any]) -> str:
    """Return the function's docstring, with the run's value for each ``{parameter}``."""
    values = parameters_of(folder) | entry.get("values", {})
    explained = read_index(folder)["tables"]
    text = " ".join((function.__doc__ or "").split())
    text = re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), text)
    compares = any("method" in explained[name]["columns"] for name in entry["tables"])
    return " ".join([text, *(methods.remarks(folder) if compares else [])])
