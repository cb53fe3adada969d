"""A figure, or one panel of it, that keeps its style wherever it goes; and its files."""

import re
import warnings
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, cycle
from pathlib import Path
from string import ascii_lowercase
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image

from gradlearn.plots.composing import Panel, colours_in, compose
from gradlearn.plots.layout import PAGE_WIDTH, series
from gradlearn.plots.style import colours_of, literal, styled

SIGNATURE = "Drawn by gradlearn"
# Each format, with its metadata. Without a date, an unchanged figure is an unchanged file.
FORMATS: dict[str, Any] = dict.fromkeys(["eps", "tif", "tiff"]) | {
    "pdf": {"CreationDate": None, "Subject": SIGNATURE},
    "png": {"Comment": SIGNATURE},
    "svg": {"Date": None},
}
MOST_PIXELS = 12_000  # along a side
EDITABLE_TEXT = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}
# A panel on a reader's axes takes these from our style, and all else from the reader's.
MARKS = ("axes.prop_cycle", "image.", "lines.", "legend.frameon", "legend.handle")
MISSING_GLYPH = "Glyph .* missing|.* support .* nativ"


def render(
    make: Callable[[], Figure], *, panel: str | None = None, ax: Axes | None = None, **look: Any
) -> Figure:
    """Call ``make`` in the style, with the changes that `styled` takes, and lay its figure out.

    Of a figure made by `compose`, one ``panel`` can be drawn alone, or onto the axes ``ax``. The
    result keeps its colours and fonts, also under a plain ``figure.savefig``.
    """
    plain = {key: value for key, value in look.items() if key not in ("palette", "without")}
    in_order, by_name = colours_of(look.get("palette"))
    without = look.get("without") or []
    look["without"] = [without] if isinstance(without, str) else list(without)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        if panel is not None or ax is not None or by_name or without:
            with styled(**plain):
                plt.close(whole := make())
            _check_names(whole, [*by_name, *look["without"]])
            if panel is not None or ax is not None:
                chosen = _panel_of(whole, panel)
                make = partial(compose, [chosen], **_room_of_a_panel(whole))
        if in_order:
            look["palette"] = _dealt(in_order, make, plain)
        figure = _alone(make, look) if ax is None else _onto(ax, chosen, look)
    if lacking := _find_fonts(figure):
        warnings.warn(f"No installed font has {lacking}, so the figure shows boxes.", stacklevel=2)
    return figure


def save(figure: Figure, target: str | Path | IO[bytes], dpi: float | None = None) -> None:
    """Write a file in the format of its suffix, or PNG to a stream, signed but not dated."""
    kind = Path(target).suffix[1:].lower() if isinstance(target, str | Path) else "png"
    if kind not in FORMATS:
        raise ValueError(f"{target} must end in one of .{', .'.join(FORMATS)}.")
    most = int(MOST_PIXELS / max(figure.get_size_inches()))
    if dpi is not None and not 30 <= dpi <= most:
        raise ValueError(f"At this size there must be 30 to {most} dots per inch, got {dpi:g}.")
    if isinstance(target, str | Path):
        (target := Path(target).expanduser()).parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(target, format=kind, metadata=FORMATS[kind], dpi=dpi)
    if kind.startswith("tif"):  # journals ask for LZW compression, and no channel of transparency
        with Image.open(target) as image:
            flat = image.convert("RGB")
        flat.save(target, "tiff", compression="tiff_lzw", dpi=flat.info["dpi"])


def _alone(make: Callable[[], Figure], look: dict[str, Any]) -> Figure:
    with styled(**look):
        plt.close(figure := make())
        _find_fonts(figure)
        # Lay out now: with a layout engine, each save would draw everything twice. A layout can
        # change the ticks, whose labels then need other room.
        for _ in range(2):
            if engine := figure.get_layout_engine():
                engine.execute(figure)
        plt.rcParams["figure.constrained_layout.use"] = False
        figure.set_layout_engine(None)
        _keep_style(figure, {key: plt.rcParams[key] for key in ("savefig.dpi", "svg.hashsalt")})
    return figure


def _onto(ax: Axes, panel: Panel, look: dict[str, Any]) -> Figure:
    if any(look.get(key) for key in ("width", "font", "font_size")):
        raise ValueError("A panel on your own axes takes its size and its font from your figure.")
    figure: Any = ax.get_figure(root=True)
    with styled(file=look.get("file")):
        marks: Any = {key: value for key, value in plt.rcParams.items() if key.startswith(MARKS)}
    earlier = set(figure.findobj())
    with styled(**look | {"file": marks}):
        if panel.is_left_out():
            raise ValueError("Nothing is left to draw.")
        if not ax.has_data():
            ax.set_prop_cycle(None)
        panel(ax)
        if ax.get_legend() is None and (handles := series(ax)):
            ax.legend(handles.values(), handles, fontsize="small")
        _keep_style(figure, {}, earlier)
    return figure


