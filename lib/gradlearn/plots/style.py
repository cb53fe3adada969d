"""The style file, the changes that a reader asks for, and the colours that follow."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib.colors import Colormap, LinearSegmentedColormap, is_color_like

STYLE = Path(__file__).with_name("style.mplstyle")
Palette = str | Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True)
class Choices:
    """What is asked of the figure being drawn; `compendium.draw_figure` explains the changes."""

    file: Path | dict[str, Any] | None = None  # a style in place of ours
    width: float | None = None  # inches, whatever share of the page the figure would take
    font: str | None = None
    font_size: float | None = None
    palette: Palette | None = None
    without: Collection[str] = ()
    guests: list[str] = field(default_factory=list)  # methods with a spare look, in its order

    @property
    def colours(self) -> dict[str, Any]:
        """Those that are asked for by the name of a series."""
        return colours_of(self.palette)[1]


CHOICES: ContextVar[Choices] = ContextVar("choices", default=Choices())  # noqa: B039


def use_style() -> None:
    """Apply ``style.mplstyle`` to all later figures."""
    plt.style.use(STYLE)


@contextmanager
def styled(**asked: Any) -> Iterator[None]:
    """Apply the style for a while, with any of the `Choices`."""
    look = Choices(**asked)
    if look.width is not None and not 2 <= look.width <= 40:
        raise ValueError(f"The width must be from 2 to 40 inches, got {look.width:g}.")
    if look.font_size is not None and not 4 <= look.font_size <= 40:
        raise ValueError(f"The font size must be from 4 to 40 points, got {look.font_size:g}.")
    in_order = colours_of(look.palette)[0]
    changes = {
        "font.family": None if look.font is None else [_installed(look.font), "DejaVu Sans"],
        "font.size": look.font_size,
        "axes.prop_cycle": plt.cycler(color=in_order) if in_order else None,
        "axes.titley": 1.0,  # searching for a title's place is a fifth of the time to draw
    }
    changes = {key: value for key, value in changes.items() if value is not None}
    token = CHOICES.set(look)
    try:
        with plt.style.context([look.file or STYLE, changes]):
            yield
    finally:
        CHOICES.reset(token)


def colours_of(palette: Palette | None) -> tuple[list[Any], dict[str, Any]]:
    """Read a palette as colours in order, or else as colours by the name of a series."""
    if palette is None:
        return [], {}
    if isinstance(palette, str):
        palette = plt.color_sequences.get(palette) or list(map(str.strip, palette.split(",")))
    if isinstance(palette, Mapping):
        if all(map(is_color_like, palette.values())):
            return [], dict(palette)
    elif len(palette) > 1 and all(map(is_color_like, palette)):
        return list(palette), {}
    raise ValueError(
        f"The palette {palette!r} is neither two or more colours, such as navy,#d55e00, nor a "
        f"colour for each named series, nor one of {', '.join(plt.color_sequences)}."
    )


def diverging() -> Colormap:
    """Return the colour map for signed values: the style's first colour, white, its second."""
    return LinearSegmentedColormap.from_list("diverging", ["C0", "white", "C1"], N=255)


def literal(text: object) -> str:
    """Escape a name so that matplotlib draws it as written and not as mathematics."""
    return str(text).replace("$", r"\$")


def _installed(font: str) -> str:
    try:
        font_manager.findfont(font_manager.FontProperties(family=[font]), fallback_to_default=False)
    except ValueError:
        names = ", ".join(sorted(font_manager.get_font_names()))
        raise ValueError(f"The font {font!r} is not installed. These are: {names}.") from None
    return font
