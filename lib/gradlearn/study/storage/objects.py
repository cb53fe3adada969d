"""Save fitted objects as plain data: JSON for their structure, and .npz for their arrays.

Loading runs no code. It makes empty instances of the allowed classes and sets their attributes.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from gradlearn._manifest import checksum
from gradlearn.core import adjustment, covariance, field
from gradlearn.core.batches import Batches
from gradlearn.core.calibration import Calibration
from gradlearn.core.kernels import KernelBasis
from gradlearn.core.outer_product import OuterProduct
from gradlearn.core.process import Process
from gradlearn.core.span import Span
from gradlearn.estimators import fixed, survival, tuned
from gradlearn.study.notes import InputError
from gradlearn.study.procedure import Columns, Procedure, SavedModel
from gradlearn.study.reading.counts import CountScale
from gradlearn.study.recoding import Recoding
from gradlearn.study.record import check_version, digest
from gradlearn.study.storage import upgrades
from gradlearn.tuning import average, columns

FORMAT_VERSION = 3
# The name under which each class is stored never changes, wherever the class moves.
KINDS: dict[str, type] = {
    "saved model": SavedModel,
    "procedure": Procedure,
    "columns": Columns,
    "recoding": Recoding,
    "count scale": CountScale,
    "covariate design": adjustment.Design,
    "covariate bend": adjustment.Bend,
    "covariate product": adjustment.Product,
    "batch shifts": Batches,
    "classifier": fixed.GradientClassifier,
    "regressor": fixed.GradientRegressor,
    "self-tuned classifier": tuned.GradientClassifierCV,
    "self-tuned regressor": tuned.GradientRegressorCV,
    "self-tuned survival model": survival.GradientSurvivalCV,
    "calibration": Calibration,
    "outer product": OuterProduct,
    "span": Span,
    "field": field.Field,
    "field settings": field.Settings,
    "kernel basis": KernelBasis,
    "average": average.Average,
    "member": average.Member,
    "warp": columns.Warp,
    "process": Process,
    "covariance": covariance.Covariance,
    "covariance surface": covariance.Surface,
}
NAMES = {kind: name for name, kind in KINDS.items()}


def save(value: Any, path: Path) -> None:
    """Write `path`, and the arrays beside it with the suffix .npz."""
    arrays: dict[int, tuple[str, np.ndarray]] = {}  # by identity: an array held twice is saved once

    def plain(item: Any) -> Any:
        if isinstance(item, np.generic) or (isinstance(item, float) and not np.isfinite(item)):
            return {"scalar": plain(np.array([item]))}
        if item is None or isinstance(item, bool | int | float | str):
            return item
        if isinstance(item, np.ndarray):
            if item.dtype == object:
                return {"objects": plain(item.ravel().tolist()), "shape": item.shape}
            return {"array": arrays.setdefault(id(item), (f"a{len(arrays)}", item))[0]}
        if type(item) is list:
            return [plain(part) for part in item]
        if type(item) is tuple:
            return {"tuple": plain(list(item))}
        if type(item) is dict:
            return {"keys": plain(list(item)), "values": plain(list(item.values()))}
        kept = (x for x in vars(item) if type(getattr(type(item), x, None)) is not cached_property)
        return {"class": NAMES[type(item)], "state": {x: plain(getattr(item, x)) for x in kept}}

    content = plain(value)
    np.savez(archive := path.with_suffix(".npz"), **dict(arrays.values()))  # type: ignore[arg-type]
    header = {"format_version": FORMAT_VERSION, "arrays_sha256": checksum(archive)}
    header["content_sha256"] = digest(json.dumps(content))
    path.write_text(json.dumps(header | {"content": content}, allow_nan=False) + "\n")


def load(path: Path, archive: Path) -> Any:
    """Read what `save` wrote in any release, or raise InputError."""

    def built(item: Any) -> Any:
        match item:
            case list():
                return [built(part) for part in item]
            case {"scalar": array}:
                return built(array)[0]
            case {"objects": parts, "shape": shape}:
                return np.fromiter(built(parts), dtype=object).reshape(shape)
            case {"array": name}:
                return arrays[name]
            case {"tuple": parts}:
                return tuple(built(parts))
            case {"keys": keys, "values": values}:
                return dict(zip(built(keys), built(values), strict=True))
            case {"class": name, "state": dict(state)} if name in kinds:
                instance: Any = object.__new__(kinds[name])
                vars(instance).update({key: built(part) for key, part in state.items()})
                return upgrades.of_object(instance)
            case dict():
                raise ValueError(f"it holds {item.get('class', item)!r:.80}")
        return item

    try:
        stored = json.loads(path.read_bytes())
        check_version(stored["format_version"], FORMAT_VERSION, path)
        stored, kinds = upgrades.of_model_file(stored, KINDS, path)
        if checksum(archive) != stored["arrays_sha256"]:
            raise InputError(f"{archive} is missing, damaged or from another run")
        # The checksum is of the JSON as we write it, so other line ends or indents do no harm.
        if stored["content_sha256"] != digest(json.dumps(stored["content"])):
            raise ValueError("it has changed since it was written")
        with np.load(archive, allow_pickle=False) as opened:
            arrays = dict(opened)
        return built(stored["content"])
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, RecursionError, BadZipFile) as error:
        raise InputError(f"{path} is damaged ({error}): run the analysis again") from None
