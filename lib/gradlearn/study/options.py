"""The options of a study, declared once: for the command, for Python and for ``settings.json``."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from functools import wraps
from math import inf
from numbers import Integral, Real
from typing import Any, Self

from gradlearn.study.notes import InputError, listing, option

FILES, TABLE, DESIGN = "reading files", "the table", "the study's design"
PREPARING, FITTING = "preparing the values", "fitting"
# What a study can be told to take as it stands, in place of stopping.
CAUSES = ["batch", "codes", "copy", "reads", "repeats", "rows", "time"]


def _option(group: str, metavar: str | None, about: str, default: Any = None, **limits: Any) -> Any:
    """A default of False makes a switch, and one of () a list. `limits` are `among` or `whole`."""
    return field(default=default, metadata=dict(group=group, metavar=metavar, about=about) | limits)


@dataclass(frozen=True)
class Options:
    """All that a user can say about a study. Making one checks each value, and makes it plain."""

    sheet: str | None = _option(FILES, "NAME", "The worksheet of an xlsx table.")
    layer: str | None = _option(FILES, "NAME", "The matrix of an h5ad file: a layer, X or raw.")
    samples_in: str | None = _option(
        FILES, None, "Which way the table lies.", among=["rows", "columns"]
    )
    decimal: str | None = _option(FILES, "MARK", "The decimal mark.", among=[".", ","])

    encoding: str | None = _option(TABLE, "NAME", "Of text files, such as cp1252; else UTF-8.")
    samples: Any = _option(TABLE, "FILE", "A sample sheet, joined by id; or a GCT's CLS file.")
    id_column: str | None = _option(TABLE, "COLUMN", "The column of sample ids, or 'none'.")
    drop: tuple[str, ...] = _option(
        TABLE, "NAME", "Variables or samples to leave out; * is a wildcard.", ()
    )
    missing: tuple[str, ...] = _option(
        TABLE, "CODE", "Numbers or words that stand for a missing value, such as -999.", ()
    )
    accept: tuple[str, ...] = _option(
        TABLE, "CAUSE", "Causes of a stop to take as they stand.", (), among=CAUSES
    )

    target: str | None = _option(DESIGN, "COLUMN", "The outcome; optional with a CLS file.")
    event: Any = _option(
        DESIGN,
        "COLUMN[=VALUE]",
        "The status, if the target is a time to an event. Where its values do not speak for "
        "themselves, add those that mean the event, as in 'status=2'.",
    )
    task: str | None = _option(DESIGN, None, "How to take the target.", among=["classes", "number"])
    classes: tuple[str, ...] = _option(DESIGN, "NAME", "Compare only these classes.", ())
    drop_unlabelled: bool = _option(DESIGN, None, "Leave out samples that have no target.", False)
    covariates: Any = _option(
        DESIGN, "NAME", "What to adjust for: batch or age, and the subject if paired.", ()
    )
    groups: Any = _option(
        DESIGN, "COLUMN", "Samples with the same value stay in one fold, and count as one."
    )
    categorical: tuple[str, ...] = _option(
        DESIGN, "NAME", "Variables or covariates to take as categories.", ()
    )
    numeric: tuple[str, ...] = _option(DESIGN, "NAME", "Covariates to take as quantities.", ())
    counts: bool = _option(DESIGN, None, "The values are raw RNA-seq counts, to normalise.", False)

    names: Any = _option(PREPARING, "FILE", "A table of gene or metabolite names for the ids.")
    clip: Any = _option(PREPARING, "LOW HIGH", "Limit the values, before any logarithm.")
    log: bool = _option(PREPARING, None, "Take log2, after an offset if there are zeros.", False)
    impute: bool = _option(PREPARING, None, "Accept gaps; the model fills them with means.", False)
    standardize: bool = _option(PREPARING, None, "Scale the variables to unit variance.", False)

    reference: Any = _option(FITTING, "CLASS", "The class that effects are measured against.")
    fdr: float = _option(FITTING, "Q", "The false discovery rate of the list.", 0.1)
    quick: bool = _option(FITTING, None, "Fit at default settings, without self-tuning.", False)
    splits: int | None = _option(FITTING, "N", "Splits into halves.", whole=(2, 1000))
    jobs: int | None = _option(FITTING, "N", "Fits to run side by side.", whole=(1, 256))
    seed: int = _option(FITTING, "N", "The random seed.", 0, whole=(0, 2**32 - 1))

    def __post_init__(self) -> None:
        for declared in fields(self):
            object.__setattr__(self, declared.name, _plain(declared, getattr(self, declared.name)))

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """The options among a command's arguments or a folder's settings."""
        return cls(**{x.name: settings.get(_key(x.name), x.default) for x in fields(cls)})

    def settings(self) -> dict[str, Any]:
        """As ``settings.json`` holds them. Data given in place of a name are left out."""
        given = {_key(x.name): getattr(self, x.name) for x in fields(self)}
        given = {name: list(x) if isinstance(x, tuple) else x for name, x in given.items()}
        return {name: x for name, x in given.items() if isinstance(x, str | Real | list | None)}

    def changed(self, *groups: str) -> dict[str, Any]:
        """The options of these groups that are not at their defaults, as keywords."""
        given = ((x, getattr(self, x.name)) for x in declared(*groups))
        return {
            x.name: value
            for x, value in given
            if not isinstance(value, str | Real | tuple | None) or value != x.default
        }


def declared(*groups: str) -> list[Field[Any]]:
    """The options of some groups, or of these names."""
    return [x for x in fields(Options) if x.metadata["group"] in groups or x.name in groups]


def takes_options(*groups: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Let a function's ``**options`` be those of some groups, and show them in its `help`.

    The function's docstring has the line ``{options}`` where their descriptions belong. ``target``
    is added only by name, since most functions take it in their own way.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        *own, _ = (signature := inspect.signature(function)).parameters.values()
        added = [x for x in declared(*groups) if x.name != "target" or x.name in groups]
        keyword = inspect.Parameter.KEYWORD_ONLY
        keywords = [inspect.Parameter(x.name, keyword, default=x.default) for x in added]
        signature = signature.replace(parameters=own + keywords)

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            signature.bind(*arguments, **options)
            return function(*arguments, **options)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        entries = "\n".join(f"{x.name}\n{_indented(describe(x))}" for x in added)
        checked.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{options}", entries)
        return checked

    return decorate


def describe(declared: Field[Any]) -> str:
    among = declared.metadata.get("among")
    return declared.metadata["about"] + (f" One of {listing(among, 10)}." if among else "")


def _indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 88), "    ")


def _key(name: str) -> str:
    return "adjust" if name == "covariates" else name


def _plain(declared: Field[Any], value: Any) -> Any:
    name = declared.name
    if value is None:
        return declared.default
    if declared.default is False:
        return bool(value)
    if name == "covariates" and not are_names(value):
        return value
    if declared.default == ():
        several = isinstance(value, Iterable) and not isinstance(value, str)
        value = tuple(dict.fromkeys(map(str, value if several else [value])))
    for one in value if declared.default == () else [value]:
        if rule := _broken_rule(declared, one):
            raise InputError(f"{option(name)} must {rule}, not {one!r}")
    if name == "clip":
        return _ends(value)
    return int(value) if "whole" in declared.metadata else float(value) if name == "fdr" else value


def _broken_rule(declared: Field[Any], value: Any) -> str:
    among, whole = declared.metadata.get("among"), declared.metadata.get("whole")
    if among and value not in among:
        return f"be one of {listing(among, 10)}"
    if whole and not (isinstance(value, Integral) and whole[0] <= value <= whole[1]):
        return f"be a whole number from {whole[0]} to {whole[1]}"
    if declared.name == "fdr" and not (isinstance(value, Real) and 0 < float(value) < 1):
        return "lie between 0 and 1, as 0.05 does"
    return ""


def are_names(value: Any) -> bool:
    names = [value] if isinstance(value, str) else value
    is_list = isinstance(names, list | tuple) and all(isinstance(x, str) for x in names)
    return is_list and len(set(names)) == len(names)  # labels of samples would repeat


def _ends(clip: Any) -> list[float | None]:
    """JSON has no infinity, so an open end is None."""
    try:
        pairs = zip(clip, [-inf, inf], strict=True)
        low, high = (end if limit is None else float(limit) for limit, end in pairs)
    except (TypeError, ValueError):
        raise InputError(f"{option('clip')} must be a pair (low, high), not {clip!r}") from None
    if not low < high:
        raise InputError(f"{option('clip')} needs LOW below HIGH, not {low:g} and {high:g}")
    return [None if abs(limit) == inf else limit for limit in (low, high)]
