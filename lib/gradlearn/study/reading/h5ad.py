"""Read an AnnData file: a matrix, with the names and types that `obs` and `var` declare."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, listing, option
from gradlearn.study.reading.columns import labels
from gradlearn.study.reading.identifiers import count_known
from gradlearn.study.reading.limits import check_file, check_shape
from gradlearn.study.reading.names import heading_rank
from gradlearn.study.reading.request import Request, find, not_found
from gradlearn.study.reading.table import Table
from gradlearn.study.reading.words import fold


def is_h5ad(path: Path) -> bool:
    return path.suffix.lower() == ".h5ad"


def read_h5ad(path: Path, request: Request) -> tuple[Table, str | None]:
    """Give the matrix with `obs` as its sheet, and any column of the samples' ids."""
    data, id_column = open_h5ad(path, request), request.options.id_column
    matrices = {"X": data.X, **data.layers, "raw": data.raw.X if data.raw else None}
    matrices = {name: matrix for name, matrix in matrices.items() if name and matrix is not None}
    matrix = matrices[chosen := _choose(matrices, path.name, request)]
    request.notes.say(f"{path.name}: read {chosen!r} of the matrices {listing(matrices)}.")
    _check_shape(path, matrix.shape, request)
    var = data.raw.var if chosen == "raw" and chosen not in data.layers else data.var
    texts = var.select_dtypes(exclude=["number", "bool"])
    about, key = {"": labels(var.index)} | {str(k): labels(x) for k, x in texts.items()}, ""
    if request.variables is not None:
        key = max(about, key=lambda name: count_known(about[name], request.variables or []))
    elif id_column and id_column not in data.obs:  # it may choose the names of the variables
        key = next((name for name in about if fold(name) == fold(id_column)), "")
        id_column = None if key else id_column
    names = about.pop(key)
    varied = [name for name, cells in about.items() if len(set(cells)) > min(5, len(cells) / 2)]
    values = matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
    X = pd.DataFrame(values, data.obs_names, names, copy=False)
    descriptions = about[min(varied, key=heading_rank)] if varied else []
    return Table(path.name, X, data.obs, descriptions), id_column


def open_h5ad(path: Path, request: Request) -> Any:
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError(f"{path.name} needs the package anndata: pip install anndata") from None
    try:
        with h5py.File(path) as file:  # the shape is known before any value is read
            for stored in [file["X"]] if "X" in file else file.get("layers", {}).values():
                shape = getattr(stored, "shape", None) or stored.attrs.get("shape", (1, 1))
                _check_shape(path, shape, request)
        with warnings.catch_warnings(action="ignore"):  # about repeated names, which we report
            return anndata.read_h5ad(path)
    except InputError:
        raise
    except Exception as error:  # anndata and h5py raise many kinds
        reason = " ".join(str(error).split())
        raise InputError(f"cannot read {path.name} as an AnnData file: {reason}") from None


def _check_shape(path: Path, shape: tuple[int, ...], request: Request) -> None:
    n, p = map(int, shape)
    check_file(path.name, n * p)
    check_shape(n, p, request)


def _choose(matrices: dict[str, Any], source: str, request: Request) -> str:
    """Take the layer that is asked for, or for counts the one that holds them, or else X."""
    names, layer, found = list(matrices), request.options.layer, ["X"]
    if layer is not None:
        if (j := find(layer, names, source)) is None:
            raise not_found("the layer", layer, names, source)
        return names[j]
    if request.options.counts:
        whole = [name for name, matrix in matrices.items() if _holds_counts(matrix)]
        named = [name for name in whole if re.search("count|umi", name, re.IGNORECASE)]
        # Estimated counts, such as Salmon's, are not whole.
        usual = [name for name in named or matrices if fold(name) == "counts"]
        found = ["X"] if "X" in whole else usual or named or whole or found
    if len(found) > 1 or found[0] not in matrices:
        choices = listing(found if found[1:] else names) or "none"
        raise InputError(f"{source} has the matrices {choices}: name one with {option('layer')}")
    return found[0]


def _holds_counts(matrix: Any) -> bool:
    values = matrix.data if hasattr(matrix, "toarray") else np.asarray(matrix)
    return not ((values < 0) | (values > np.floor(values))).any()
