"""A matrix as Python, numpy, Sage, MATLAB, Mathematica or R prints it. Nothing is evaluated.

They have three layouts between them: one literal in brackets; one row a line, in brackets or before
a semicolon; and bare columns, which R and MATLAB wrap into blocks.
"""

import re
from dataclasses import dataclass, field

from oig.exact import as_number
from oig.io.format import File, Format
from oig.io.table import Table
from oig.io.tables.parsing import parse_table
from oig.labels import STAR
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

_DEEPEST = 8  # brackets and calls; a matrix needs four
_WRAPPED_LINE = 50  # characters from which on a line may have been wrapped; numpy's hold 75

# The pieces of the banner. Their quantifiers never backtrack, as every file of text meets them.
_END = r"[ \t]*+(?:(?:#|%|//)[^\r\n]*+)?(?:[\r\n]|\Z)"
_PROMPT = r"(?:>{1,3}|sage:|In ?\[\d+\]:=?)(?!\S)[^\r\n]*+"
_SKIPPED = rf"(?:\s*+(?:(?:#|%|//|```)[^\r\n]*+|{_PROMPT}))*+\s*+"
_ASSIGNMENT = r"(?:Out\[\d+\][:=]|[A-Za-z_]\w*+[ \t]*+=)"
_CALL = r"(?:\w++\.)?(?:(?:as)?[Aa]rray|[Mm]atrix|MatrixForm|tensor|logical)\((?:[ZQ]{2},)?"

_TITLES = rf"(?:[^][(){{}};\r\n][^][;{{}}\r\n]*+[\r\n]{_SKIPPED}){{0,5}}+"
_ROW = r"[\[(]{1,2}+([^][()\r\n]++)[\])]{1,2}+[ \t]*+[,;]?"
_BRACKETED = rf"{_ROW}{_END}{_SKIPPED}"
_ENDED = rf"[^][(){{}};\r\n]++;{_END}{_SKIPPED}"
_ROW_A_LINE = (  # `File.start` may end inside a row
    rf"{_SKIPPED}{_TITLES}"
    rf"(?:(?:{_BRACKETED})++(?:[\[(][^][()\r\n]*+)?\Z|(?:{_ENDED})++[^][;{{}}\r\n]*+{_SKIPPED}\Z)"
)

_SIZE = r"(\d{1,9})(?:x|×|\xc3\x97)(\d{1,9}) \w+ (?:array|matrix)"  # the × also as two bytes
_SPAN = r"Columns? (\d{1,9})(?: (?:through|and) (\d{1,9}))?:?"
_SCALE = r"1\.0+e[-+]\d+ \*"
_DISPLAY = (
    rf"{_SKIPPED}(?:{_ASSIGNMENT}{_END}\s*+(?:{_SIZE}|[-\d][-+\d.e \t]*+)"
    rf"|(?:{_ASSIGNMENT}\s*+)?(?:{_SPAN}|{_SCALE})){_END}"
)
_R_PRINT = rf"{_SKIPPED}(?:\[,\d+\]|[^\r\n]*+\s*+\[\d+,\][ \t]++\S)"

# An edge between tuples, such as `((0, 1), 2) ((0, 1), 3)`, goes on after its first name.
_FLAT = r"[^][()\r\n]"
_TUPLE = rf"[\[(](?:{_FLAT}|[\[(](?:{_FLAT}|[\[(]{_FLAT}*+[\])])*+[\])])*+[\])]"
_EDGE = rf"{_TUPLE}[ \t,;|]++[\w\[(]"
_LITERAL = (
    rf"{_SKIPPED}(?:{_ASSIGNMENT}\s*+(?:{_CALL}|[\[({{])|{_CALL}|[\w.]++\(\[\s*+\[|\{{\s*+\{{"
    rf"|(?!{_EDGE})[\[(]{_SKIPPED}(?:{_CALL}|[\[({{])"
    rf"|\[[^][]*+(?:\Z|\][';.\w]*+{_SKIPPED}\Z))"
)

