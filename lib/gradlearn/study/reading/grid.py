"""A rectangle of text cells under a header, and the numbers in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from gradlearn.study.notes import InputError, Notes, count, option, quote
from gradlearn.study.reading.numbers import Parser, measured, parser
from gradlearn.study.reading.pages import Page, Row
from gradlearn.study.reading.words import ID_NAME, NUMBER_LIKE, WHOLE, fold

# A row is kept as one string: a Python string for each cell would take ten times the memory.
JOINT = "\x1f"


@dataclass(frozen=True)
class Grid:
    """The cells of one table, the line that each row came from, and its format's code for a gap."""

    source: str
    separator: str
    header: list[str]
    rows: list[str]
    lines: list[int]
    null: float | None = None

    @classmethod
    def from_columns(cls, source: str, columns: dict[str, list[str]]) -> "Grid":
        """Hold sample fields that a file keeps outside its table."""
        rows = [JOINT.join(cells) for cells in zip(*columns.values(), strict=True)]
        return cls(source, ",", list(columns), rows, [0] * len(rows))

    def row(self, i: int, /) -> list[str]:
        return self.rows[i].split(JOINT)

    def column(self, j: int, /) -> list[str]:
        behind = len(self.header) - j
        if j < behind:
            return [row.split(JOINT, j + 1)[j] for row in self.rows]
        return [row.rsplit(JOINT, behind)[-behind] for row in self.rows]

    def has_row(self, name: str) -> bool:
        """Whether a row has this name in one of its first two cells."""
        leading = map(self.column, range(len(self.header))[:2])
        return fold(name) in map(fold, chain.from_iterable(leading))

    def values(self, parse: Parser) -> np.ndarray:
        values = np.empty((len(self.rows), len(self.header)))
        for i in range(len(values)):
            values[i] = measured(self.row(i), parse)
        # The code is a value like any other in a table that has values of its size.
        if self.null and (values[values < self.null / 2] == self.null).all():
            values[values == self.null] = np.nan
        return values

    def parser(self, decimal: str | None, notes: Notes) -> Parser:
        """Work out the decimal mark from a sample of the cells, unless it is given."""
        if decimal is not None:
            return parser(decimal, stated=True)
        rows = range(0, len(self.rows), 1 + len(self.rows) // 300)
        step = 1 + len(self.header) // 300
        cells = [(i, j * step, c) for i in rows for j, c in enumerate(self.row(i)[::step])]
        votes, doubtful = {}, {}
        for mark, other in [(".", ","), (",", ".")]:
            fraction = re.compile(rf"[-−+]?[\d{other}'’\s]*[{mark}]\d+([eE][-+]?\d+)?")
            thousands = re.compile(rf"[-−+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")
            marked = [cell for cell in cells if fraction.fullmatch(cell[2])]
            doubtful[mark] = [cell for cell in marked if thousands.fullmatch(cell[2])]
            votes[mark] = len(marked) - len(doubtful[mark])
        decimal = max(votes, key=lambda mark: (votes[mark], len(doubtful[mark])))
        if not (votes[decimal] or (decimal == "." and self.separator in {",", ""})):
            # Counts with a thousands mark give themselves away: the small ones have no mark.
            whole = {j for _, j, cell in cells if cell.lstrip("-").isdigit()}
            for i, j, cell in doubtful[decimal]:
                if j in whole or (decimal == "," and self.separator != ";"):
                    raise InputError(
                        f"{self.source}, line {self.lines[i]}, column {quote(self.header[j])}: the "
                        f"mark in {quote(cell)} may set off decimals or thousands; name the "
                        f"decimal mark with {option('decimal', ',')} or {option('decimal', '.')}"
                    )
        if decimal == ",":
            notes.say(f"{self.source}: numbers have a decimal comma.")
        return parser(decimal)


def grid_of(page: Page, rows: Iterator[Row], start: int = 0) -> Grid:
    """Take the row at `start` as the header, and check that every later row fits under it."""
    source = page.source
    header_line, header = next(islice(rows, start, None), (0, []))
    lines, packed, lengths, extents = [], [], [], []
    for line, cells in rows:
        lines.append(line)
        lengths.append(len(cells))
        extents.append(_extent(cells))
        packed.append(JOINT.join(cells[: extents[-1]]))
    if not lines:
        raise InputError(f"{source} has a header and no rows" if header else f"{source} is empty")

    # R's write.table leaves the column of row names out of the header.
    is_short = min(lengths) == max(extents) == len(header) + 1
    if is_short and (not ID_NAME.fullmatch(header[0]) or _has_numbers_then_ids(packed)):
        header = ["", *header]
    header = header[: max(_extent(header), min(max(extents), len(header)))]
    width = len(header)
    for i, (length, extent) in enumerate(zip(lengths, extents, strict=True)):
        # A workbook does not store the empty cells at the end of a row.
        if extent > width or (length < width and page.separator):
            raise InputError(
                f"{source}, line {lines[i]} ({quote(packed[i].split(JOINT)[0])}) has "
                f"{count(max(extent, min(length, width)), 'cell')}, but the header on line "
                f"{header_line} has {width:,}"
            )
        packed[i] += JOINT * (width - extent)
    # Under a band of headings, pandas gives the name of the ids a row of its own.
    if start and not header[0] and extents[0] == 1 and len(packed) > 1:
        header, lines = [packed.pop(0).split(JOINT)[0], *header[1:]], lines[1:]
    return Grid(source, page.separator, header, packed, lines)


def _extent(cells: list[str]) -> int:
    """Count the cells up to the last one that is filled."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)


def _has_numbers_then_ids(rows: list[str]) -> bool:
    """Tell R's row numbers before a column of ids from a header that lacks its last name."""
    numbers, ids = zip(*((row + JOINT).split(JOINT, 2)[:2] for row in rows), strict=True)
    has_fractions = any(NUMBER_LIKE.fullmatch(cell) and not WHOLE.fullmatch(cell) for cell in ids)
    return all(map(WHOLE.fullmatch, numbers)) and not has_fractions and len(set(ids)) > len(ids) / 3
