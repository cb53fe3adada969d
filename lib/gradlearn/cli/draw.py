"""``gradlearn draw RESULTS/FIGURE --out FILE``: one figure, from its tables, in your own style."""

import argparse
import re
from pathlib import Path

from gradlearn.study.notes import InputError

LOOK = ("panel", "without", "palette", "width", "font", "font_size")
INCHES = {"in": 1.0, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "figure",
        metavar="SOURCE/FIGURE",
        nargs="?",
        help="the source is a results folder or a chapter. Name a results folder alone to list "
        "its figures, or nothing to list the chapters'",
    )
    parser.add_argument("--out", metavar="FILE", help="a .pdf, .svg, .eps, .png or .tiff file")
    parser.add_argument("--dpi", type=float, help="dots per inch, for .png and .tiff")
    parser.add_argument("--panel", metavar="LETTER", help="draw only this panel")
    parser.add_argument(
        "--without", metavar="SERIES", action="append", help="leave it out; may be repeated"
    )
    parser.add_argument("--width", type=length, help="such as 3.5in, 89mm, 8.5cm or 252pt")
    parser.add_argument("--font", metavar="NAME", help="an installed font, such as Arial")
    parser.add_argument("--font-size", type=float, metavar="POINTS", help="of the axis labels")
    parser.add_argument(
        "--palette",
        type=palette,
        help="a matplotlib palette such as Dark2, colours such as navy,orange, or colours for "
        "named series such as PCA=grey,Self-tuned=red",
    )
    parser.add_argument("--tables", metavar="DIR", help="in place of figures/CHAPTER")


def length(text: str) -> float:
    """Read a length as inches, which a bare number is taken to be."""
    match = re.fullmatch(r"([\d.]+)\s*(in|cm|mm|pt)?", text.strip().lower())
    if not match:
        raise ValueError(text)
    return float(match[1]) * INCHES[match[2] or "in"]


def palette(text: str) -> str | dict[str, str]:
    """Read NAME=COLOUR pairs, if that is what they are. A name may hold commas."""
    pairs = re.findall(r"([^=]+)=([^,]*),?", text)
    return {name.strip(): colour.strip() for name, colour in pairs} or text


def run(args: argparse.Namespace) -> None:
    """Draw the figure, or list them."""
    try:
        print(*_draw(args.figure or "", args), sep="\n")
    except (ValueError, OSError) as error:
        raise InputError(error) from None


def _draw(asked: str, args: argparse.Namespace) -> list[object]:
    import gradlearn
    from gradlearn.compendium import figures, tables
    from gradlearn.plots.rendering import save

    look = {key: value for key in LOOK if (value := vars(args)[key]) is not None}
    if not asked:
        runs = tables.measured_runs().items()
        return [f"{run}/{name}" for run, folder in runs for name in figures.shown(folder)]
    folder, name = _in_results(asked) or (None, asked)
    if folder and not name and args.out is None:
        return [folder / each for each in gradlearn.load_findings(folder).figures]
    if args.out is None:
        raise ValueError("name the file to write, such as --out figure.pdf")
    if folder:
        figure = gradlearn.load_findings(folder).figure(name, **look)
    else:
        figure = figures.draw_figure(name, tables=args.tables, **look)
    save(figure, args.out, args.dpi)
    return [f"Wrote {args.out}"]


def _in_results(asked: str) -> tuple[Path, str] | None:
    """The results folder that is meant, if one is, and the name of its figure or ""."""
    path = Path(asked).expanduser()
    places = [(path, ""), (path.parent, path.stem)]
    if path.parent.name == "figures":  # the figure's own file was named
        places.append((path.parent.parent, path.stem))
    for folder, name in places:
        if (folder / "settings.json").is_file():
            return folder, name
    return None
