"""The site: the chapters, the manual and the docstrings, laid out for Sphinx and built by it.

Every page has a place in the project, where its links work, and another in the site. Laying it
out rewrites its links from the one to the other.
"""

import json
import os
import posixpath
import re
import shutil
import sys
from itertools import groupby
from pathlib import Path

import agreement
import citations
import docstrings
import gallery

# The manual's pages in reading order; any other in docs/ follows them.
MANUAL = """own-data walkthrough results-folder files answers survival method self-tuning
    related-methods graphs extensions figures your-method workflow benchmarks
    talk""".split()  # noqa: SIM905
REFERENCE = ["api", *docstrings.DOCUMENTED, "glossary", "data", "upgrading", "bibliography"]
UNLISTED = {"orphan": True, "nosearch": True}
WRITTEN_BY_A_RUN = ("figures/", "notebooks/executed/", "docs/results.md")
LINK = re.compile(r"(!?)\[((?:[^][]|!\[[^]]*\]\([^)]*\))*)\]\((?!\w+:|#)([^)#\s]+)(#[^)\s]*)?\)")
SCRIPT = re.compile(rf"notebooks/({'|'.join(gallery.SCRIPTS)})/(\w+)\.py")
# Cells that only call a chapter's scripts. A call's further lines are indented, or close it.
BOOKKEEPING = re.compile(
    r"(chapter\.(show|state|tabulate)\(.*(\n([ )].*)?)*)+|.*\n+chapter = Chapter\(.*"
)
CODE = re.compile(r"(^```.*?^```)", re.DOTALL | re.MULTILINE)


