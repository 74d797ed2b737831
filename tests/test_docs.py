"""The manual's examples run, and print what the manual says that they print."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import oig
import oig_solvers
from oig.theorems.statements import STATEMENTS
from oig_solvers.engines.registry import ENGINES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, run):
    """`pycon` blocks are doctests, `console` blocks are commands, and named blocks are files."""
    shutil.copy(ROOT / "docs" / "iris.csv", ".")

    names, known, engines = {}, set(STATEMENTS), set(ENGINES)
    for kind, title, text in re.findall(
        r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.M | re.S
    ):
        if "/" in title:
            continue  # a new file of oig's own, tested below
        if title:
            Path(title).write_text(text)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif kind == "console":
            for line, expected in re.findall(r"^\$ oig (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                status = 1 if "FAILS" in expected else 0
                printed = run(*shlex.split(line), status=status)
                assert doctest.OutputChecker().check_output(expected or "...", printed, FLAGS), (
                    printed
                )
    for name in set(STATEMENTS) - known:
        del STATEMENTS[name]
    for name in set(ENGINES) - engines:
        if not ENGINES[name].is_built_in:
            del ENGINES[name]
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """Those that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_names_a_heading_that_exists(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", prose(page)):
        assert anchor in anchors(page.parent / (target or page.name)), f"{target}#{anchor}"


def test_a_new_engine_measure_or_format_is_one_file(tmp_path):
    for package in (oig, oig_solvers):
        shutil.copytree(package.__path__[0], tmp_path / package.__name__)
    page = (ROOT / "docs" / "architecture.md").read_text()
    for path, text in re.findall(r"^```python (\S+)\n(.*?)^```", page, re.M | re.S):
        (tmp_path / path).write_text(text)
    (tmp_path / "g.ring").write_text("a b c d e")
    for arguments, expected in [
        ("orient g.ring --engine second-end", "a subset of 5 vertices (second-end)"),
        ("info cube:2", "Twice"),
    ]:
        command = [sys.executable, "-m", "oig", *arguments.split()]
        assert expected in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    modules = (
        module
        for package in (oig, oig_solvers)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    )
    names = (module.name for module in modules if "__main__" not in module.name)
    as_user = {"__name__": "user"}  # so that an example's statement is not taken for a built-in one
    results = [
        doctest.testmod(importlib.import_module(name), extraglobs=as_user)
        for name in ["oig", *names]
    ]
    assert sum(r.attempted for r in results) > 20
    assert not any(r.failed for r in results)


def test_the_references_are_complete():
    python, theorems = ((ROOT / "docs" / page).read_text() for page in ("python.md", "theorems.md"))
    assert [name for name in oig.__all__ if f"`{name}" not in python] == []
    assert [
        name
        for name, each in STATEMENTS.items()
        if each.is_built_in and f"`{name}`" not in theorems
    ] == []


@pytest.mark.parametrize("n", range(1, 6))
def test_the_published_census(n):
    found = oig.verify(["lemma19", "lemma20"], all_classes=n)
    assert found.holds
    row = f"| {n} | {found.classes:,} | `{found['lemma20'].ratio['value']}`"
    assert row in (ROOT / "docs" / "theorems.md").read_text()
