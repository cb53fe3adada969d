"""The `gradlearn` command."""

import argparse
import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from gradlearn.cli import analyze, draw, predict, reproduce
from gradlearn.study.notes import InputError, worded_for_command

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
    """Run a command. The exit status is 2 for a mistake in the input, and 1 for a failure."""
    parser = Parser(prog="gradlearn", description="Learn which variables and directions matter.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('gradlearn')}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    args = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not be able to stop the run
        sys.stdout.reconfigure(errors="backslashreplace")
    # Termination unwinds as Ctrl-C does, so that unfinished files are cleared away.
    before, usual = signal.signal(signal.SIGTERM, signal.default_int_handler), gc.get_threshold()
    gc.set_threshold(50_000)  # imports and figures make many objects, and little garbage
    try:
        with worded_for_command():
            return COMMANDS[args.command][0].run(args) or 0
    except KeyboardInterrupt:
        print("gradlearn: interrupted", file=sys.stderr)
        return 130
    except Exception as error:
        for cause in _causes(error).splitlines():
            print(f"gradlearn {args.command}: error: {cause}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    finally:
        signal.signal(signal.SIGTERM, before)
        gc.set_threshold(*usual)


def _causes(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "the run is out of memory; an analysis needs less with --jobs 1 or --quick"
    is_foreseen = isinstance(error, InputError | OSError)
    return str(error) if is_foreseen else f"the run failed with {type(error).__name__}: {error}"
