"""What `analyze` and `predict` share: the study's options as flags."""

import argparse
import re
from pathlib import Path
from typing import Any

from gradlearn.study.notes import InputError, flag
from gradlearn.study.options import FILES, TABLE, declared, describe


def add_reading(parser: argparse.ArgumentParser, *more: str) -> None:
    """Add the tables, the flags for reading them, and those of any `more` groups of options."""
    parser.add_argument(
        "tables",
        nargs="+",
        metavar="TABLE",
        help="CSV, TSV, xlsx, GCT, GEO series matrix or h5ad; text may be gzipped. "
        "Several tables hold different samples of the same variables",
    )
    # argparse has no public way to keep -inf and -1e3 from being taken for flags.
    parser._negative_number_matcher = re.compile(r"-(\.?\d|inf$)")  # noqa: SLF001
    for title in (FILES, TABLE, *more):
        group = parser.add_argument_group(title)
        for option in declared(title):
            name, default, about = option.name, option.default, option.metadata
            form: dict[str, Any] = {"metavar": about["metavar"] or "|".join(about.get("among", []))}
            if default is False:
                form = {"action": "store_true"}
            elif default == ():
                form |= {"nargs": "+", "action": "extend", "default": []}
            elif name == "clip":
                form = {"nargs": 2, "type": float, "metavar": tuple(about["metavar"].split())}
            elif "whole" in about or name == "fdr":
                form["type"] = float if name == "fdr" else int
            flags = dict.fromkeys([flag(name), flag(name).replace("ize", "ise")])
            group.add_argument(*flags, dest=name, help=describe(option), **form)


def settings_of(args: argparse.Namespace) -> dict[str, Any]:
    """The options but `--out`, with each input file checked and named in full."""
    settings = {name: value for name, value in vars(args).items() if name not in {"command", "out"}}
    settings["tables"] = [_locate(name) for name in args.tables]
    for option in ["samples", "names"]:
        if settings.get(option) is not None:
            settings[option] = _locate(settings[option])
    return settings


def _locate(name: str) -> str:
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"{name} is not a file" if path.exists() else f"{name} does not exist")
    return str(path.absolute())
