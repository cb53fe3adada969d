"""The site's reference: pages of docstrings, and a link to one from every name set as code."""

import doctest
import inspect
import re
import symtable
from collections.abc import Iterator
from importlib import import_module
from typing import Any

# A page of docstrings for each of these modules, with the further modules that it covers.
DOCUMENTED: dict[str, list[str]] = {
    "gradlearn": ["gradlearn.inverse_regression", "gradlearn.readers"],
    "gradlearn.datasets": [],
    "gradlearn.plots": ["gradlearn.plots.graphs", "gradlearn.plots.answers"],
    "gradlearn.compendium": [],
}
# A dotted name, perhaps called: `prescribe`, `tree.solve(b)`.
NAME = re.compile(r"\.?([A-Za-z][\w.]*)(\(.*\))?")


def pages() -> dict[str, str]:
    """Return the source of each page of docstrings, by its place in the site."""
    sources = {}
    for title in DOCUMENTED:
        lines = [title, "=" * len(title), ""]
        for module, name, value in _members(title):
            kind = "class" if isinstance(value, type) else "function"
            lines += [f".. currentmodule:: {module}", "", f".. auto{kind}:: {name}", ""]
        sources[f"docs/{title}.rst"] = "\n".join(lines)
    return sources


def index_of_names() -> str:
    """Return a Markdown table of every name that imports from ``gradlearn``, with its summary."""
    rows = ["## Every name, from A to Z", "", "| Name | Summary |", "| --- | --- |"]
    for module, name, value in sorted(_members("gradlearn"), key=lambda each: each[1].lower()):
        if module == "gradlearn":
            summary = " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())
            rows.append("| `{}` | {} |".format(name, summary.replace("|", r"\|")))
    return "\n".join(rows)


def target_of(code: str, objects: dict[str, str], within: str = "") -> str | None:
    """Find the documented object that a piece of code names, if it plainly names one.

    ``objects`` maps full names to their kinds, and ``within`` is the class being documented.
    """
    if not (match := NAME.fullmatch(code)):
        return None
    name, is_called = match[1], bool(match[2])
    for full in (f"{within}.{name}", name, f"gradlearn.{name}"):
        if full in objects:
            return full
    last = name.rpartition(".")[2]
    found = [full for full in objects if full.endswith(f".{name}")]
    if not found and is_called:  # a method of some instance, as in `tree.solve(b)`
        found = [full for full in objects if full.endswith(f".{last}")]
        found = [full for full in found if objects[full] == "method"]
    if name.islower() and name.isalpha() and not is_called:
        return None  # a plain word is more often an argument or a column
    # The estimators share their methods, and the self-tuned ones have the most to say on them.
    shared = [full for full in found if re.search(r"(Regressor|Classifier)CV\.", full)]
    return found[0] if len(found) == 1 else shared[-1] if shared else None


def link_names(app: Any, page: Any, place: str) -> None:
    """Sphinx's hook: make a link of each piece of inline code that names an object or a page."""
    from docutils import nodes
    from sphinx import addnodes
    from sphinx.util.nodes import make_refnode

    if place.startswith("gallery/"):  # there the names are those of figures and columns
        return
    entries = app.env.get_domain("py").objects
    kinds = {name: entry.objtype for name, entry in entries.items() if not entry.aliased}
    targets = {name: (entry.docname, entry.node_id) for name, entry in entries.items()}
    targets |= {f"{name}.md": (name, "") for name in app.env.found_docs if name.startswith("docs/")}
    for code in list(page.findall(nodes.literal)):
        around, within = code, ""
        while (around := around.parent) is not None:
            if isinstance(around, nodes.reference | nodes.title | addnodes.desc_signature):
                break
            if isinstance(around, addnodes.desc) and around.get("objtype") == "class":
                within = next(iter(around[0]["ids"]), "")
        text = code.astext()
        if around is None and (target := targets.get(target_of(text, kinds, within) or text)):
            link = make_refnode(app.builder, place, *target, [])
            code.parent.replace(code, link)
            link += code


def add_imports(app: Any, kind: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Sphinx's hook: begin an example with the imports that it takes from its own module."""
    starts = [number for number, line in enumerate(lines) if line.lstrip().startswith(">>>")]
    if not starts:
        return
    examples = doctest.DocTestParser().get_examples("\n".join(lines))
    table = symtable.symtable("".join(example.source for example in examples), name, "exec")
    scopes, known = [table, *table.get_children()], vars(inspect.getmodule(value))
    used = {each.get_name() for scope in scopes for each in scope.get_symbols() if each.is_global()}
    used -= {each.get_name() for each in table.get_symbols() if each.is_local()}
    homes = {
        id(found): module for title in reversed(DOCUMENTED) for module, _, found in _members(title)
    }
    indent = lines[starts[0]].partition(">>>")[0]
    for key in sorted(used & known.keys(), reverse=True):
        if inspect.ismodule(found := known[key]):
            line = f"import {found.__name__} as {key}".replace(f" {key} as ", " ")
        else:
            line = f"from {homes.get(id(found), value.__module__)} import {key}"
        lines.insert(starts[0], f"{indent}>>> {line}")


def _members(title: str) -> Iterator[tuple[str, str, Any]]:
    """Yield the module, name and value of each public function and class of a page, once."""
    seen = []
    for module in map(import_module, (title, *DOCUMENTED[title])):
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__]
        # A module that defines nothing public is a list of names from elsewhere.
        for name in own if any(name[0] != "_" for name in own) else dir(module):
            value = getattr(module, name)
            if not name.startswith("_") and callable(value) and value not in seen:
                seen.append(value)
                yield module.__name__, name, value
