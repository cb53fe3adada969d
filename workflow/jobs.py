"""The Snakefile's jobs. Each ends by writing a receipt: its files and their checksums."""

import argparse
import gc
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from gradlearn import _manifest


def measure(args: argparse.Namespace) -> list[Path]:
    """Make a chapter's tables."""
    from gradlearn.compendium import tables

    return tables.measure(args.chapter, args.folder, args.parameters)


def join(args: argparse.Namespace) -> list[Path]:
    """Make a chapter's rows for one of the reader's methods."""
    from gradlearn.compendium import methods

    return methods.measure(args.chapter, args.method, args.source, args.folder, args.parameters)


def tell(args: argparse.Namespace) -> list[Path]:
    """Execute a chapter's notebook, leaving places for its figures."""
    from gradlearn.compendium.tables import table_files

    os.environ["GRADLEARN_DRAW_LATER"] = "1"
    _execute(args)
    folder = Path(args.parameters["output_dir"])
    used = {name: value for name, value in args.settings.items() if name != "output_dir"}
    _manifest.write_whole(folder / "parameters.json", json.dumps(used, indent=1).encode() + b"\n")
    return [args.target, folder / "results.csv", folder / "parameters.json", *table_files(folder)]


def draw(args: argparse.Namespace) -> list[Path]:
    """Draw the figures that a notebook shows, and publish it with them and its references."""
    from publish import publish

    from gradlearn.compendium.tables import table_files

    inputs = args.inputs + _rows_of_methods(args.folder, args.methods)
    made = publish(args.source, args.target, args.folder, inputs)
    told = [args.folder / "results.csv", args.folder / "parameters.json"]
    _clear(args.folder, [*table_files(args.folder), *told, *made])
    return made


def run(args: argparse.Namespace) -> list[Path]:
    """Execute a notebook that measures and draws by itself."""
    folder = Path(args.parameters["output_dir"])
    before = {path: path.stat().st_mtime_ns for path in folder.glob("*.*")}
    _execute(args)
    made = [path for path in folder.glob("*.*") if path.stat().st_mtime_ns != before.get(path)]
    _clear(folder, made)
    return [args.target, *made]


def fetch(args: argparse.Namespace) -> list[Path]:
    """Get the original data files."""
    from gradlearn.datasets import fetch_originals

    try:
        return list(fetch_originals(args.folder, args.source or None).iterdir())
    except OSError as error:
        sys.exit(str(error))


def report(args: argparse.Namespace) -> list[Path]:
    """Write the page of results and the site, from the runs on disk, each in the present style."""
    import agreement
    from pages import Site
    from publish import redraw_outdated
    from results import results_page

    root, executed = args.output, args.output / "notebooks" / "executed"
    runs = [run for run in args.runs if (executed / f"{run['name']}.ipynb").is_file()]
    for run in runs:
        run["drawn_from"] += _rows_of_methods(root / "figures" / run["name"], args.methods)
    redrawn = redraw_outdated(root, runs, args.cores)
    results = root / "docs" / "results.md"
    _manifest.write_whole(results, results_page(root, runs).encode())
    summary = agreement.summary(root, [run["name"] for run in runs])
    gc.disable()  # a third of Sphinx's time goes to looking for garbage, and this process ends soon
    return [*redrawn, results, *Site(root, runs, summary).build(args.cores)]


def _execute(args: argparse.Namespace) -> None:
    """Execute a notebook beside its log, where a failed copy stays, and move it on success."""
    from papermill import PapermillExecutionError

    from gradlearn.compendium.notebooks import execute

    draft = args.receipt.with_name(f"{Path(args.parameters['output_dir']).name}.ipynb")
    try:
        execute(args.source, draft, args.parameters, stdout=sys.stdout, stderr=sys.stdout)
    except PapermillExecutionError as error:
        print(error)  # for the log; the terminal gets standard error
        sys.exit(f"{error}\n{args.source} failed. {draft} holds the run up to there.")
    except KeyboardInterrupt:
        sys.exit(f"{args.source} was interrupted.")
    draft.replace(args.target)


def _rows_of_methods(folder: Path, names: list[str]) -> list[str]:
    """List the files of the configured methods, and move any other's to ``build/removed``."""
    for own in folder.glob("methods/*"):
        if own.name not in names:
            removed = folder.parents[1] / "build" / "removed" / folder.name / "methods" / own.name
            shutil.rmtree(removed, ignore_errors=True)
            os.renames(own, removed)
    return sorted(str(path) for path in folder.glob("methods/*/*.*"))


def _clear(folder: Path, made: Iterable[Path]) -> None:
    """Move what this run did not make to ``build/removed``; it may be a user's, so is not lost."""
    removed = folder.parents[1] / "build" / "removed" / folder.name
    for path in set(folder.glob("[!.]*.*")) - set(made):
        if path.is_file():
            removed.mkdir(parents=True, exist_ok=True)
            path.replace(removed / path.name)


NOTEBOOK: dict[str, Callable] = {"source": Path, "target": Path, "parameters": json.loads}
JOBS: dict[Callable, dict[str, Callable]] = {
    measure: {"chapter": str, "folder": Path, "parameters": json.loads, "receipt": Path},
    join: {
        "chapter": str,
        "method": str,
        "source": str,
        "folder": Path,
        "parameters": json.loads,
        "receipt": Path,
    },
    tell: NOTEBOOK | {"receipt": Path, "settings": json.loads},
    draw: {
        "source": Path,
        "target": Path,
        "folder": Path,
        "receipt": Path,
        "inputs": json.loads,
        "methods": json.loads,
    },
    run: NOTEBOOK | {"receipt": Path},
    fetch: {"folder": Path, "receipt": Path, "--source": str},
    report: {
        "output": Path,
        "runs": json.loads,
        "methods": json.loads,
        "cores": int,
        "receipt": Path,
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    for job, arguments in JOBS.items():
        command = jobs.add_parser(job.__name__)
        command.set_defaults(job=job)
        for name, kind in arguments.items():
            command.add_argument(name, type=kind)
    args = parser.parse_args()
    made = sorted(path.as_posix() for path in args.job(args))
    _manifest.write(args.receipt, _manifest.checksums(Path(), made))


if __name__ == "__main__":
    main()