class Site:
    """The pages for the given runs, whose results are under ``root``."""

    def __init__(self, root: Path, runs: list[dict], summary: str) -> None:
        self.root, self.runs, self.summary = root, runs, summary
        self.source = root / "build" / "site"
        # A run on the bundled data leaves the contents where the one on the originals is at hand.
        names = {run["name"] for run in runs}
        self.listed = [run for run in runs if run.get("stands_in_for") not in names]
        self.illustrated = [run for run in runs if gallery.has_figures(root, run["name"])]
        docs = {path.as_posix() for path in Path("docs").glob("*.md")} | {"docs/results.md"}
        self.docs = sorted(docs)
        self.places = {"README.md": "index.md", "data/README.md": "docs/data.md"}
        self.places |= {name: name for name in self.docs}
        for name in (run["name"] for run in runs):
            self.places[f"notebooks/executed/{name}.ipynb"] = f"{name}.ipynb"
        for name in (run["name"] for run in self.illustrated):
            self.places[f"figures/{name}/README.md"] = f"gallery/{name}.md"
        self.coded = {run["chapter"]: run for run in self.illustrated}

    def build(self, cores: int) -> list[Path]:
        """Write ``report/``, and return its pages. Sphinx's warnings go to ``build/site.log``."""
        from sphinx.application import Sphinx
        from sphinx.util.console import nocolor

        nocolor()
        self._lay_out()
        report, log = self.root / "report", self.root / "build" / "site.log"
        for page in _pages(report):
            page.unlink()
        for folder in ("_images", "_downloads"):
            shutil.rmtree(report / folder, ignore_errors=True)
        with log.open("w", encoding="utf-8") as warnings:
            cache = self.root / "build" / "site-cache" / "doctrees"
            folders = (self.source, "workflow/site", report, cache)
            sphinx = Sphinx(*folders, "html", status=None, warning=warnings, parallel=cores)
            sphinx.build(force_all=True)
        if count := len(log.read_text(encoding="utf-8").splitlines()):
            print(f"The site was built with {count} lines of warnings: see {log}", file=sys.stderr)
        return _pages(report)

    def _lay_out(self) -> None:
        pages = {place: self._page(origin) for origin, place in self.places.items()}
        pages["index.md"] += self._contents()
        details = [
            f"{run['title']} <{run['name']}>" for run in self.illustrated if run in self.listed
        ]
        overview = gallery.gallery_page(self.root, self.listed)
        pages["gallery/index.md"] = self._relink(overview, "", "gallery/index.md")
        pages["gallery/index.md"] += _toctree("", details)
        for chapter, run in self.coded.items():
            place = f"gallery/{chapter}-code.md"
            pages[place] = _unlisted(self._relink(gallery.code_page(run), "", place))
        compared = agreement.page(self.summary, [run["name"] for run in self.runs])
        pages["docs/agreement.md"] = self._relink(compared, "", "docs/agreement.md")
        listed = citations.listed(set(citations.entries()))
        pages["docs/bibliography.md"] = f"# Bibliography\n\n{listed}\n"
        pages["docs/api.md"] += f"\n{docstrings.index_of_names()}\n"
        pages |= docstrings.pages()
        for path in self.source.rglob("*.*"):
            if path.relative_to(self.source).as_posix() not in pages:
                path.unlink()
        for place, text in pages.items():
            path = self.source / place
            # Sphinx reads again only the files that were touched.
            if not path.is_file() or path.read_text(encoding="utf-8") != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")

    def _page(self, origin: str) -> str:
        name = Path(origin).parent.name if origin.startswith("figures/") else Path(origin).stem
        run = next((run for run in self.runs if run["name"] == name), {})
        if origin.endswith(".ipynb"):
            return self._chapter(origin, run)
        if origin.startswith("figures/"):
            text = gallery.details_page(self.root, run)
            if run not in self.listed:
                text = _unlisted(text)
        else:
            text = self._file(origin).read_text(encoding="utf-8")
        return self._relink(text, origin, self.places[origin])

    def _chapter(self, origin: str, run: dict) -> str:
        """Fold the bookkeeping cells, and link each figure to its code and tables."""
        notebook, place = json.loads(self._file(origin).read_bytes()), self.places[origin]
        for cell in notebook["cells"]:
            source, tags = "".join(cell["source"]), cell["metadata"].setdefault("tags", [])
            if cell["cell_type"] == "markdown":
                cell["source"] = self._relink(source, origin, place)
            elif "parameters" in tags or "injected-parameters" in tags:
                what = "default parameters" if "parameters" in tags else "parameters of this run"
                tags.append("hide-input")
                cell["metadata"]["mystnb"] = {"code_prompt_show": f"Show the {what}"}
            elif BOOKKEEPING.fullmatch(source):
                tags.append("remove-input")
            elif re.search(r"\b(chapter|record)\.\w+\(", source):
                tags.append("hide-input")
            for output in cell.get("outputs", []):
                if "text/markdown" in (data := output.get("data", {})):
                    text = "".join(data["text/markdown"])
                    if figure := output["metadata"].get("caption"):
                        cell["metadata"]["mystnb"] = {"image": {"alt": f"The figure {figure}"}}
                        details = f"/figures/{run['name']}/README.md#figure-{figure}"
                        text = f"{{.figure-caption}}\n{text} [Code and tables]({details})"
                    data["text/markdown"] = self._relink(text, origin, place)
        cells = notebook["cells"]
        if cells and cells[0]["cell_type"] == "markdown" and cells[0]["source"].startswith("# "):
            if run.get("stands_in_for"):
                title, _, rest = cells[0]["source"].partition("\n")
                cells[0]["source"] = f"{title}, bundled data\n{rest}"
        else:
            title = {"cell_type": "markdown", "id": "title", "metadata": {}}
            cells.insert(0, title | {"source": f"# {run['title']}"})
        if run not in self.listed:
            notebook["metadata"] |= UNLISTED
        return json.dumps(notebook)

    def _relink(self, markdown: str, origin: str, place: str) -> str:
        """Point links at the site's pages, or at files for Sphinx to copy; drop dead ones."""

        def moved(match: re.Match) -> str:
            bang, text, target, anchor = match.groups("")
            text = LINK.sub(moved, text)
            name = posixpath.normpath(posixpath.join("/", posixpath.dirname(origin), target))[1:]
            name = re.sub(r"^notebooks/(?=\w+\.ipynb$)", "notebooks/executed/", name)
            if (script := SCRIPT.fullmatch(name)) and script[2] in self.coded:
                path, anchor = self.source / f"gallery/{script[2]}-code.md", f"#{script[1]}"
            elif name == citations.BIBLIOGRAPHY:
                path = self.source / "docs/bibliography.md"
            elif name in self.places:
                path = self.source / self.places[name]
            elif name.endswith(".ipynb") or not (path := self._file(name)).is_file():
                return "" if bang else text
            address = Path(os.path.relpath(path, (self.source / place).parent)).as_posix()
            return f"{bang}[{text}]({address}{anchor})"

        pieces = CODE.split(markdown)
        return "".join(each if n % 2 else LINK.sub(moved, each) for n, each in enumerate(pieces))

    def _file(self, name: str) -> Path:
        return self.root / name if name.startswith(WRITTEN_BY_A_RUN) else Path(name)

    def _contents(self) -> str:
        trees = [_toctree("At a glance", ["docs/results", "gallery/index", "docs/agreement"])]
        for part, runs in groupby(self.listed, key=lambda run: run["part"]):
            trees.append(_toctree(part, [f"{run['title']} <{run['name']}>" for run in runs]))
        present = [Path(name).stem for name in self.docs]
        others = [name for name in present if name not in [*MANUAL, *REFERENCE, "results"]]
        manual = [name for name in MANUAL if name in present] + others
        for caption, names in {"Manual": manual, "Reference": REFERENCE}.items():
            trees.append(_toctree(caption, [f"docs/{name}" for name in names]))
        return "".join(trees)


def _pages(report: Path) -> list[Path]:
    return sorted(
        page for top in (".", "docs", "gallery") for page in (report / top).glob("*.html")
    )


def _unlisted(markdown: str) -> str:
    return f"---\n{json.dumps(UNLISTED)}\n---\n\n{markdown}"


def _toctree(caption: str, entries: list[str]) -> str:
    options = ":hidden:\n" + (f":caption: {caption}\n" if caption else "")
    return "\n\n```{toctree}\n" + options + "\n" + "\n".join(entries) + "\n```\n"
