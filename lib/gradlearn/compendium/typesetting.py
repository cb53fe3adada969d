"""A table for people to read, as Markdown and as LaTeX."""

import codecs
import math
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import latexcodec  # noqa: F401  (registers the codec "ulatex")
import pandas as pd

LATEX = {"\\": r"\textbackslash{}", "<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "[": "{[}"}
LATEX |= {"^": r"\^{}", "~": r"\~{}", "*": "{*}"} | {sign: rf"\{sign}" for sign in "#$%&_{}"}
SHRUNK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def plain(text: object) -> str:
    """Escape a name from a user's file, so that Markdown, mathematics and citations leave it be."""
    return re.sub(r"[\\`*\[\]<>$|@&]|\b_|_\b", lambda match: f"&#{ord(match[0])};", str(text))


def typeset(frame: pd.DataFrame, caption: str, formats: Mapping[str, str]) -> tuple[str, str]:
    """Return the table as Markdown, and as a LaTeX ``table`` that needs booktabs and graphicx."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.rename_axis([name or "" for name in frame.index.names]).reset_index()
    if unknown := [name for name in formats if name not in frame]:
        raise ValueError(f"The table has no columns {unknown}.")
    columns = [[_heading(name), *_cells(frame[name], formats.get(name))] for name in frame]
    head, *body = zip(*columns, strict=True)
    sides = ["r" if kind.kind in "iuf" else "l" for kind in frame.dtypes]
    rule = ["---:" if side == "r" else ":---" for side in sides]
    markdown = [f"| {' | '.join(map(plain, row))} |" for row in (head, rule, *body)]
    cells = [map(_stacked, head, sides), *(map(_latex, row) for row in body)]
    top, *rows = [rf"{' & '.join(row)} \\" for row in cells]
    words = re.sub(r"\[([^]]*)\]\([^)]*\)|[`*]", r"\1", caption).split("$")
    title = "$".join(each if n % 2 else _latex(each) for n, each in enumerate(words))
    latex = [r"\begin{table}", r"\centering\small", rf"\caption{{{title}}}", SHRUNK_TO_FIT]
    latex += [rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule", top, r"\midrule", *rows]
    latex += [r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""]
    return "\n".join([f"**Table.** {caption}", "", *markdown]), "\n".join(latex)


def _heading(name: object) -> str:
    words = str(name).replace("_", " ")
    return words.capitalize() if words.islower() and re.match("[a-z]{2}", words) else words


def _stacked(heading: str, side: str) -> str:
    """A long heading takes several lines, lest the table be wider than the page."""
    lines = r"\\".join(map(_latex, textwrap.wrap(heading, 14, break_long_words=False)))
    return rf"\shortstack[{side}]{{{lines}}}" if r"\\" in lines else lines


def _cells(column: pd.Series, form: str | None) -> list[str]:
    """Unless told otherwise, give a column the decimals that show three digits of its largest."""
    if form is None and column.dtype.kind == "f":
        sizes = column.abs()[lambda size: (size > 0) & (size < math.inf)]
        decimals = 0 if (sizes % 1 == 0).all() else max(0, 2 - math.floor(math.log10(sizes.max())))
        form = ".2g" if decimals > 5 or sizes.min() < 10.0**-decimals / 2 else f",.{decimals}f"
    return [_cell(value, form) for value in column]


def _cell(value: Any, form: str | None) -> str:
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if not pd.api.types.is_number(value):
        return " ".join(str(value).split())
    return format(value, form or ("z.3g" if value % 1 else ".0f")).replace("-", "−")


def _latex(text: str) -> str:
    def spelt(sign: str) -> str:
        command: Any = sign if sign.isascii() else codecs.encode(sign, "ulatex", "keep")
        return LATEX.get(sign, sign if command == sign else f"{{{command}}}")

    return "".join(map(spelt, text))