_CUT = re.compile(r"\.\.\.|[…\u22ef\u22ee]|<<\d+>>|\[ reached ")
_ROW_DRESS = re.compile(rf"(?:^[ \t]*+{_ROW}|;)(?={_END})", re.MULTILINE)
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(?:u?int|float|str_)\d*+\(([^()\n]*+)\)|(True|False)_)")
_TOKEN = re.compile(
    rf"""(?P<skip> [^\S\n]++ | (?:\#|%|//|```).* | ,\s*+dtype=(?:'[^'\n]*+'|[\w.]++) )
       | (?P<open> {_CALL} | [\[({{] )
       | (?P<applied> \}} \s*+ // \s*+ (?!MatrixForm\s*$) \w* )  # a function, in Mathematica
       | (?P<close> [\])}}] )
       | (?P<mark> [,;\n] )
       | (?P<cell> '[^'\\\n]*+' | "[^"\\\n]*+" | [^][(){{}}\s,;'"\#%=:|\\]++ )
       | (?P<stray> . )""",
    re.VERBOSE,
)
_PARTNERS = {"[": "]", "(": ")", "{": "}"}
_R_CELL = re.compile(r'"[^"]*"|\S+')
_R_ROW = re.compile(r"\[\d+,\]")

_Rows = list[tuple[int, list[str]]]  # each with its line


@dataclass
class _Group:
    """What stands between a pair of brackets."""

    opening: str
    line: int
    groups: list[_Group] = field(default_factory=list)
    tokens: list[tuple[int, str]] = field(default_factory=list)  # cells and marks, with their lines


def read_table(file: File) -> Table:
    text = re.sub(r"\r\n?", "\n", file.text)
    text = re.sub(rf"(?m)^{_PROMPT}", "", text)
    try:
        _refuse_cut(text)
        if re.match(_R_PRINT, text):
            return _r_table(text, file.name)
        if re.match(_DISPLAY, text):
            return _table(file.name, *_joined(_matlab_blocks(text)))
        if re.match(_LITERAL, text):
            return _table(file.name, _literal_rows(text))
        # One row a line is a plain table, once its brackets and final semicolons are gone.
        table = parse_table(_ROW_DRESS.sub(r"\1", text), file.name)
        return table if ";" in text else _unnamed_if_numbers(table)
    except _Malformed as error:
        line, cause = error.args
        raise InputError(f"{file.name}, line {line}: {cause}") from None


class _Malformed(Exception):
    """Its arguments are a line and a cause."""


def _refuse_cut(text: str) -> None:
    for line, content in enumerate(text.split("\n"), 1):
        if cut := _CUT.search(re.split("#|%|//", content)[0]):
            cause = f"{cut[0].strip()!r} shows that the matrix was cut short or a line was broken"
            raise _Malformed(line, f"{cause}; print it in full, or save it as .csv")


def _table(name: str, rows: _Rows, notes: tuple[str, ...] = ()) -> Table:
    cells = [[_unquoted(cell) for cell in row] for _, row in rows]
    if not cells or not all(cells):
        raise InputError(f"{name} has no rows, or an empty one")
    table = Table(name, cells, [line for line, _ in rows], notes=notes)
    table.require_rectangle()
    return _unnamed_if_numbers(table)


def _unnamed_if_numbers(table: Table) -> Table:
    """A matrix of nothing but numbers has no names. One with text is left to the rules."""
    if all(cell == STAR or as_number(cell) is not None for cell in set().union(*table.rows)):
        table.has_header = False
        table.has_row_names = False
    return table


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\""
    return cell[1:-1].strip() if is_quoted else cell


