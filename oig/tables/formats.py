"""A sheet as LaTeX, Markdown or CSV."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

from oig.checker import exact_and_quick
from oig.io.output import write_csv, writing
from oig.io.text import Source
from oig.markup import latex
from oig.tables.sheet import Cell, Math, Sheet, value

_LINES_A_PART = 30  # a tabular cannot break across pages, so a longer table is several
_LONGEST_LINE = 30  # characters of a cell in LaTeX; a longer one wraps
_LONGEST_CELL = 200  # characters; a CSV cuts nothing
_NOTE_WIDTH = 76
# Only TeX knows how wide a table is, and how wide the page.
_AT_MOST_A_LINE = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
# Marks of style, and the starts of links. A bracket of numbers is neither.
_MARKDOWN_SIGNS = re.compile(r"[\\`*_<>|&~$@]|\[(?![-\d])|(?<=\])[(\[]|:(?=//)")


def _shown(cell: Cell) -> str | Math:
    """Text or mathematics."""
    match cell:
        case None:
            return "–"
        case bool():
            return "yes" if cell else "no"
        case str():
            return cell if len(cell) <= _LONGEST_CELL else f"{cell[:_LONGEST_CELL]}…"
        case Math():
            return cell
        case _:
            return value(cell)


def _plain(cell: Cell) -> str:
    shown = _shown(cell)
    return shown.text if isinstance(shown, Math) else shown


def _one_line(text: str) -> str:
    """With line breaks and other control characters spelt out."""
    return "".join(each if each.isprintable() else f"[U+{ord(each):04X}]" for each in text)


def _write_lines(path: Source, lines: Iterable[str]) -> None:
    with writing(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def _write_latex(sheet: Sheet, path: Source) -> None:
    _write_lines(path, _latex_lines(sheet))


def _latex_lines(sheet: Sheet) -> Iterator[str]:
    yield from (f"% {_one_line(line)}" for line in sheet.question)
    yield r"% Needs \usepackage{booktabs,graphicx}."
    for place, rows in enumerate(_parts(sheet.rows)):
        if place:
            yield ""
        yield from _tabular(sheet, rows)


def _parts(rows: Sequence[Sequence[Cell]]) -> Iterator[Sequence[Sequence[Cell]]]:
    """Runs of rows that each fit on a page."""
    start = 0
    lines = 0
    for place, row in enumerate(rows):
        height = math.ceil(max(len(_plain(cell)) for cell in row) / _LONGEST_LINE)
        if place > start and lines + height > _LINES_A_PART:
            yield rows[start:place]
            start = place
            lines = 0
        lines += height
    yield rows[start:]


def _tabular(sheet: Sheet, rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    width = len(sheet.headings)
    yield rf"\noindent\resizebox{{{_AT_MOST_A_LINE}}}{{!}}{{%"
    yield r"\renewcommand{\arraystretch}{1.25}%"  # or the fractions of two rows touch
    yield rf"\begin{{tabular}}{{@{{}}{'l' * width}@{{}}}}"
    yield r"\toprule"
    yield _latex_row(sheet.headings)
    yield r"\midrule"
    yield from map(_latex_row, rows)
    yield r"\bottomrule"
    # The notes are inside, so that no paper shows the numbers without them.
    across = rf"\multicolumn{{{width}}}{{@{{}}l@{{}}}}"
    for note in sheet.notes:
        for line in textwrap.wrap(_one_line(note), _NOTE_WIDTH):
            yield rf"{across}{{\footnotesize {latex(line)}}} \\[-0.8ex]"
    yield r"\end{tabular}}%"


def _latex_row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_cell(cell: Cell) -> str:
    shown = _shown(cell)
    if isinstance(shown, Math):
        tex = f"${shown.tex}$" if shown.tex else ""
        breakable = tex.replace(r"\ ", r"\ \allowbreak ")
    else:
        tex = latex(shown)
        breakable = tex.replace(",", r",\hspace{0pt}")
    if len(_plain(cell)) <= _LONGEST_LINE or not isinstance(cell, str | Math):
        return tex
    return rf"\parbox[t]{{14em}}{{\raggedright {breakable}\strut}}"


def _write_markdown(sheet: Sheet, path: Source) -> None:
    lines = [line for each in sheet.question for line in (_markdown(each), "")]
    lines.append(_markdown_row(sheet.headings))
    lines.append(_markdown_row(["---"] * len(sheet.headings)))
    lines += map(_markdown_row, sheet.rows)
    lines += [line for note in sheet.notes for line in ("", _markdown(note))]
    _write_lines(path, lines)


def _markdown_row(cells: Sequence[Cell]) -> str:
    return f"| {' | '.join(_markdown(_plain(cell)) for cell in cells)} |"


def _markdown(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", _one_line(text))


def _write_csv(sheet: Sheet, path: Source) -> None:
    with exact_and_quick():  # a fraction may have more digits than Python writes by default
        write_csv(path, [*sheet.records[:1], *(record.values() for record in sheet.records)])


WRITERS: dict[str, Callable[[Sheet, Source], None]] = {
    ".tex": _write_latex,
    ".csv": _write_csv,
    ".md": _write_markdown,
}
