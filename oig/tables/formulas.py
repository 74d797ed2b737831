"""A claim such as `Φ ≤ 16·√(n·VC)` in LaTeX's math mode.

Claims may be users' own, so any text must compile, and none of it may become a command.
"""

import re
from collections.abc import Iterator

from oig.markup import SYMBOLS, latex

_TILDE = "\N{COMBINING TILDE}"
_TOKEN = re.compile(
    rf"""
    (?P<opening> (?:√|sqrt|\^)\( )
    | (?P<subscripted> [A-Za-z]_[A-Za-z0-9] (?![A-Za-z0-9_]) )
    | (?P<word> [A-Za-z][A-Za-z0-9_'’]+ (?:-[A-Za-z]{{2,}})* )
    | (?<=ε) -[a-z]{{2,}} | (?<=ε/2) -[a-z]{{2,}}  # the hyphen of ε-representative is no minus
    | (?P<accented> [A-Za-z]{_TILDE} )
    | (?P<fraction> (?<==\ ) [0-9]+/[0-9]+ (?=[,)]|$) )
    | (?P<grouped> (?<![0-9]) [0-9]{{1,3}} (?:,[0-9]{{3}})+ (?![0-9]) )
    | (?P<power> \^[0-9]+ )
    | [<>=!]= | .
    """,
    re.VERBOSE | re.DOTALL,
)
_OPERATORS = ("ln", "log", "exp", "min", "max")
_SIGNS = {
    **{symbol: f"{command} " for symbol, command in SYMBOLS.items()},
    **{sign: sign for sign in "+-=<>/|()[],.*!"},
    "<=": r"\le ",
    ">=": r"\ge ",
    "!=": r"\ne ",
    "==": "=",
    ":": r"\colon ",
}
_NEEDS_SPACE = re.compile(r"(?<=[\w)|,']) (?=[\w(|])")  # math mode spaces only its signs
_SPACE = "\N{NO-BREAK SPACE}"
_DEEPEST = 20  # roots inside roots, well within TeX's limit on groups


def latex_formula(text: str) -> str:
    """Letters and signs become mathematics, and words stay upright text."""
    return "".join(_pieces(_NEEDS_SPACE.sub(_SPACE, text)))


def _pieces(text: str) -> Iterator[str]:
    closings: list[str] = []  # what each open parenthesis ends in
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "opening" and len(closings) < _DEEPEST:
            closings.append("}")
            yield "{}^{" if token[0] == "^(" else r"\sqrt{"
        elif token[0].endswith("("):
            closings.append(")")
            yield "(" if token[0] == "(" else _upright(token[0])
        elif token[0] == ")" and closings:
            yield closings.pop()
        else:
            yield _atom(token[0], token.lastgroup)
    yield "}" * closings.count("}")


def _atom(token: str, kind: str | None) -> str:
    if token in _OPERATORS:
        return rf"\{token} "
    if token in _SIGNS:
        return _SIGNS[token]
    if token == _SPACE:
        return r"\ "
    if kind == "subscripted":
        return f"{{{token}}}"
    if kind == "accented":
        return rf"\tilde{{{token[0]}}}"
    if kind == "fraction":
        numerator, denominator = token.split("/")
        return rf"\frac{{{numerator}}}{{{denominator}}}"
    if kind == "grouped":
        return token.replace(",", "{,}")
    if kind == "power":
        return f"{{}}^{{{token[1:]}}}"
    is_plain = kind is None and token.isascii() and (token.isalnum() or token == " ")
    return token if is_plain else _upright(token)


def _upright(text: str) -> str:
    return rf"\mbox{{{latex(text)}}}"
