"""Sliders that need no kernel: every position is computed beforehand and kept in the output."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
from IPython.display import HTML
from numpy.typing import ArrayLike

# A panel's title, and its (x, y) points under the names "samples", "truth" and "estimate".
Panels = Mapping[str, Mapping[str, tuple[ArrayLike, ArrayLike]]]
MAX_POSITIONS = 5000


def sliders(draw: Callable[..., Panels], controls: Mapping[str, Sequence[float]]) -> HTML:
    """Show what ``draw`` returns, with a slider for each of its arguments.

    ``controls`` gives each slider's label and values, in the order of the arguments. The sliders
    start in the middle, and the axes stay as they are there.
    """
    if not 0 < (count := prod(map(len, controls.values()))) <= MAX_POSITIONS:
        raise ValueError(f"Sliders can have from 1 to {MAX_POSITIONS} positions; got {count}.")
    arrays: dict[tuple, int] = {}  # most positions share their x and their truth

    def stored(values: ArrayLike) -> int:
        rounded = tuple(float(f"{value:.3g}") for value in np.ravel(values))
        return arrays.setdefault(rounded, len(arrays))

    frames = [
        [
            [title, {kind: [stored(x), stored(y)] for kind, (x, y) in series.items()}]
            for title, series in draw(*position).items()
        ]
        for position in product(*controls.values())
    ]
    labelled = [[label, [f"{value:g}" for value in values]] for label, values in controls.items()]
    content = {"controls": labelled, "frames": frames, "arrays": list(arrays)}
    text = json.dumps(content, separators=(",", ":")).replace("<", r"\u003c")
    page = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return HTML(page.replace("CONTENT", text))
