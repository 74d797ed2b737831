"""LaTeX: one `tabular` or matrix, or just its rows."""

import re

from oig.exact import as_number
from oig.io.format import File, Format
from oig.io.table import Table
from oig_solvers.support.errors import InputError

_GRID = r"(?:tabular[x*]?|longtable|array|(?:small|[pbBvV])?matrix\*?)"
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"  # with two more levels inside
_OPTION = r"\[[^][&\\]*+\]"
_BEGIN = re.compile(rf"\\begin\{{({_GRID})\}}")
_LAYOUT = rf"\s*+(?:{_OPTION})?\s*+{_GROUP}"
_ARGUMENTS = {  # what follows `\begin{…}`, where anything does
    "tabular": _LAYOUT,
    "longtable": _LAYOUT,
    "array": _LAYOUT,
    "tabular*": _LAYOUT * 2,
    "tabularx": _LAYOUT * 2,
}
_TRANSPOSED = re.compile(r"\s*+(\\right\s*+\\?.)?[\s}]*+[\^']")
_ESCAPE_OR_COMMENT = re.compile(r"(\\.)|%.*")
_BREAK = re.compile(
    r"(?P<row>\\\\(?:\[-?[\d.]+\w\w\])?|\\cr\b|\\tabularnewline\b|\Z)|\\.|(?P<cell>&)"
)

_DOTS = re.compile(r"\\[lcvdh]?dots|\.\.\.|[…\u22ee-\u22f1]")
_RULES = re.compile(
    rf"""\\(?: (?:hline|hdashline|endhead|(?:top|mid|bottom)rule|addlinespace) \b (?:{_OPTION})?
            | (?:cline|cmidrule|rowcolor|cellcolor) (?:{_OPTION})? (?:\(\w*\))? {_GROUP} )""",
    re.VERBOSE,
)
_DRESS = re.compile(
    rf"""(\\[$&%\#_{{}}])  # an escaped character stays
      | \\(?: [,;:!() ] | q?quad\b | (?:h?phantom|(?:text)?color|multicolumn\{{1\}}) {_GROUP}
            | (?: (?:text|math)(?:bf|it|rm|sf|tt)? | bf | bm | boldsymbol | emph | underline ) \b )
      | [$~]""",
    re.VERBOSE,
)
_FRACTION = re.compile(r"([-+]?)\\[dt]?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_ESCAPE_OR_BRACE = re.compile(r"\\([$&%#_{}])|[{}]")
_STRUCTURE = re.compile(r"\\(multi\w+|begin|end\w*|caption|\w*(line|rule|skip|space))\b")
_SYMBOLS = {r"\ast": "*", r"\star": "*"}


def read_table(file: File) -> Table:
    text = _ESCAPE_OR_COMMENT.sub(r"\1", re.sub(r"\r\n?", "\n", file.text))
    environment, start, end = _find_grid(text, file.name)
    body = _RULES.sub(lambda rule: "\n" * rule[0].count("\n"), text[start:end])
    table = _split(body, 1 + text.count("\n", 0, start), file.name)
    table.rows = table.parse(lambda row: list(map(_plain, row)))
    if not any(map(any, table.rows)):
        raise InputError(f"{file.name} has no rows")
    is_numeric = all(as_number(cell) is not None for row in table.rows for cell in row)
    if "matrix" in environment and is_numeric:
        table.has_header = False
        table.has_row_names = False
    return table


def _find_grid(text: str, name: str) -> tuple[str, int, int]:
    """The environment, which bare rows lack, and where its rows start and end."""
    begins = list(_BEGIN.finditer(text))
    if not begins:
        if "&" not in text and "\\\\" not in text:
            raise InputError(f"{name} has no LaTeX rows, such as 0 & 1 \\\\")
        return "", 0, len(text)
    if len(begins) > 1:
        raise InputError(f"{name} has {len(begins)} tables or matrices; keep one")

    (begin,) = begins
    environment = begin[1]
    usual = f"(?:{_OPTION})?" if environment.endswith("*") else ""
    arguments = re.compile(_ARGUMENTS.get(environment, usual)).match(text, begin.end())
    closing = f"\\end{{{environment}}}"
    end = text.find(closing, begin.end())
    if arguments is None or end < 0:
        raise InputError(f"{name}: the {environment} lacks its column layout or its {closing}")
    if _TRANSPOSED.match(text, end + len(closing)):
        raise InputError(f"{name}: the matrix is transposed or raised to a power; write it out")
    return environment, arguments.end(), end


def _split(body: str, line: int, name: str) -> Table:
    """The cells as they were typed. `body` starts on that line."""
    rows = []
    lines = []
    row: list[str] = []
    start = 0
    for mark in _BREAK.finditer(body):
        if mark.lastgroup is None:
            continue
        cell = body[start : mark.start()]
        start = mark.end()
        row.append(cell.strip())
        if mark.lastgroup == "row":
            if any(row):
                rows.append(row)
                lines.append(line + cell.rstrip().count("\n"))
            row = []
        line += cell.count("\n")
    return Table(name, rows, lines, separator="&")


def _plain(cell: str) -> str:
    """A cell as it would be typed in a plain table."""
    if _DOTS.search(cell):
        raise InputError("dots stand for entries that were left out; write them all")
    if "\n" in cell:
        raise InputError("a cell spans lines; end each row with \\\\")
    text = _DRESS.sub(r"\1", cell).strip()
    if structure := _STRUCTURE.search(text):
        raise InputError(f"oig does not read {structure[0]}; write one plain entry a cell")
    if fraction := _FRACTION.fullmatch(text):
        sign, above, digit_above, below, digit_below = fraction.groups()
        return f"{sign}{above or digit_above}/{below or digit_below}"
    text = _ESCAPE_OR_BRACE.sub(r"\1", text).strip()
    return _SYMBOLS.get(text, text)


_OPENING = r"\\(?:documentclass|begin\{|hline|toprule)"
_FIRST_ROW = r"[^&\r\n]*+&[^\r\n]*?\\\\(?:\[\w+\])?[ \t]*+(?:\\[a-z]+[ \t]*+)*+(?:[%\r\n]|\Z)"

FORMAT = Format(
    "LaTeX",
    (".tex",),
    banner=(
        r"(?:\s*+%[^\r\n]*+)*+\s*+"
        rf"(?:{_OPENING}|{_FIRST_ROW}|(?:\\\[|\$\$|\\centering)?\s*+[^\r\n]*?\\begin\{{{_GRID}\}})"
    ),
    read_table=read_table,
)
