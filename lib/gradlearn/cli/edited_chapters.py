"""What a new version must leave alone in a copy whose chapters were edited.

A chapter's notebook and scripts hand each other tables, so they only work in one version.
"""

import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import yaml

from gradlearn._sources import SOURCES

SOURCE = re.compile(r"notebooks/(?:(?:measure|draw|claims)/)?(\w+)\.(?:py|ipynb)")
REFERENCE = re.compile(r"reference/(\w+?)(?:_full)?/.*")
HELPER = re.compile(r"^from \.(_\w+) import|^from \. import (_\w+)", re.MULTILINE)
CONFIGS = ("config.yaml", "workflow/small.yaml")


def chapter_of(name: str) -> str | None:
    """Name the chapter, or the helper, to which a file of the copy belongs."""
    match = SOURCE.fullmatch(name) or REFERENCE.fullmatch(name)
    return match[1] if match else None


def clashes(folder: Path, chapter: str, changing: Mapping[str, Path | None]) -> list[str]:
    """List the shared files that a chapter needs as they are, among those about to change."""
    scripts = [path.relative_to(folder) for path in folder.glob(f"notebooks/*/{chapter}.py")]
    for script in scripts:
        if (folder / script).is_file():
            imports = HELPER.findall((folder / script).read_text("utf-8", errors="replace"))
            scripts += {script.with_stem("".join(names)) for names in imports} - set(scripts)
    helpers = [script.as_posix() for script in scripts if script.stem.startswith("_")]
    notebook = folder / "notebooks" / f"{chapter}.ipynb"
    configs = [
        name
        for name in CONFIGS
        if (new := changing.get(name)) and notebook.is_file() and _sets_more(new, notebook)
    ]
    patterns = _entry(SOURCES / "config.yaml", chapter).get("inputs", [])
    data = [name for name in changing if any(fnmatch(name, each) for each in patterns)]
    return [name for name in helpers if name in changing] + configs + data


def _entry(config: Path, chapter: str) -> dict[str, Any]:
    return dict(yaml.safe_load(config.read_bytes())["experiments"].get(chapter, {}))


def _sets_more(config: Path, notebook: Path) -> bool:
    """Tell whether a configuration sets a parameter that the notebook does not have."""
    entry = _entry(config, notebook.stem)
    text = notebook.read_text("utf-8", errors="replace")
    names = entry.get("parameters", {}) | entry.get("full", {})
    return not all(re.search(rf'(?:"|\\n){name} ?[=:]', text) for name in names)
