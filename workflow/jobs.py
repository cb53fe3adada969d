"""The Snakefile's jobs. Each ends by writing a receipt: its files and their checksums."""

import gc
import inspect
import json
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gradlearn import _manifest


def join(chapter: str, method: str, source: str, folder: Path, parameters: dict) -> list[Path]:
    """Make a chapter's rows for one of the reader's methods."""
    from gradlearn.compendium import methods

    return methods.measure(chapter, method, source, folder, parameters)


def tell(chapter: str, target: Path, parameters: dict, settings: dict) -> list[Path]:
    """Execute a notebook, leaving places for its figures. A failed copy stays beside the log."""
    from papermill import PapermillExecutionError

    from gradlearn.compendium.notebooks import execute

    source, folder = f"notebooks/{chapter}.ipynb", Path(parameters["output_dir"])
    draft = target.with_name(f"{folder.name}.ipynb")
    for earlier in folder.glob("[!.]*.*"):
        earlier.unlink()
    os.environ["GRADLEARN_WORKFLOW"] = chapter
    try:
        execute(source, draft, parameters, stdout_file=sys.stdout, stderr_file=sys.stdout)
    except PapermillExecutionError as error:
        print(error)  # for the log; the terminal gets standard error
        sys.exit(f"{error}\n{source} failed. {draft} holds the run up to there.")
    except KeyboardInterrupt:
        sys.exit(f"{source} was interrupted.")
    if not (folder / "tables.json").is_file():
        sys.exit(f'{source} must begin with chapter = Chapter("{chapter}", globals()).')
    draft.replace(target)
    _manifest.write_whole(
        folder / "parameters.json", f"{json.dumps(settings, indent=1)}\n".encode()
    )
    return [target, *folder.glob("[!.]*.*")]


def draw(
    told: Path, receipt: Path, target: Path, folder: Path, inputs: list, methods: list
) -> list[Path]:
    """Publish what a notebook made, with its figures. Nothing else writes a chapter's results."""
    from publish import publish

    folder.mkdir(parents=True, exist_ok=True)
    sources = [Path(name) for name in _manifest.read(receipt) if Path(name) != told]
    made = [shutil.copyfile(source, folder / source.name) for source in sources]
    made += publish(told, target, folder, inputs + _rows_of_methods(folder, methods))
    _clear(folder, made)
    return made


def fetch(folder: Path, source: str) -> list[Path]:
    """Get the original data files."""
    from gradlearn.datasets import fetch_originals

    try:
        return list(fetch_originals(folder, source.removeprefix("from=") or None).iterdir())
    except OSError as error:
        sys.exit(str(error))


def report(root: Path, runs: list, methods: list, cores: int) -> list[Path]:
    """Write the pages of results and the site, from the runs on disk, each in the present style."""
    import agreement
    import results
    from pages import Site
    from publish import redraw_outdated

    runs = [run for run in runs if (root / f"notebooks/executed/{run['name']}.ipynb").is_file()]
    for run in runs:
        run["drawn_from"] += _rows_of_methods(root / "figures" / run["name"], methods)
    redrawn = redraw_outdated(root, runs, cores)
    for name, text in (written := results.pages(root, runs)).items():
        _manifest.write_whole(root / name, text.encode())
    summary = agreement.summary(root, [run["name"] for run in runs])
    gc.disable()  # a third of Sphinx's time goes to looking for garbage, and this process ends soon
    return [*redrawn, *(root / name for name in written), *Site(root, runs, summary).build(cores)]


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


def main() -> None:
    """Run ``JOB ARGUMENT... RECEIPT``. An argument that is neither text nor a path is JSON."""
    name, *arguments, receipt = sys.argv[1:]
    job: Any = {job.__name__: job for job in (join, tell, draw, fetch, report)}[name]
    kinds = [parameter.annotation for parameter in inspect.signature(job).parameters.values()]
    values = [
        kind(text) if kind in (str, Path) else json.loads(text)
        for kind, text in zip(kinds, arguments, strict=True)
    ]
    made = sorted(path.as_posix() for path in job(*values))
    _manifest.write(Path(receipt), _manifest.checksums(Path(), made))


if __name__ == "__main__":
    main()
