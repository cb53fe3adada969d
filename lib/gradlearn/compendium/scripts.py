"""Importing a chapter's scripts in ``notebooks/measure/``, ``draw/`` and ``claims/``."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from gradlearn._sources import SOURCES


def project_root() -> Path:
    """Return the clone or copy in which we are working, or else the installed sources."""
    here = Path.cwd()
    candidates = (here, here.parent) if here.name == "notebooks" else (here,)
    return next((path for path in candidates if (path / "notebooks/draw").is_dir()), SOURCES)


def load_script(part: str, chapter: str) -> ModuleType:
    """Import a chapter's script as it now stands, in a package, so that it can have helpers."""
    package = ModuleType(f"_gradlearn_{part}")
    package.__path__ = [str(project_root() / "notebooks" / part)]
    for name in [name for name in sys.modules if name.startswith(f"{package.__name__}.")]:
        del sys.modules[name]
    sys.modules[package.__name__] = package
    return import_module(f"{package.__name__}.{chapter}")
