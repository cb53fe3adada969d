"""The report: one page of what was found, which runs no script and needs no network.

Its words are in ``templates/``: ``report.html``, and a file for each kind of outcome.
"""

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from gradlearn.plots.rendering import save
from gradlearn.study import scores
from gradlearn.study.notes import CHECK, count, quote
from gradlearn.study.report import figures, tables
from gradlearn.study.results import Results

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("gradlearn.study.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"tables": tables, "figures": figures, "scores": scores, "CHECK": CHECK}
TEMPLATES.filters |= {"counted": count, "quoted": quote, "file_name": lambda path: Path(path).name}
TEMPLATES.filters["base64"] = lambda content: base64.b64encode(content).decode()


@dataclass(frozen=True)
class Picture:
    """A figure as the report holds it. `flaws` are what drawing warned of, for the caption."""

    figure: Figure
    png: bytes
    flaws: list[str]

    @property
    def width(self) -> int:
        """On the page, where an inch is 120 pixels."""
        return round(120 * self.figure.get_figwidth())


def picture(results: Results, name: str) -> Picture:
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        save(figure := figures.draw(results, name), stream := io.BytesIO())
    flaws = dict.fromkeys(str(found.message) for found in caught if found.category is UserWarning)
    return Picture(figure, stream.getvalue(), list(flaws))


def body(results: Results, picture_of: Callable[[str], Picture], *, links: bool) -> str:
    """With `links`, the names of a folder's files lead to them."""
    template = TEMPLATES.get_template("report.html")
    return template.render(results=results, picture_of=picture_of, links=links)


def page(results: Results, content: str) -> str:
    """The `body` as a file of its own."""
    return TEMPLATES.get_template("page.html").render(results=results, content=content)
