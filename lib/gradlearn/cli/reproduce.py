"""``gradlearn reproduce DIR``: lay out an editable copy of the compendium and run it."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from gradlearn import _manifest
from gradlearn._sources import GENERATED, LIBRARY, SOURCES, source_files

# Checksums of the files as laid out, by which a later call knows what the user has edited.
MANIFEST = ".gradlearn-copy.json"
WRITTEN_BY_A_RUN = ("build", "figures", "report", "notebooks/executed", *GENERATED)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.epilog = "In DIR, `snakemake` takes further options; see docs/workflow.md there."
    parser.add_argument("directory", metavar="DIR", type=Path, help="made if it is missing")
    parser.add_argument(
        "targets",
        metavar="TARGET",
        nargs="*",
        help="a chapter's name, `full`, `site` or `methods`; by default all on the bundled data",
    )
    parser.add_argument("--cores", default="all", metavar="N", help="cores to use (default: all)")
    parser.add_argument(
        "--small", action="store_true", help="a quick check with small settings, into build/small"
    )
    parser.add_argument("--no-run", action="store_true", help="only lay out the copy")


def run(args: argparse.Namespace) -> int:
    """Lay out the copy, run Snakemake in it and return its exit status."""
    folder = args.directory.expanduser()
    lay_out(folder)
    if args.no_run:
        print(f"The compendium is in {folder}. Run `snakemake` there.")
        return 0
    for name, copy in save_edited_results(folder).items():
        print(f"You edited {name}, which the workflow writes: your version is safe as {copy}")
    small = ["--configfile", "workflow/small.yaml"] if args.small else []
    command = [sys.executable, "-m", "snakemake", *small, "--cores", args.cores]
    sys.stdout.flush()
    status = _call([*command, "--", *args.targets], folder)
    report = folder / ("build/small" if args.small else "") / "report" / "index.html"
    if status == 0 and {"all", "full", "site", "methods"}.intersection(args.targets or ["all"]):
        print(f"The report is {report}")
    return status


def lay_out(folder: Path) -> None:
    """Copy the sources and the library into ``folder``.

    An existing copy is brought up to the installed version only if none of its sources is edited.
    Otherwise it stays at its own, since files of two versions need not work together.
    """
    if folder.resolve() == SOURCES:
        return  # the library that is running is this folder's own
    files = source_files()
    for path in LIBRARY.rglob("*.*"):
        inside = path.relative_to(LIBRARY)
        if path.is_file() and {"__pycache__", "_compendium"}.isdisjoint(inside.parts):
            files[f"lib/gradlearn/{inside.as_posix()}"] = path
    wanted = {name: str(_manifest.checksum(source)) for name, source in files.items()}
    if not (folder / MANIFEST).exists():
        _refuse_if_taken(folder, [*files, *WRITTEN_BY_A_RUN])
        _manifest.write(folder / MANIFEST, wanted)  # first, so that an interrupted call can go on
    laid = _manifest.read(folder / MANIFEST)
    chapters = [*folder.glob("notebooks/*.ipynb"), *folder.glob("notebooks/*/*.py")]
    names = {*laid, *wanted, *(path.relative_to(folder).as_posix() for path in chapters)}
    # A file that is already the new version's is no edit: an update was interrupted.
    edited = _manifest.edited(folder, wanted, _manifest.edited(folder, laid, sorted(names)))
    if edited:
        print(f"Kept your {', '.join(edited)}")
        if laid != wanted:
            print(f"So {folder} stays at its own version. For this one, name a new folder.")
    version = laid if edited else wanted
    for name in names.difference(edited):
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):
            continue
        if name not in version and not edited:
            path.unlink(missing_ok=True)
        elif version.get(name) == wanted.get(name) != _manifest.checksum(path):
            _manifest.write_whole(path, files[name].read_bytes())
    _manifest.write(folder / MANIFEST, version)


def _refuse_if_taken(folder: Path, names: list[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder.")
    if taken := [name for name in names if (folder / name).exists()]:
        raise FileExistsError(
            f"{folder} already holds {taken[0]} and is not a copy of the compendium. "
            "Name a new or empty folder."
        )


def save_edited_results(folder: Path) -> dict[str, str]:
    """Copy to ``edited/`` each result that has changed since the workflow wrote it."""
    receipts = map(_manifest.read, folder.glob("build/**/*.receipt"))
    written = [entry for receipt in receipts for entry in receipt.items()]
    saved = {}
    for name, present in _manifest.checksums(folder, dict(written)).items():
        if (name, present) not in written:
            path = folder / name
            saved[name] = f"edited/{path.parent.name}-{path.stem}-{present[:8]}{path.suffix}"
            if not (folder / saved[name]).exists():
                (folder / "edited").mkdir(exist_ok=True)
                shutil.copy2(path, folder / saved[name])
    return saved


def _call(command: list[str], folder: Path) -> int:
    process = subprocess.Popen(command, cwd=folder)
    try:
        return process.wait()
    except KeyboardInterrupt:
        process.terminate()  # not killed, which would leave its jobs running
        process.wait()
        raise
