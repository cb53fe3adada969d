"""Executing a notebook, so that a rerun gives the same file."""

import re
import sys
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

# Python puts a warning's file before its message, and the line of source after it.
WARNING = re.compile(r"^\S.*\.py:\d+: (\w*Warning.*\n?)(?:  \S.*\n?)?", re.MULTILINE)
LONGEST_SOCKET_PATH = 100  # bytes; Unix allows little more
PROGRESS_BAR = re.compile(r"\r[^\r\n]*\n?")


def execute(
    source: str | Path, target: str | Path, parameters: Mapping[str, Any], **options: Any
) -> None:
    """Run the notebook ``source`` with papermill, in this Python, and write it to ``target``.

    On success the copy holds no timings and no paths of ours, so that a rerun gives the same
    file. On failure it holds the traceback, and ``PapermillExecutionError`` is raised. The
    ``options`` are papermill's, such as ``cwd`` and ``stdout_file``.
    """
    notebook = papermill.execute_notebook(
        nbformat.read(source, as_version=4),
        # papermill takes the path as a format string.
        str(Path(target).absolute()).replace("{", "{{").replace("}", "}}"),
        dict(parameters),
        kernel_name="python3",
        language="python",
        kernel_manager_class=_Kernel,
        progress_bar=False,
        request_save_on_cell_execute=False,
        start_timeout=300,
        # A kernel is interrupted before it is shut down, and would log that as an error.
        extra_arguments=["--log-level=CRITICAL"],
        **options,
    )
    del notebook.metadata["papermill"]
    notebook.metadata["language_info"] = {"name": "python"}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = _settled(cell.outputs)
    nbformat.write(notebook, target)


class _Kernel(AsyncKernelManager):
    """A kernel of this Python, whatever kernels the user has installed."""

    def __init__(self, **options: Any) -> None:
        file = Path(tempfile.gettempdir(), f"k{uuid.uuid4().hex[:12]}.json")
        # Kernels that start together race for TCP ports, so use sockets beside the file if we can.
        sockets = sys.platform != "win32" and len(bytes(file)) < LONGEST_SOCKET_PATH
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc" if sockets else "tcp",
            connection_file=str(file),
            **options,
        )


def _settled(outputs: list[Any]) -> list[Any]:
    """Join streams that timing split, and drop progress bars and where warnings came from."""
    joined: list[Any] = []
    for output in outputs:
        if joined and "name" in output and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    for output in joined:
        if output.get("name") == "stderr":
            output.text = WARNING.sub(r"\1", PROGRESS_BAR.sub("", output.text))
    return [output for output in joined if output.get("text", "shown").strip()]