def _literal_rows(text: str) -> _Rows:
    matrix = _parsed(text)
    if not matrix.groups:
        rows = _flat_rows(matrix)
    elif any(token not in ",;\n" for _, token in matrix.tokens):
        raise _Malformed(matrix.line, "this list mixes rows and single entries")
    else:
        rows = [(group.line, _row(group)) for group in matrix.groups]
    has_braces = any(group.opening == "{" for group in (matrix, *matrix.groups))
    are_rows = len({len(row) for _, row in rows}) == 1
    if has_braces and not (are_rows and any(len(set(row)) < len(row) for _, row in rows)):
        cure = "write rows in square brackets, or use HypothesisClass.from_sets or from_masks"
        raise _Malformed(matrix.line, f"these may be sets, which are not a table; {cure}")
    return rows


def _parsed(text: str) -> _Group:
    """The one literal in the text, less the calls around it and around its rows."""
    text = _NUMPY_SCALAR.sub(r"\1\2", text)
    preamble = re.match(rf"{_SKIPPED}{_ASSIGNMENT}?", text)
    start = preamble.end() if preamble else 0
    line = 1 + text.count("\n", 0, start)
    stack = [_Group("", line)]
    for token in _TOKEN.finditer(text, start):
        kind = token.lastgroup
        if kind == "open":
            stack.append(_Group(token[0], line))
        elif kind == "close" and _closes(token[0], stack[-1]):
            closed = stack.pop()
            is_call = closed.opening not in _PARTNERS
            stack[-1].groups.append(_only_group(closed) if is_call else closed)
        elif kind in ("cell", "mark"):
            stack[-1].tokens.append((line, token[0]))
        elif kind != "skip":
            raise _Malformed(line, f"{token[0]!r} is out of place in a matrix")
        if len(stack) > _DEEPEST:
            raise _Malformed(line, "the brackets are nested too deeply for a matrix")
        line += token[0].count("\n")
    if len(stack) > 1:
        raise _Malformed(stack[-1].line, f"{stack[-1].opening!r} is never closed")
    return _only_group(stack[0])


def _closes(bracket: str, group: _Group) -> bool:
    return bool(group.opening) and bracket[0] == _PARTNERS.get(group.opening, ")")


def _only_group(outer: _Group) -> _Group:
    """Anything beside the matrix may be an operation on it, as `.T` is."""
    for line, token in outer.tokens:
        if token not in ",;\n":
            raise _Malformed(line, f"{token!r} stands beside the matrix; leave just the matrix")
    if len(outer.groups) != 1:
        raise _Malformed(outer.line, "expected one matrix, with one pair of brackets around it")
    return outer.groups[0]


def _row(group: _Group) -> list[str]:
    """An inner list is one row, over however many lines it was wrapped."""
    tokens = [token for _, token in group.tokens if token != "\n"]
    if group.groups or ";" in tokens:
        raise _Malformed(group.line, "this is nested too deeply: a row holds single entries")
    return _cells(tokens)


def _flat_rows(group: _Group) -> _Rows:
    """In MATLAB's literal, a semicolon or a new line ends a row."""
    parts: _Rows = []
    is_open = False
    for line, token in group.tokens:
        if token in ";\n":
            is_open = False
        elif is_open:
            parts[-1][1].append(token)
        else:
            parts.append((line, [token]))
            is_open = True
    if len(parts) > 1 and all(token != ";" for _, token in group.tokens):
        _, first = parts[0]
        if first[-1] == "," or len(" ".join(first)) >= _WRAPPED_LINE:
            cause = "these lines may be rows, or one list that was wrapped"
            raise _Malformed(group.line, f"{cause}; end each row with a semicolon")
    return [(line, _cells(tokens)) for line, tokens in parts]


def _cells(tokens: list[str]) -> list[str]:
    """Commas part the cells if there are any, and otherwise white space does."""
    if "," not in tokens:
        return tokens
    cells = [""]
    for token in tokens:
        if token == ",":
            cells.append("")
        else:
            cells[-1] = f"{cells[-1]} {token}".lstrip()
    return cells if cells[-1] else cells[:-1]