def _panel_of(figure: Figure, letter: str | None) -> Panel:
    panels = dict(zip(ascii_lowercase, getattr(figure, "panels", []), strict=False))
    if not panels:
        raise ValueError("This figure can only be drawn whole.")
    letter = "a" if letter is None and len(panels) == 1 else str(letter).strip("()").lower()
    if letter not in panels:
        raise ValueError(f"Name one of the figure's panels: {', '.join(panels)}.")
    return panels[letter]


def _room_of_a_panel(figure: Any) -> dict[str, Any]:
    """A panel alone gets a journal's column, or the room that it had if that is more."""
    inches = figure.get_size_inches() / figure.axes[0].get_gridspec().get_geometry()[::-1]
    return {"width": max(0.5, inches[0] / PAGE_WIDTH), "aspect": 0.4, "height": max(2.6, inches[1])}


def _check_names(figure: Figure, names: list[str]) -> None:
    """A misspelt name would otherwise change nothing, in silence."""
    known = {text.get_text() for key in figure.legends for text in key.texts}
    known |= {name for ax in figure.axes for name in series(ax)}
    in_tables = {name for panel in getattr(figure, "panels", []) for name in panel.names()}
    if unknown := [name for name in names if literal(name) not in known and name not in in_tables]:
        listed = "; ".join(sorted(known or in_tables)[:30]) or "none"
        raise ValueError(f"The figure has no series {unknown[0]!r}. It has: {listed}.")


def _dealt(colours: list[Any], make: Callable[[], Figure], look: dict[str, Any]) -> list[Any]:
    """Deal a palette to those of the style's ten colours that the figure uses.

    Thus none repeats while another is unused, and each keeps its own place where it can.
    """
    tracers = [f"#1234{place:02x}" for place in range(10)]
    with styled(palette=tracers, **look):
        plt.close(trial := make())
        found = [rows for artist in trial.findobj() for _, rows in colours_in(artist)]
    seen = set(map(to_hex, np.unique(np.vstack(found), axis=0)))
    free = [colour for colour, tracer in zip(colours, tracers, strict=False) if tracer not in seen]
    spare = chain(free, cycle(colours))
    return colours + [next(spare) if each in seen else "k" for each in tracers[len(colours) :]]


def _find_fonts(figure: Figure) -> str:
    """Add installed fonts for the characters that a text's own lack; return those that none has."""
    texts, fonts = figure.findobj(Text), font_manager.fontManager
    # matplotlib's own fonts come first, but for the one that draws every character as a box.
    others = (font for font in fonts.ttflist if not font.name.startswith("Last Resort"))
    own = font_manager.get_font(fonts.findfont("DejaVu Sans")).get_charmap()
    lacking = {ord(each) for text in texts for each in text.get_text() if each > "~"} - set(own)
    while lacking and (other := next(others, None)):
        with suppress(RuntimeError):  # a bitmap font, which matplotlib cannot draw
            if found := lacking & set(font_manager.get_font(other.fname).get_charmap()):
                lacking -= found
                for text in texts:
                    text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), other.name])))
    return " ".join(map(chr, sorted(lacking)))


def _keep_style(figure: Any, settings: dict[str, Any], spared: Container[Any] = ()) -> None:
    """Fix the present colours, and have ``savefig`` use these settings and editable text.

    matplotlib reads "C0", and how to embed fonts, from whatever style is in force when it saves.
    """
    for artist in figure.findobj(lambda each: isinstance(each, Line2D | Text)):
        for key in ("color", "markerfacecolor", "markeredgecolor"):
            colour = getattr(artist, f"get_{key}", str)()
            if artist not in spared and re.fullmatch(r"C\d+", str(colour)):
                artist.set(**{key: to_hex(colour)})
    for shapes in figure.findobj(lambda each: isinstance(each, Collection) and each not in spared):
        shapes.update_scalarmappable()
        is_mapped = shapes.get_array() is not None  # a colour map needs no style
        if not is_mapped or len(shapes.get_edgecolor()) == 1:
            shapes.set_edgecolor(shapes.get_edgecolor())
        if not is_mapped:
            shapes.set_facecolor(shapes.get_facecolor())
    figure.savefig = partial(_savefig, figure, settings | EDITABLE_TEXT)


def _savefig(figure: Figure, settings: Any, fname: Any, **options: Any) -> None:
    with plt.rc_context(settings), warnings.catch_warnings(), ExitStack() as undo:
        warnings.filterwarnings("ignore", MISSING_GLYPH)  # `render` has said so, once
        if str(options.get("format") or fname).lower().endswith("ps"):
            # PostScript has no transparency, so the bands and dots under the lines become an image.
            for ax in figure.axes:
                if any(0 < (shape.get_alpha() or 1) < 1 for shape in ax.collections):
                    undo.callback(ax.set_rasterization_zorder, ax.get_rasterization_zorder())
                    ax.set_rasterization_zorder(1.1)
        type(figure).savefig(figure, fname, **options)
