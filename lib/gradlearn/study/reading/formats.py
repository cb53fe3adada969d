"""Recognise a page by its content: a plain table, GCT or a GEO series matrix."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from gradlearn.study.notes import InputError, count, listing
from gradlearn.study.reading.grid import Grid, grid_of
from gradlearn.study.reading.header import header_position
from gradlearn.study.reading.limits import check_opening, check_shape
from gradlearn.study.reading.pages import Page, Row
from gradlearn.study.reading.request import Request

GCT_NULL = re.compile(r"-666(\.0*)?")


def read_page(page: Page, request: Request) -> tuple[Grid, Grid | None]:
    """Read a page's table and, from GCT and GEO, its own sample sheet."""
    openings = [cells[0] for cells in page.opening] or [""]
    if re.fullmatch(r"#1\.[23]", openings[0]):
        return _read_gct(page, request)
    if re.match(r"\^(DATABASE|SERIES|SAMPLE|DATASET)\b", openings[0]):
        raise InputError(f"{page.source} is a GEO SOFT file: use the study's series matrix instead")
    if any(opening.lower().startswith(("!series_", "!sample_")) for opening in openings):
        return _read_series_matrix(page, request)
    if ".gct" in page.source.lower():
        raise InputError(f"{page.source} does not begin with #1.2 or #1.3, as a GCT file must")
    if start := header_position(page.opening, request.options.target) if page.opening else 0:
        request.notes.say(f"{page.source}: skipped {count(start, 'line')} above the header.")
    if request.limited and page.opening:
        check_opening(page.opening[start:], page.length() - start, request)
    return grid_of(page, page.rows(), start), None


def _read_gct(page: Page, request: Request) -> tuple[Grid, Grid]:
    counts, source = " ".join(page.opening[:2][-1]).split(), page.source
    if len(counts) not in (2, 4) or not all(map(str.isdecimal, counts)):
        raise InputError(f"{source}: the second line of a GCT file must count its rows and samples")
    # Version 1.2 has one annotation column, Description, and no sample fields.
    n_rows, n_samples, n_annotations, n_fields = [*map(int, counts), 1, 0][:4]
    check_shape(n_samples, n_rows, request)
    grid, start = grid_of(page, islice(page.rows(), 2, None)), 1 + n_annotations
    found = len(grid.rows) - n_fields, len(grid.header) - start
    if found != (n_rows, n_samples):
        raise InputError(
            f"{source}: its GCT header declares {n_rows} rows and {n_samples} samples, "
            f"but the table has {found[0]} rows and {found[1]} samples"
        )
    fields = {"sample": grid.header[start:]}
    for cells in map(grid.row, range(n_fields)):
        _add(fields, cells[0], ["" if GCT_NULL.fullmatch(x) else x for x in cells[start:]])
    grid = replace(grid, rows=grid.rows[n_fields:], lines=grid.lines[n_fields:], null=-666)
    return grid, Grid.from_columns(source, fields)


def _read_series_matrix(page: Page, request: Request) -> tuple[Grid, Grid]:
    source, rows, described = page.source, page.rows(), []
    for line, cells in rows:
        if cells[0].lower() == "!series_matrix_table_begin":
            break
        if cells[0].lower().startswith("!sample_"):
            described.append((line, cells[0][len("!sample_") :], cells[1:]))

    def table() -> Iterator[Row]:
        for row in rows:
            if row[1][0].lower() == "!series_matrix_table_end":
                return
            if not row[1][0].startswith("!"):
                yield row
        raise InputError(f"{source} ends before !series_matrix_table_end: it is incomplete")

    opening = list(islice(body := table(), 2))
    listed = (cells for _, key, cells in described if key.lower() == "geo_accession")
    ids = list(filter(None, next(listed, opening[0][1][1:] if opening else [])))
    grid = Grid(source, page.separator, ["ID_REF", *ids], [], [])
    if len(opening) == 2:  # a sequencing study lists only its samples
        check_shape(len(ids), page.length() - 1, request)
        grid = grid_of(page, chain(opening, body))
    if odd := sorted(set(ids) ^ set(grid.header[1:])):
        raise InputError(f"{source}: !Sample_geo_accession and the table differ in {listing(odd)}")
    n, fields = len(ids), {"geo_accession": ids}
    traits: dict[str, list[str]] = defaultdict(lambda: [""] * n)
    for line, key, cells in described:
        if any(cells[n:]):
            raise InputError(f"{source}, line {line} describes more than the table's {n} samples")
        # Samples list their traits in any order, so each cell is filed by its own key.
        for i, cell in enumerate(cells if key.lower().startswith("characteristics") else []):
            name, colon, value = map(str.strip, cell.partition(":"))
            if colon:
                trait = traits[f"{name}:ch2" if key.endswith("ch2") else name]
                trait[i] = f"{trait[i]}; {value}" if trait[i] else value
    for name, cells in chain(traits.items(), (entry[1:] for entry in described)):
        if name.lower() != "geo_accession":
            _add(fields, name, (cells + [""] * n)[:n])
    return grid, Grid.from_columns(source, fields)


def _add(fields: dict[str, list[str]], name: str, cells: list[str]) -> None:
    """Number a repeated field as R does: description, description.1, ..."""
    names = chain([name], (f"{name}.{k}" for k in range(1, len(fields) + 1)))
    fields[next(candidate for candidate in names if candidate not in fields)] = cells
