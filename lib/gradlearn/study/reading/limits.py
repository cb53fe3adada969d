"""The largest file that is read and study that is analysed, and a quick refusal of larger ones."""

from math import inf

from gradlearn.study.notes import InputError
from gradlearn.study.reading.numbers import parse_number
from gradlearn.study.reading.request import Request
from gradlearn.study.reading.words import ID_NAME

MAX_SAMPLES, MAX_VARIABLES, MAX_VALUES, MAX_SHORTER_SIDE = 100_000, 1_000_000, 100_000_000, 5_000
MAX_CELLS, MAX_LINES, MAX_CHARACTERS = 100_000_000, 1_100_000, 2_500_000_000
MAX_WORKBOOK_BYTES = 500_000_000


def check_file(source: str, cells: int, lines: int = 0, characters: int = 0) -> None:
    if cells > MAX_CELLS or lines > MAX_LINES or characters > MAX_CHARACTERS:
        raise InputError(
            f"{source} is over the limit of {MAX_CELLS:,} cells, {MAX_LINES:,} lines or "
            f"{MAX_CHARACTERS:,} characters"
        )


def check_size(n: int, p: int) -> None:
    """Refuse a study of `n` samples and `p` variables that is past a limit."""
    if excess := _excess(n, p):
        raise InputError(excess)


def check_shape(n: int, p: int, request: Request) -> None:
    """Refuse a table of this shape, unless the options may yet leave enough of it out."""
    options = request.options
    if request.limited and not options.drop:
        check_size(1 if options.classes or options.drop_unlabelled else n, p)


def check_opening(rows: list[list[str]], length: int, request: Request) -> None:
    """Refuse a plain table, whichever way it may lie, from its header, first rows and length."""
    names, fields = [name.casefold() for name in rows[0]], request.fields()
    last = rows[-1][-len(names) :]  # R leaves the row names out of the header
    width = sum(
        bool(name) and name not in fields and parse_number(cell) != inf
        for j, (name, cell) in enumerate(zip(names, last, strict=False))
        if j or not ID_NAME.fullmatch(name)
    )
    labelled = sum(cells[0].casefold() in fields for cells in rows[1:])
    # Under a band of headings, pandas gives the name of the ids a row of its own.
    bare = sum(not any(cells[1:]) for cells in rows[1:2])
    shape = length - 1 - labelled - bare, width
    side = request.options.samples_in
    if side == "columns" or (labelled and not side):
        shape = shape[::-1]
    if side or labelled or fields.intersection(names) or _excess(*shape[::-1]):
        check_shape(*shape, request)


def _excess(n: int, p: int) -> str:
    for found, limit, what in [
        (n, MAX_SAMPLES, "samples"),
        (p, MAX_VARIABLES, "variables"),
        (n * p, MAX_VALUES, "values"),
        (min(n, p), MAX_SHORTER_SIDE, "for the lesser of samples and variables"),
    ]:
        if found > limit:
            return f"the limit is {limit:,} {what}, and this study has {found:,}"
    return ""
