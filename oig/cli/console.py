"""The standard streams, which may be closed, full, or unable to show mathematics."""

import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_GREEK_LETTER = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
_WORDS = {"Σ": "sum", "λ": "lambda", "√": "sqrt"}  # other Greek letters go by their Unicode names
_SIGNS = {
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "≈": "~",
    "±": "+-",
    "−": "-",
    "–": "-",
    "·": "*",
    "×": "x",
    "²": "^2",
    "′": "'",
    "’": "'",
    "…": "...",
    "→": "->",
    "↦": "|->",
    "∅": "{}",
    "∩": "&",
    "⌈": "ceil(",
    "⌉": ")",
    "⌊": "floor(",
    "⌋": ")",
    "⟨": "<",
    "⟩": ">",
    "ℓ": "l",
    "\N{COMBINING TILDE}": "~",
}


class OutputLost(Exception):
    """Standard output failed. Not an `OSError`, since click would turn that into status 1."""


def take_over_streams() -> None:
    """Make standard output and error legible in any encoding, and their failures orderly."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, as by `2>&-`
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = _Console(sys.stdout, essential=True)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _Console(sys.stderr, essential=False)


def legible(text: str, encoding: str) -> str:
    """Spell out the symbols that `encoding` lacks. What has no spelling is escaped.

    >>> legible("Φ ≤ kε²", "ascii")
    'Phi <= k epsilon^2'
    """

    def spell(match: re.Match[str]) -> str:
        symbol = match[0]
        if symbol.encode(encoding, "ignore").decode(encoding):
            return symbol
        word = _word_for(symbol)
        if word is None:
            return _SIGNS.get(symbol) or symbol.encode("ascii", "backslashreplace").decode()
        # Keep a word apart from the letters beside it. A word before it has done so already.
        before = text[match.start() - 1 : match.start()]
        after = text[match.end() : match.end() + 1]
        if before.isascii() and before.isalpha():
            word = f" {word}"
        if after.isalpha():
            word = f"{word} "
        return word

    return _NOT_ASCII.sub(spell, text)


def _word_for(symbol: str) -> str | None:
    if symbol in _WORDS:
        return _WORDS[symbol]
    greek = _GREEK_LETTER.fullmatch(unicodedata.name(symbol, ""))
    if greek is None:
        return None
    case, name = greek.groups()
    return name.lower() if case == "SMALL" else name.capitalize()


class _Console(io.TextIOWrapper):
    """A stream that writes only what its reader can show.

    When a write fails, an essential stream raises `OutputLost`, and any other falls silent.
    """

    def __init__(self, stream: TextIO, essential: bool) -> None:
        self._original = stream  # which would close the buffer if it were collected
        self._essential = essential
        # click goes around a stream that says it is ASCII. Such text is the same in UTF-8.
        encoding = "utf-8" if stream.encoding == "ascii" else stream.encoding
        super().__init__(stream.buffer, encoding, line_buffering=True)

    def write(self, text: str) -> int:
        with self._guarded():
            super().write(legible(text, self._original.encoding))
        return len(text)

    def flush(self) -> None:
        with self._guarded():
            super().flush()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes once more as it exits, and a second failure would change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if self._essential:
                raise OutputLost(f"cannot write to standard output: {error.strerror}") from error
