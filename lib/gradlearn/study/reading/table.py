"""The typed table that any file or DataFrame becomes, before anything is made of its columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, listing, option, quote
from gradlearn.study.reading.columns import declared, labels, numbers
from gradlearn.study.reading.identifiers import check_ids, match_variables
from gradlearn.study.reading.numbers import is_text, parse_number
from gradlearn.study.reading.request import Request, find, leaving_out, not_found
from gradlearn.study.reading.words import fold


@dataclass(frozen=True)
class Table:
    """A table's `columns` and those of its sample `sheet`, each with a row for every sample's id.

    A file may give a description for each column, and the `lines` of its samples or columns.
    """

    source: str
    columns: pd.DataFrame
    sheet: pd.DataFrame
    descriptions: Sequence[str] = ()
    lines: dict[str, int] = field(default_factory=dict)

    def find(self, name: str) -> pd.Series | None:
        """Look a column up in the sheet, also by GEO's longer names, and then in the table."""
        short = fold(name).removeprefix("!").removeprefix("sample_").removesuffix(":ch1")
        places = [(name, self.sheet), (name, self.columns)]
        if name.startswith("!") or "characteristics_ch1" in self.sheet:
            places.insert(1, (short, self.sheet))
        for asked, frame in places:
            if (j := find(asked, list(frame), self.source)) is not None:
                return declared(frame.iloc[:, j])
        return None

    def field(self, name: str, role: str) -> pd.Series:
        if (found := self.find(name)) is None:
            where = f"{self.source} or its sample sheet" if self.sheet.size else self.source
            raise not_found(role, name, [*self.sheet, *self.columns], where)
        return found

    def at(self, kept: np.ndarray) -> Self:
        """The samples that a mask keeps."""
        if kept.all():
            return self
        return replace(self, columns=self.columns[kept], sheet=self.sheet[kept])

    def no_number(self, name: str) -> str:
        """The cause for stopping at a column's first cell that is no finite number."""
        faulty = self.columns[name][np.isinf(numbers(self.columns[name]))]
        sample, cell = faulty.index[0], labels(faulty)[0]
        line = self.lines.get(sample) or self.lines.get(name)
        hint = f"if it means missing, add {option('missing', [cell])}"
        if fold(cell).strip("+-−") in {"inf", "infinity"}:
            hint = "it may come from the logarithm of 0, or a division by 0"
        elif cell.strip("+-−").translate(str.maketrans("", "", ".,'’ ")).isdigit():
            hint = f"thousands marks need {option('decimal')}"
        return (
            f"{self.source}{f', line {line}' if line else ''}, sample {quote(sample)}, variable "
            f"{quote(name)}: {quote(cell)} is not a finite number ({hint}). Correct it, or "
            + leaving_out([name])
        )


def cleaned(raw: Table, request: Request) -> Table:
    """Leave out what is dropped, empty what is missing, and give each column a name of its own."""
    source, columns, sheet = raw.source, raw.columns, raw.sheet
    ids, names, asked = list(columns.index), list(columns), request.fields()
    rows, places, fields = (request.dropped(list(x)) for x in (ids, names, sheet))
    gone = [*(ids[i] for i in rows), *(names[j] for j in places), *sheet.columns[[*fields]]]
    request.notes.left_out("sample or column", sorted(gone), " as asked")
    if len(rows) == len(ids):
        raise InputError(f"{source} has no samples with numbers")
    times = Counter(names)
    for j in (j for j, name in enumerate(names) if times[name] > 1):
        if fold(names[j]) in asked:
            find(names[j], names, source)  # which refuses it
        # Detection calls repeat their header. Other repeats are probes of one gene.
        if (column := columns.iloc[:, j]).dtype.kind == "O" and is_text(labels(column)):
            places.add(j)
    kept = [j for j, name in enumerate(names) if j not in places or fold(name) in asked]
    distinct = _distinct([names[j] for j in kept], source, request)
    columns = (columns.iloc[:, kept] if places else columns).set_axis(distinct, axis=1)
    is_kept = [name and (j not in fields or fold(name) in asked) for j, name in enumerate(sheet)]
    sheet = sheet.loc[:, np.array(is_kept, bool) & ~sheet.columns.duplicated()].set_axis(ids)
    if words := request.options.missing:
        codes = [*words, *(x for x in map(parse_number, words) if np.isfinite(x))]
        columns, sheet = (frame.mask(frame.isin(codes)) for frame in (columns, sheet))
    about = [raw.descriptions[j] for j in kept if raw.descriptions]
    table = Table(source, columns, sheet, about, raw.lines).at(~np.isin(range(len(ids)), [*rows]))
    check_ids(list(table.columns.index), source)
    return table


def stack(tables: list[Table], request: Request) -> Table:
    """Put the samples of several tables together, matching their columns by name."""
    first, source = tables[0], " with ".join(table.source for table in tables)
    parts = (part for entry in request.options.drop for part in entry.split(","))
    if unmatched := [part for part in parts if part not in request.dropped_by]:
        request.notes.stop(f"{option('drop')} names nothing in {source}: {listing(unmatched)}")
    if len(tables) == 1:
        return first
    names, frames = list(first.columns), []
    for table in tables:
        frames.append(frame := spelled_as(names, table.columns))
        numeric = {x for one in (frames[0], frame) for x in one.select_dtypes(float)}
        if odd := sorted(set(frame).symmetric_difference(names) & numeric):
            raise InputError(f"{source} must have the same variables, but one lacks {listing(odd)}")
        if list(frame) != names:
            _check_repeats([name for name in names if f"{name} (2)" in frame], source, request)
    ids = [f"{t.source} {x}" if x.startswith("row ") else x for t in tables for x in t.sheet.index]
    check_ids(ids, source)
    stacked = (pd.concat(x).set_axis(ids) for x in (frames, [table.sheet for table in tables]))
    return Table(source, next(stacked), next(stacked), first.descriptions)


def spelled_as(names: list[str], frame: pd.DataFrame) -> pd.DataFrame:
    places = zip(match_variables(names, list(frame)), names, strict=True)
    return frame.rename(columns={frame.columns[j]: name for j, name in places if j is not None})


def _check_repeats(names: list[str], source: str, request: Request) -> None:
    if names:
        request.notes.check(
            f"{source}: several variables are called {listing(names)}, and were matched by their "
            "order alone; if that may differ between the files, name them by unique probe ids."
        )


def _distinct(names: list[str], source: str, request: Request) -> list[str]:
    """Number the repeats of a name, since several probes may measure one gene."""
    taken, seen, distinct = set(names), Counter[str](), []
    for name in names:
        unique = name = name or "unnamed"
        seen[name] += 1
        while seen[name] > 1 and (unique := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        distinct.append(unique)
    if repeated := [name for name in seen if seen[name] > 1]:
        request.notes.say(f"Kept each repeat of {listing(repeated)}, and numbered it, as in (2).")
    # In a second cohort, a repeat's number says only where it stood.
    lost = set(wanted := request.variables or []) - set(distinct)
    _check_repeats([x for x in wanted if seen[x] > (f"{x} (2)" not in lost)], source, request)
    return distinct
