"""``gradlearn reproduce DIR``: lay out an editable copy of the compendium and run it."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

from gradlearn import _manifest
from gradlearn._sources import LIBRARY, SOURCES, source_files
from gradlearn.cli import edited_chapters

# Checksums of the files as laid out, by which a later call knows what the user has edited.
MANIFEST = ".gradlearn-copy.json"
CODE = re.compile(r"Snakefile|(workflow|lib)/.*\.py|notebooks/\w+/_\w+\.py")
WRITTEN_BY_A_RUN = ("build", "figures", "report", "notebooks/executed", "docs/results.md")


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
    try:
        for name in lay_out(folder):
            print(f"Kept your {name}")
        if args.no_run:
            print(f"The compendium is in {folder}. Run `snakemake` there.")
            return 0
        for name, copy in save_edited_results(folder).items():
            print(f"You edited {name}, which the workflow writes: your version is safe as {copy}")
    except OSError as error:
        print(f"gradlearn reproduce: {error}", file=sys.stderr)
        return 1
    small = ["--configfile", "workflow/small.yaml"] if args.small else []
    command = [sys.executable, "-m", "snakemake", *small, "--cores", args.cores]
    sys.stdout.flush()
    status = _call([*command, "--", *args.targets], folder)
    report = folder / ("build/small" if args.small else "") / "report" / "index.html"
    if status == 0 and {"all", "full", "site", "methods"}.intersection(args.targets or ["all"]):
        print(f"The report is {report}")
    return status


def lay_out(folder: Path) -> list[str]:
    """Copy the sources and the library into ``folder``; return the edited files, which are kept.

    A file that is as an earlier call left it is brought up to the installed version, or removed
    if that version has no such file. A chapter with an edited file stays whole at its version.
    """
    files = source_files()
    for path in LIBRARY.rglob("*.*"):
        inside = path.relative_to(LIBRARY)
        if path.is_file() and {"__pycache__", "_compendium"}.isdisjoint(inside.parts):
            files[f"lib/gradlearn/{inside.as_posix()}"] = path
    manifest = folder / MANIFEST
    if folder.resolve() == SOURCES:
        return []  # the library that is running is this folder's own
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder.")
    if manifest.exists():
        laid = _manifest.read(manifest)
    else:
        for name in [*files, *WRITTEN_BY_A_RUN]:
            if (folder / name).exists():
                raise FileExistsError(
                    f"{folder} already holds {name} and is not a copy of the compendium. "
                    "Name a new or empty folder."
                )
        laid = {}
        _manifest.write(manifest, laid)  # first, so that an interrupted call can be repeated

    wanted = {name: str(_manifest.checksum(source)) for name, source in files.items()}
    present = _manifest.checksums(folder, wanted | laid)
    kept = [name for name in present if present[name] not in (wanted.get(name), laid.get(name))]
    # The user's version of a module may not work with the new version of the others.
    if clashes := [
        n for n in kept if CODE.fullmatch(n) and laid.get(n) not in (None, wanted.get(n))
    ]:
        print(
            f"This version of gradlearn changes {', '.join(clashes)}, as you did, so {folder} "
            "stays at its own version. For the new one, name a new folder."
        )
        return kept
    changing = {n: files.get(n) for n in present if n not in kept and present[n] != wanted.get(n)}
    sources = (path.relative_to(folder).as_posix() for path in folder.glob("notebooks/*/*.py"))
    own = [name for name in sources if name not in present]
    edited = {edited_chapters.chapter_of(n) for n in kept + own if n.startswith("notebooks/")}
    held = []
    for chapter in sorted(filter(None, edited)):
        if clashes := edited_chapters.clashes(folder, chapter, changing):
            print(
                f"This version of gradlearn changes {', '.join(clashes)}, which your {chapter} "
                f"needs, so {folder} stays at its own version. For the new one, name a new folder."
            )
            return kept
        held += [name for name in changing if edited_chapters.chapter_of(name) == chapter]
    for chapter in filter(None, dict.fromkeys(map(edited_chapters.chapter_of, held))):
        print(f"You edited the chapter {chapter}, so all its files stay at their own version.")
    for name in [name for name in wanted if name not in kept + held]:
        if present.get(name) != wanted[name]:
            _manifest.write_whole(folder / name, files[name].read_bytes())
        laid[name] = wanted[name]
    for name in [name for name in laid if name not in wanted and name not in kept + held]:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
        del laid[name]
    _manifest.write(manifest, laid)
    return kept


def save_edited_results(folder: Path) -> dict[str, str]:
    """Copy to ``edited/`` each result that has changed since the workflow wrote it."""
    written: dict[str, set[str]] = {}
    for receipt in folder.glob("build/**/*.receipt"):
        for name, checksum in _manifest.read(receipt).items():
            written.setdefault(name, set()).add(checksum)
    saved = {}
    for name, checksums in written.items():
        path, present = folder / name, _manifest.checksum(folder / name)
        if present is not None and present not in checksums:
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
