"""Make a typed table of data in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, listing, quote
from gradlearn.study.options import are_names
from gradlearn.study.reading.alignment import Alignment
from gradlearn.study.reading.columns import labels
from gradlearn.study.reading.limits import check_shape
from gradlearn.study.reading.request import Request, find, leaving_out, not_found
from gradlearn.study.reading.table import Table, cleaned, stack
from gradlearn.study.reading.words import fold

STATUS = {"event", "status"}


def read_memory(
    X: Any, y: Any, request: Request, names: Sequence[str] = (), adjusted: Sequence[str] = ()
) -> Table:
    """Gather the values among the options into a sample sheet, and leave their names in place.

    A second cohort's values that have no names take the model's `names` and `adjusted`.
    """
    options, indexed = request.options, isinstance(X, pd.DataFrame)
    align = Alignment(X if indexed else _frame(X, names, request), indexed, options.id_column)
    given = _Sheet(align, request)
    request.has_own_status = not isinstance(options.event, str | None)
    target, event = given.outcome(y, options.event)
    groups = given.one(options.groups, "groups")
    covariates = given.covariates(options.covariates, adjusted)
    request.options = replace(
        options, target=target, event=event, groups=groups, covariates=covariates
    )
    sheets = [pd.DataFrame(given.columns, range(len(align.X)))]
    if options.samples is not None:
        sheets.append(align(options.samples, "samples"))
    table = Table("X", align.X, pd.concat(sheets, axis=1))
    return stack([frame_table(table, options.id_column, request)], request)


def frame_table(raw: Table, id_column: str | None, request: Request) -> Table:
    """Find the ids in a frame whose rows are samples. Its sheet has them in the same order."""
    source, X, sheet = raw.source, raw.columns, raw.sheet
    if any(dtype.kind == "c" for dtype in set(X.dtypes)):
        raise InputError(f"{source} has complex numbers")
    ids, sheet = labels(X.index.to_flat_index()), sheet.set_axis(labels(sheet.columns), axis=1)
    X = X.set_axis(labels(X.columns.to_flat_index()), axis=1)
    if fold(id_column or "") == "none":
        sheet = sheet if X.index.is_unique else sheet.assign(index=ids)  # which may be subjects
        ids = [f"row {i + 1}" for i in range(len(X))]
    elif id_column is not None:
        if (at := find(id_column, list(X), source)) is not None:
            ids, X = labels(X.iloc[:, at]), X.drop(columns=X.columns[at])
        elif (at := find(id_column, list(sheet), source)) is not None:
            ids = labels(sheet.iloc[:, at])
        elif fold(id_column) != fold(str(X.index.name)) and request.options.samples is None:
            raise not_found("the id column", id_column, list(X), source)
    return cleaned(replace(raw, columns=X.set_axis(ids), sheet=sheet), request)


class _Sheet:
    """The values that were given beside X, as named columns in the order of its rows."""

    def __init__(self, align: Alignment, request: Request) -> None:
        self.align, self.request, self.columns = align, request, dict[str, pd.Series]()

    def outcome(self, y: Any, event: Any) -> tuple[str | None, str | None]:
        """Name the target and the status, which may come together in one table."""
        fields = getattr(getattr(y, "dtype", None), "names", None)
        if not (fields or isinstance(y, pd.DataFrame)):
            return self.one(y, "y"), self.one(event, "event")
        y = self.align(y, "y")
        # scikit-survival's first field is the event, whatever its name.
        if fields and y.dtypes.iloc[0].kind == "b":
            y = y.rename(columns={y.columns[0]: "event"})
        if y.shape[1] != 2:
            return self._add(y, "y"), self.one(event, "event")
        asked, *value = event.partition("=") if isinstance(event, str) else [""]
        names = [fold(str(name)) for name in y]
        is_asked, is_named = ([x in words for x in names] for words in [{fold(asked)}, STATUS])
        for marks in [is_asked, is_named, [dtype.kind == "b" for dtype in y.dtypes]]:
            if sum(marks) == 1:
                time = self._add(y.loc[:, ~np.array(marks)], "time")
                status = self._add(y.loc[:, marks], "event")
                return time, status + "".join(value) if any(is_asked) else status
        raise InputError(f"y needs the columns 'time' and 'event', not {listing(y)}")

    def one(self, given: Any, role: str) -> str | None:
        """Add one column, and give its name. A name stands for a column that is there already."""
        if given is None or isinstance(given, str):
            return given
        column = pd.Series(given) if isinstance(given, Mapping) else given
        return self._add(self.align(column, role), role)

    def covariates(self, given: Any, adjusted: Sequence[str]) -> list[str]:
        if isinstance(given, pd.Index) or (isinstance(given, tuple) and are_names(given)):
            return list(adjusted or map(str, given))
        if isinstance(given, Mapping):
            columns = [self.align(x, str(k)).iloc[:, 0].rename(str(k)) for k, x in given.items()]
        else:
            columns = [column for _, column in self.align(given, "covariates").items()]
        numbered = [f"covariate {j + 1}" for j in range(len(columns))]
        names = adjusted if len(adjusted) == len(columns) else numbered
        pairs = zip(columns, names, strict=True)
        named = {x.name.strip() if isinstance(x.name, str) else name: x for x, name in pairs}
        self.columns |= named
        return list(adjusted or named)

    def _add(self, frame: pd.DataFrame, role: str) -> str:
        """A column keeps its name, unless another has it: pandas names 3 * X["a"] + noise "a"."""
        if frame.shape[1] != 1:
            raise InputError(f"{role} must be one column, and has {frame.shape[1]:,}")
        X, column = self.align.X, frame.iloc[:, 0]
        name = labels(frame.columns)[0] if isinstance(column.name, str) else ""
        places, added = {fold(str(x)): j for j, x in enumerate(X)}, set(map(fold, self.columns))
        twin = places.get(fold(name))
        is_taken = twin is not None and not self._replaces(column, X.iloc[:, twin])
        if not name or is_taken or fold(name) in added:
            name = role
            while fold(name) in places or fold(name) in added:
                name += "_"
        self.columns[name] = column
        return name

    def _replaces(self, column: pd.Series, twin: pd.Series) -> bool:
        """Whether a column is its namesake in X, or a recoding of that one's few values."""
        request, name = self.request, str(twin.name)
        if request.variables is not None:
            return name not in request.variables
        pairs = pd.DataFrame({"old": twin.to_numpy(), "new": column.to_numpy()}).dropna()
        if labels(pairs["old"]) == labels(pairs["new"]):
            return True
        kinds = pairs["old"].nunique()
        if len(pairs.drop_duplicates()) > kinds or kinds <= len(pairs) / 2:
            return len(pairs.drop_duplicates()) == kinds
        steps = np.sign(np.diff(pairs.sort_values("old")["new"].factorize(sort=True)[0]))
        if len(set(steps) - {0}) == 1 and not request.dropped([name]):
            found = f"the values named {quote(name)} are computed from that column of X alone"
            request.doubt("copy", found, leaving_out([name]))
        return False


def _frame(X: Any, names: Sequence[str], request: Request) -> pd.DataFrame:
    if hasattr(X, "obs_names"):
        raise InputError("for an AnnData object, give X as data.to_df() and y from data.obs")
    try:
        n, p = np.shape(X)
    except ValueError:  # not two dimensions, or rows of unequal length
        raise InputError("X must be a table, with a row for each sample") from None
    if len(names) not in (0, p):
        raise InputError(f"X must have the model's {len(names):,} columns, or name its own")
    check_shape(n, p, request)
    values = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
    return pd.DataFrame(values, columns=list(names) or [f"x{j}" for j in range(p)])
