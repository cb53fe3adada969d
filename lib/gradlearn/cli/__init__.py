"""The `gradlearn` command."""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from gradlearn.cli import analyze, draw, predict, reproduce

COMMANDS = {
    "analyze": (analyze, "analyse your own table and write a report"),
    "predict": (predict, "apply an analysis's saved model to a second cohort"),
    "reproduce": (reproduce, "lay out an editable copy of the experiments and run them"),
    "draw": (draw, "draw a figure of a results folder or of the compendium, at any width"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Give one line in place of the whole usage."""
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser(prog="gradlearn", description="Learn which variables and directions matter.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('gradlearn')}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    args = parser.parse_args(arguments)
    # Termination unwinds as Ctrl-C does, so that unfinished files are cleared away.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return COMMANDS[args.command][0].run(args)
    except KeyboardInterrupt:
        print("gradlearn: interrupted", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)
