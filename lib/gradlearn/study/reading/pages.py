"""Split delimited text, or each sheet of a workbook, into rows of stripped cells."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO

from gradlearn.study.notes import InputError, option
from gradlearn.study.reading import limits
from gradlearn.study.reading.words import fold, printable

OTHER_FORMATS = re.compile(
    r"\.(rdata|rda|rds|h5\w*|hdf5|gctx|loom|xlsb|ods|numbers|parquet|feather|arrow|sav|dta|sas7bdat"
    r"|xpt|np[yz]|pkl|pickle|cel|pdf|docx?|zip|tar|tgz|7z|bz2|xz)(\.gz)?$",
    re.IGNORECASE,
)

Row = tuple[int, list[str]]  # line number and cells


@dataclass(frozen=True)
class Page:
    """A text file, or a worksheet, whose `separator` is "".

    `length` counts the rows that are neither blank nor comments, far more quickly than they are
    parsed.
    """

    source: str
    separator: str
    read: Callable[[], Iterator[Row]]
    length: Callable[[], int]
    is_visible: bool = True

    def rows(self) -> Iterator[Row]:
        rows = ((line, printable(cells)) for line, cells in self.read())
        return (row for row in rows if any(row[1]))

    @cached_property
    def opening(self) -> list[list[str]]:
        """The first hundred rows, or fewer if they are very wide."""
        first: list[list[str]] = []
        for _, cells in islice(self.rows(), 100):
            first.append(cells)
            if sum(map(len, first)) > (200_000 if len(first) >= 8 else 2_000_000):
                break
        return first

    @property
    def is_table(self) -> bool:
        """Tell a sheet of data from a cover page or a hidden sheet."""
        return self.is_visible and sum(len(x) - x.count("") > 1 for x in self.opening) >= 3

    def mentions(self, name: str | None) -> bool:
        return any(fold(name or "") in map(fold, filter(None, x)) for x in self.opening[:10])


def pages_of(path: Path, encoding: str | None) -> dict[str, Page]:
    """A workbook's sheets by title, or the one page of a text file under ""."""
    if path.suffix.lower() in {".xlsx", ".xlsm"}:
        from gradlearn.study.reading.workbooks import worksheets  # openpyxl is slow to load

        return {
            sheet.title: Page(path.name, "", sheet.cells, sheet.length, sheet.is_visible)
            for sheet in worksheets(path)
        }
    separator = _separator(path, encoding)
    length, read = _length(path, encoding, separator), partial(_rows, path, encoding, separator)
    return {"": Page(path.name, separator, read, lambda: length)}


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    """Open text, gzipped or not, and turn a failure to read it into an InputError."""
    if other := OTHER_FORMATS.search(path.name):
        raise InputError(f"{path.name}: {other[0]} is not read, so save the table as CSV or .xlsx")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding or "utf-8-sig") as stream:
            yield stream
    except LookupError:
        raise InputError(f"{option('encoding', encoding)} is unknown; try cp1252") from None
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text: add {option('encoding', 'cp1252')} or "
            f"{option('encoding', 'utf-16')}, or save it as 'CSV UTF-8' or .xlsx (.xls is not "
            "read); the name of a gzipped file must end in .gz"
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None


def _separator(path: Path, encoding: str | None) -> str:
    """Choose the separator that splits most of the first lines into equally many cells."""
    with open_text(path, encoding) as stream:
        lines = list(filter(str.strip, stream.readlines(1 << 24)))[:200]
    # A series matrix may open with hundreds of lines of prose; its keys show the separator.
    for line in lines:
        if keyed := re.match(r'"?!S(?:eries|ample)_\w+"? *([\t;,])', line):
            return keyed[1]
    lines = [re.sub(r'"[^"]*"', "", line) for line in lines]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines)
        return max((times for found, times in counts.items() if found), default=0)

    best = max("\t;,", key=agreement)
    return best if agreement(best) else " "


def _length(path: Path, encoding: str | None, separator: str) -> int:
    """Count the rows of data, and refuse an oversized file on the way."""
    rows = cells = characters = 0
    with open_text(path, encoding) as stream:
        pieces = iter(partial(stream.readline, 1 << 26), "")
        for lines, line in enumerate(pieces, 1):
            rows += line.lstrip(' \t,;"\n')[:1] not in ("", "#", "!")
            cells, characters = cells + line.count(separator), characters + len(line)
            limits.check_file(path.name, cells, lines, characters)
    return rows


def _rows(path: Path, encoding: str | None, separator: str) -> Iterator[Row]:
    with open_text(path, encoding) as stream:
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        line, unclosed = 1, "a quotation mark is not closed"
        try:
            for cells in reader:
                # A stray quotation mark swallows whole rows into one cell.
                if reader.line_num > line and any(
                    "\n" in cell and cell.count(separator) >= len(cells) - 1 for cell in cells
                ):
                    raise InputError(f"{path.name}, line {line}: {unclosed}")
                yield line, list(map(str.strip, cells))
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path.name}, line {line}: {error}; perhaps {unclosed}") from None
