"""The three parts of a chapter: measuring (`Table`), drawing (`draw_figure`), telling (`Chapter`).

`Record` serves a notebook that does all three itself.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradlearn.compendium.chapter import Chapter, Finding
    from gradlearn.compendium.figures import draw_figure
    from gradlearn.compendium.record import Record
    from gradlearn.compendium.tables import Table

__all__ = ["Chapter", "Finding", "Record", "Table", "draw_figure"]
_MODULES = {
    "Chapter": "chapter",
    "Finding": "chapter",
    "Record": "record",
    "Table": "tables",
    "draw_figure": "figures",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that measuring loads no matplotlib and drawing no IPython."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
