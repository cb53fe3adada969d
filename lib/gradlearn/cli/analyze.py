"""`gradlearn analyze`: from a table to a report."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from gradlearn._manifest import checksum
from gradlearn.cli.options import add_reading, settings_of
from gradlearn.study.notes import InputError, listing
from gradlearn.study.options import DESIGN, FITTING, PREPARING, Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="for the results")
    add_reading(parser, DESIGN, PREPARING, FITTING)


def run(args: argparse.Namespace) -> None:
    settings, folder = settings_of(args), args.out.expanduser()

    # Imported here, so that --help does not wait for pandas.
    from gradlearn.study import entry
    from gradlearn.study.reading.study import study_from_files
    from gradlearn.study.storage.replacing import check_replaceable

    tables, options = settings.pop("tables"), Options(**settings)
    check_replaceable(folder)
    print("Reading", listing(Path(table).name for table in tables), flush=True)
    findings = entry.run(partial(study_from_files, tables), options, verbose=True)
    inputs = dict.fromkeys(filter(None, [*tables, options.samples, options.names]))
    findings.record["inputs"] = [{"path": x, "sha256": checksum(Path(x))} for x in inputs]
    findings.record["settings"]["tables"] = tables
    try:
        findings.save(folder)
    except InputError as error:  # such as a file that was edited meanwhile: the fit is not lost
        findings.save(folder := Path(tempfile.mkdtemp(prefix="results-", dir=folder)))
        print(f"Saved to {folder}, because {error}.")
    print("", findings.summary(), "", f"Report: {folder / 'report.html'}", sep="\n")