def _filled_lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(line, content) for line, content in lines if not re.fullmatch(_SKIPPED, content)]


def _matlab_blocks(text: str) -> list[_Rows]:
    """Each block of columns, checked against what MATLAB says of its size."""
    lines = _filled_lines(text)
    if re.fullmatch(_ASSIGNMENT, lines[0][1]):
        del lines[0]
    size = re.fullmatch(_SIZE, lines[0][1])
    blocks: list[_Rows] = [[]]
    width = 0  # of the blocks that have been announced
    expected = None  # of the rows in this block
    for line, content in lines[1:] if size else lines:
        if span := re.fullmatch(_SPAN, content):
            if int(span[1]) != width + 1:
                raise _Malformed(line, f"column {width + 1} should come next")
            expected = int(span[2] or span[1]) - width
            width += expected
            blocks.append([])
        elif re.fullmatch(_SCALE, content):
            raise _Malformed(line, "the entries are scaled and rounded; save them with writematrix")
        elif expected not in (None, len(content.split())):
            raise _Malformed(line, f"the heading of this block promises {expected} entries a row")
        else:
            blocks[-1].append((line, content.split()))
    if not blocks[0] and len(blocks) > 1:
        del blocks[0]
    if size:
        shape = (len(blocks[0]), sum(len(block[0][1]) for block in blocks if block))
        if shape != (int(size[1]), int(size[2])):
            raise _Malformed(lines[0][0], f"what follows is {shape[0]} by {shape[1]}")
    return blocks


def _r_table(text: str, name: str) -> Table:
    """R heads every block and every row, with names or else with `[,1]` and `[1,]`."""
    lines = [(line, _R_CELL.findall(content)) for line, content in _filled_lines(text)]
    if len(lines) < 2:
        raise InputError(f"{name} has no rows")
    has_header = not lines[0][1][0].startswith("[,")
    has_row_names = _R_ROW.fullmatch(lines[1][1][0]) is None
    blocks: list[_Rows] = []
    stubs: list[list[str]] = []  # what stands before the rows, in each block
    for line, cells in lines:
        is_heading = not _R_ROW.fullmatch(cells[0]) if has_header else cells[0].startswith("[,")
        if is_heading or not blocks:
            blocks.append([(line, cells)])
            stubs.append([""])
        else:
            blocks[-1].append((line, cells[1:]))
            stubs[-1].append(cells[0])
    for block, stub in zip(blocks, stubs, strict=True):
        if stub != stubs[0]:
            raise _Malformed(block[0][0], "this block has other rows than the first")

    rows, notes = _joined(blocks)
    line, heading = rows[0]
    if not has_header and heading != [f"[,{j + 1}]" for j in range(len(heading))]:
        raise _Malformed(line, "the columns do not run from [,1] without a gap")
    if has_row_names:
        rows = [(line, [stub, *row]) for stub, (line, row) in zip(stubs[0], rows, strict=True)]
    table = _table(name, rows if has_header else rows[1:], notes)
    table.has_header = has_header
    table.has_row_names = has_row_names
    return table


def _joined(blocks: list[_Rows]) -> tuple[_Rows, tuple[str, ...]]:
    """Blocks of columns side by side, and a note that says so."""
    first, *others = blocks
    for block in blocks:
        if len(block) != len(first) or len({len(row) for _, row in block}) > 1:
            line = (block or first)[0][0]
            raise _Malformed(line, "the rows from here on differ in length or in number")
    for block in others:
        for (_, row), (_, more) in zip(first, block, strict=True):
            row.extend(more)
    notes = (f"{counted(len(blocks), 'block')} of columns joined",) if others else ()
    return first, notes


FORMAT = Format(
    "printed matrix",
    (".m", ".wl"),
    banner=f"{_LITERAL}|{_ROW_A_LINE}|{_DISPLAY}|{_R_PRINT}",
    read_table=read_table,
)
