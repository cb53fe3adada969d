"""Read files, with their sample sheet, as one typed table."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from gradlearn.study.notes import InputError, listing, option, quote
from gradlearn.study.reading import h5ad, identifiers, layout, sheets
from gradlearn.study.reading.cls import is_cls, read_cls
from gradlearn.study.reading.columns import labels
from gradlearn.study.reading.formats import read_page
from gradlearn.study.reading.grid import Grid
from gradlearn.study.reading.memory import frame_table
from gradlearn.study.reading.pages import Page, pages_of
from gradlearn.study.reading.request import File, Request, find, not_found
from gradlearn.study.reading.table import Table, cleaned, stack
from gradlearn.study.reading.words import ID_NAME, fold


def read_files(tables: File | Sequence[File], request: Request) -> Table:
    paths = [Path(tables)] if isinstance(tables, str | PathLike) else list(map(Path, tables))
    if not paths:
        raise InputError("no table was given")
    return stack([_read(path, request) for path in paths], request)


def _read(path: Path, request: Request) -> Table:
    options, samples = request.options, request.options.samples and Path(request.options.samples)
    pages = {} if h5ad.is_h5ad(path) else pages_of(path, options.encoding)
    if options.sheet is not None and not any(pages):
        raise InputError(f"{option('sheet')} is for .xlsx workbooks, and {path.name} is not one")
    if options.layer is not None and pages:
        raise InputError(f"{option('layer')} is for .h5ad files, and {path.name} is not one")
    if not pages:
        table, id_column = h5ad.read_h5ad(path, request)
        if samples:
            sheet, ids = sheets.read_sheet(samples, request), list(table.columns.index)
            _, key = sheets.join(path.name, {None: ids}, sheet, request)
            joined = sheets.rows_for(ids, sheet, key, request).set_axis(table.sheet.index)
            table = replace(table, sheet=pd.concat([joined, table.sheet], axis=1))
        return frame_table(table, id_column, request)

    is_shared = bool(samples and samples.resolve() == path.resolve() and any(pages))
    page, other = _choose_pages(pages, is_shared, request)
    grid, fields = read_page(page, request)
    if not grid.rows:
        raise InputError(
            f"{path.name} holds no measurements; for sequencing studies, GEO keeps them in "
            f"supplementary files: give that table, and this file as {option('samples')}"
        )
    own = None if fields is None else sheets.typed_sheet(fields, request)
    sheet, target = None, options.target or ""
    if samples and is_cls(samples):
        if own is None or own.columns[0] != "sample":
            raise InputError(f"{samples.name} has no sample ids, so it can only label a GCT file")
        column = read_cls(samples, len(own), request)
        own[column.name], request.options = column, replace(options, target=column.name)
    elif samples and not is_shared:
        sheet = sheets.read_sheet(samples, request)
    elif other and (is_shared or not (page.mentions(target) or grid.has_row(target))):
        sheet = sheets.sheet_of(other, request)
    return _arranged(grid, own, sheet, request)


def _choose_pages(
    pages: dict[str, Page], is_shared: bool, request: Request
) -> tuple[Page, Page | None]:
    """The table's page, and another of the same workbook that may serve as its sample sheet."""
    title, source = request.options.sheet, next(iter(pages.values())).source
    if title is not None and title not in pages:
        raise InputError(f"{source} has no sheet {quote(title)}, only {listing(pages)}")
    tables = [name for name, page in pages.items() if page.is_table] or list(pages)
    labelled = [name for name in tables if pages[name].mentions(request.options.target)]
    title = title or next((x for x in tables if is_shared and x not in labelled), tables[0])
    if len(pages) > 1:
        request.notes.say(f"{source}: read {quote(title)} of the sheets {listing(pages)}.")
    others = labelled + tables if is_shared else labelled
    return pages[title], next((pages[x] for x in others if x != title), None)


def _arranged(
    grid: Grid, own: pd.DataFrame | None, sheet: pd.DataFrame | None, request: Request
) -> Table:
    """Orient a table, and line up with it the user's sheet and the file's `own`."""
    options, header, id_at = request.options, grid.header, None
    side, keyed = (options.samples_in, []) if own is None else ("columns", [(own, 0)])
    known = [name for names in (sheet, own, header) if names is not None for name in names if name]
    if not options.target and request.variables is None:
        raise InputError(f"name the target, which is one of {listing(known, 12)}")
    if options.id_column and fold(options.id_column) not in {*map(fold, known), "none"}:
        raise not_found("the id column", options.id_column, known, grid.source)
    if side is None and (sheet is None or request.variables is not None):
        side = "columns" if layout.samples_are_columns(grid, request) else "rows"
    if sheet is not None:
        id_at, key = sheets.join(grid.source, _places(grid, sheet, side, request), sheet, request)
        side, keyed = "columns" if id_at is None else "rows", [(sheet, key), *keyed]

    parse = grid.parser(options.decimal, request.notes)
    values, cells_at = grid.values(parse), grid.column
    if side == "rows":
        ids, names, descriptions = layout.by_rows(grid, values, id_at, request)
    else:
        matches = (identifiers.match(header, labels(one.iloc[:, key])) for one, key in keyed)
        listed = {j for rows in matches for j, row in enumerate(rows) if row is not None}
        first = int(0 not in listed) if own is None else len(header) - len(own)
        ids, names, descriptions = layout.by_columns(grid, values, first, listed, request)
        values, cells_at = values.T, grid.row

    # Plain numbers stay one block, and any other column is typed from its cells.
    asked = request.fields()
    frame = pd.DataFrame(values[np.ix_([*ids], [*names])], columns=[*names])
    is_typed = np.isinf(frame).any().to_numpy() | [fold(x) in asked for x in names.values()]
    typed = {
        j: sheets.typed_as_asked(np.array(cells_at(j), object)[[*ids]], names[j], parse, request)
        for j in frame.columns[is_typed]
    }
    if typed:
        order = np.where(is_typed, len(names) + is_typed.cumsum() - 1, range(len(names)))
        frame = pd.concat([frame, pd.DataFrame(typed)], axis=1).iloc[:, order]
    frame.index, frame.columns = [*ids.values()], [*names.values()]
    joined = (sheets.rows_for(list(frame.index), *pair, request) for pair in keyed)
    fields = pd.concat([pd.DataFrame(index=range(len(ids))), *joined], axis=1)
    lines = {name: grid.lines[i] for i, name in (ids if side == "rows" else names).items()}
    return cleaned(Table(grid.source, frame, fields, descriptions, lines), request)


def _places(
    grid: Grid, sheet: pd.DataFrame, side: str | None, request: Request
) -> dict[int | None, list[str]]:
    """The header, under None, and the columns that may hold the ids of a sample sheet."""
    header, shared = grid.header, {fold(name) for name in sheet if ID_NAME.fullmatch(name)}
    columns = [j for j, name in enumerate(header) if j < 2 or fold(name) in shared]
    columns = [j for j in columns if not identifiers.is_row_counter(grid, j)]
    if (asked := request.options.id_column) and (j := find(asked, header, grid.source)) is not None:
        columns = [j]
    across: dict[int | None, list[str]] = {} if side == "rows" else {None: header[1:]}
    return across | {j: grid.column(j) for j in columns if side != "columns"}
