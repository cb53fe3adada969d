"""Put values in the order of the rows of X: by their ids if they carry any, and else as given."""

from typing import Any

import pandas as pd

from gradlearn.study.notes import InputError, count, listing
from gradlearn.study.reading.columns import labels
from gradlearn.study.reading.identifiers import Rows, at_rows, id_columns, joins, match

INDEX = -1  # stands for the index among the columns that may hold ids

Ids = dict[int, list[str]]


class Alignment:
    """An X that was an array is not `indexed`, and so has no `places` that may hold ids."""

    def __init__(self, X: pd.DataFrame, indexed: bool, id_column: str | None) -> None:
        self.X = X
        self.id_column = id_column
        self.places = self._ids(X) if indexed else {}
        self.in_order: dict[tuple[str, int], list[str]] = {}

    def __call__(self, given: Any, role: str) -> pd.DataFrame:
        try:
            frame = pd.DataFrame(given)
        except ValueError:
            raise InputError(f"{role} must have a value or a row for each sample") from None
        if isinstance(given, pd.Series | pd.DataFrame):
            keys = self._ids(frame if frame.shape[1] > 1 else frame.iloc[:, :0])
            keys = {j: ids for j, ids in keys.items() if j == INDEX or len(set(ids)) == len(ids)}
            if self.places and (joined := self._join(frame, keys, role)):
                return at_rows(frame, *joined)
            self._check_order(keys, role)
        if len(frame) != len(self.X):
            hint = "; X needs a row for each sample" if len(frame) == self.X.shape[1] else ""
            raise InputError(
                f"X has {count(len(self.X), 'row')} and {role} has {len(frame):,}{hint}"
            )
        return frame.reset_index(drop=True)

    def _ids(self, frame: pd.DataFrame) -> Ids:
        return id_columns(frame, self.id_column) | {INDEX: labels(frame.index.to_flat_index())}

    def _join(self, frame: pd.DataFrame, keys: Ids, role: str) -> tuple[Rows, int] | None:
        """Each sample's row, and the key that found it; or None if only the order joins them."""
        ours, theirs = self.X.index, frame.index
        is_same = ours.identical(theirs) or (ours.equals(theirs) and ours.dtype.kind not in "iu")
        # Row numbers are no ids, and may match a column of ids by accident.
        places, own = (
            {j: x for j, x in ids.items() if j != INDEX or not (is_same or _is_numbered(index))}
            for index, ids in [(ours, self.places), (theirs, keys)]
        )
        pairs = joins(places, own)
        is_named = [(j, k) for j, k in pairs if j != INDEX and self.X.columns[j] == theirs.name]
        if not is_same and all(k == INDEX for _, k in pairs):
            pairs = is_named or [*pairs, (INDEX, INDEX)]
        found = [(match(self.places[j], keys[k]), k) for j, k in pairs]
        if not (most := max((len(set(rows) - {None}) for rows, _ in found), default=0)):
            has_ids = [bool(places), not (is_same or _is_numbered(theirs))]
            if not all(has_ids) or (_is_numbered(ours) and theirs.dtype.kind in "iu"):
                return None
            raise InputError(
                f"X and {role} share no sample ids: X has {listing(next(iter(places.values())), 3)}"
                f", and {role} has {listing(keys[INDEX], 3)}; X needs a row for each sample"
            )
        (rows, key), *rivals = (x for x in found if len(set(x[0]) - {None}) == most)
        if ours.equals(theirs) and key == INDEX and not theirs.is_unique:
            return None
        if len(set(keys[key])) < len(frame) or any(other != rows for other, _ in rivals):
            raise InputError(
                f"the ids of {role} repeat, or match those of X in two ways: give both an index of "
                "the samples' ids"
            )
        return rows, key

    def _check_order(self, keys: Ids, role: str) -> None:
        """Values that are joined in order must at least agree on that order."""
        for earlier, key in joins(self.in_order, keys)[:1]:
            ids = self.in_order[earlier]
            if ids != keys[key] and match(ids, keys[key]) != list(range(len(ids))):
                raise InputError(
                    f"{earlier[0]} and {role} list the samples in different orders, and X has no "
                    "ids to join them by: give X as a DataFrame whose index holds the ids"
                )
        self.in_order |= {(role, j): ids for j, ids in keys.items()}


def _is_numbered(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.name is None
