"""Write tutorial.ipynb from tutorial.md: `python docs/notebook.py`."""

import doctest
import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PAGE = Path(__file__).with_name("tutorial.md")
NOTEBOOK = PAGE.with_suffix(".ipynb")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```\n", re.M | re.S)


def notebook():
    page = PAGE.read_text(encoding="utf-8")
    cells = []
    done = 0
    for block in _BLOCK.finditer(page):
        cells.append(new_markdown_cell(page[done : block.start()].strip()))
        cells += map(new_code_cell, _sources(*block.groups()))
        done = block.end()
    cells.append(new_markdown_cell(page[done:].strip()))
    cells = [cell for cell in cells if cell.source]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # a random one would change the file each time
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def _sources(kind, file, text):
    """A block's cells. A cell shows only its last value, so each value ends one."""
    if file:
        yield f"%%writefile {file}\n{text}".strip()
    elif kind == "console":
        yield from (f"!{command}" for command in re.findall(r"^\$ (.*)", text, re.M))
    else:
        source = ""
        for example in doctest.DocTestParser().get_examples(text):
            source += example.source
            if example.want:
                yield source.strip()
                source = ""
        yield source.strip()


if __name__ == "__main__":
    nbformat.write(notebook(), NOTEBOOK)
