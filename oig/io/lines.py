"""Lines of numbers, split and converted all at once, with errors that name the line.

The content stays bytes, so a comment may be in any encoding.
"""

import codecs
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from oig.io import amounts
from oig.io.format import File
from oig.io.records import Amounts
from oig_solvers.support.arrays import Flags, Floats, Integers, offsets
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require_memory
from oig_solvers.support.text import counted

_SPACES = b" \t\v\f\n"
_LONGEST_INTEGER = 18  # digits that always fit in 64 bits
_LONGEST_DECIMAL = 64  # characters
_FORTRAN = bytes.maketrans(b"dD", b"ee")  # its exponents
_SHOWN = 30  # characters of a bad word
_BYTES_PER_PIECE = 80  # for a word or a line, with the arrays that readers make from it

Choice = slice | Flags | Integers


def content_of(file: File) -> bytes:
    """Less a byte order mark, and with one kind of line end."""
    content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def error_at(name: str, content: bytes, place: int, cause: str) -> InputError:
    """The error for the line in which that byte stands."""
    line = content.count(b"\n", 0, place) + 1
    return InputError(f"{name}, line {line}: {cause}")


def shown(word: bytes) -> str:
    """A word for a message."""
    return repr(word[:_SHOWN].decode(errors="replace"))


@dataclass(frozen=True)
class Words:
    """Some of a file's words, by where they start and stop."""

    name: str
    content: bytes
    starts: Integers
    stops: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, choice: Choice) -> Words:
        return replace(self, starts=self.starts[choice], stops=self.stops[choice])

    def spelt(self, word: int) -> bytes:
        return self.content[self.starts[word] : self.stops[word]]

    @property
    def initials(self) -> NDArray[np.uint8]:
        return self._characters[self.starts]

    @property
    def lengths(self) -> Integers:
        return self.stops - self.starts

    def are_among(self, letters: bytes) -> Flags:
        """Which of them are just one of these letters."""
        is_letter: Flags = self.lengths == 1
        return is_letter & np.isin(self.initials, list(letters))

    def require(self, is_good: Flags, wanted: str) -> None:
        """Refuse the first word that is not good."""
        if not is_good.all():
            raise self._error(int(is_good.argmin()), wanted)

    def integers(self) -> Integers:
        """Their values, if each is a row of digits."""
        lengths = self.lengths
        is_good = lengths <= _LONGEST_INTEGER
        values = np.zeros(len(self), np.int64)
        for place in reversed(range(min(int(lengths.max(initial=0)), _LONGEST_INTEGER))):
            digits = self._characters[self.stops - (place + 1)] - np.uint8(ord("0"))
            digits[lengths <= place] = 0
            is_good &= digits < 10  # a character below "0" has wrapped around
            values *= 10
            values += digits
        self.require(is_good, f"a whole number of at most {_LONGEST_INTEGER} digits")
        return values

    def indices(self, count: int, noun: str = "vertex") -> Integers:
        """From 0, for words that number `count` things from 1."""
        numbers = self.integers()
        self.require((numbers >= 1) & (numbers <= count), f"a {noun} from 1 to {count}")
        return numbers - 1

    def decimals(self) -> Floats:
        """Their values, to a float's precision."""
        lengths = self.lengths
        self.require(lengths <= _LONGEST_DECIMAL, "a shorter number")
        width = int(lengths.max(initial=1))
        characters = np.frombuffer(self.content.translate(_FORTRAN) + bytes(width), np.uint8)
        padded = sliding_window_view(characters, width)[self.starts]
        padded[np.arange(width) >= lengths[:, None]] = ord(" ")
        texts = padded.view(f"S{width}").ravel()
        try:
            with np.errstate(over="ignore"):
                return texts.astype(np.float64)
        except ValueError:
            bad = next(word for word, text in enumerate(texts) if not _is_decimal(text))
            raise self._error(bad, "a number") from None

    def weights(self) -> Amounts:
        """Their exact values, if none is negative."""

        def blame(word: int, cause: str) -> InputError:
            return error_at(self.name, self.content, int(self.starts[word]), cause)

        return amounts.of_words(self.content, self.starts, self.stops, blame)

    @property
    def _characters(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.content, np.uint8)

    def _error(self, word: int, wanted: str) -> InputError:
        cause = f"expected {wanted}, not {shown(self.spelt(word))}"
        return error_at(self.name, self.content, int(self.starts[word]), cause)


def _is_decimal(text: bytes) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


class Cells(NamedTuple):
    """All the words of some lines of any lengths."""

    words: Words
    rows: Integers  # for each word, its line among those
    columns: Integers  # and its place in that line


@dataclass(frozen=True)
class Lines:
    """Some of a file's lines."""

    words: Words  # of the whole file
    starts: Integers  # each line's first byte
    firsts: Integers  # its first word
    widths: Integers  # and how many words it has

    @staticmethod
    def of(file: File, comment: bytes, separators: bytes = b"", empty: bool = False) -> Lines:
        """The lines that do not start with the character `comment`; empty ones only if `empty`.

        Words are parted by white space, and by any of `separators`.
        """
        content = content_of(file)
        characters = np.frombuffer(content, np.uint8)
        is_in_word = np.ones(256, np.bool_)
        is_in_word[list(_SPACES + separators)] = False
        is_border = np.diff(is_in_word[characters], prepend=False, append=False)
        pieces = int(np.count_nonzero(is_border)) // 2 + content.count(b"\n")
        require_memory(_BYTES_PER_PIECE * pieces, f"reading {file.name}")

        borders = np.flatnonzero(is_border)
        words = Words(file.name, content, borders[0::2].copy(), borders[1::2].copy())
        starts = np.append(0, np.flatnonzero(characters[:-1] == ord("\n")) + 1)
        firsts = np.searchsorted(words.starts, starts)
        widths = np.diff(firsts, append=len(words))
        is_filled = widths > 0
        is_kept = np.full(len(starts), empty)
        is_kept[is_filled] = words.initials[firsts[is_filled]] != ord(comment)
        return Lines(words, starts, firsts, widths)[is_kept]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, choice: Choice) -> Lines:
        return Lines(self.words, self.starts[choice], self.firsts[choice], self.widths[choice])

    def row(self, line: int) -> Words:
        first = self.firsts[line]
        return self.words[first : first + self.widths[line]]

    def column(self, place: int) -> Words:
        """That word of each line. Every line must have one."""
        return self.words[self.firsts + place]

    def cells(self) -> Cells:
        rows = np.repeat(np.arange(len(self)), self.widths)
        columns = np.arange(len(rows)) - offsets(self.widths)[rows]
        return Cells(self.words[self.firsts[rows] + columns], rows, columns)

    def text(self, line: int) -> bytes:
        """From its first word to its last. It must have one."""
        first = self.firsts[line]
        last = first + self.widths[line] - 1
        return self.words.content[self.words.starts[first] : self.words.stops[last]]

    def pairs(self, vertices: int, skipped: int = 0) -> Integers:
        """From 0, the two vertices that follow the `skipped` words of each line."""
        self.require(self.widths >= skipped + 2, "an edge needs two ends")
        ends = [self.column(skipped + side).indices(vertices) for side in (0, 1)]
        return np.column_stack(ends)

    def weights(self, place: int) -> Amounts | None:
        """That word of each line, as a weight. None if there are lines, and none has it."""
        has_weight = self.widths > place
        if len(self) and not has_weight.any():
            return None
        self.require(has_weight, "the weight is missing")
        return self.column(place).weights()

    def error(self, line: int, cause: str) -> InputError:
        return error_at(self.words.name, self.words.content, int(self.starts[line]), cause)

    def require(self, is_good: Flags, cause: str) -> None:
        """Refuse the first line that is not good."""
        if not is_good.all():
            raise self.error(int(is_good.argmin()), cause)

    def require_count(self, promised: int, noun: str) -> None:
        """Refuse a file that was cut off or added to."""
        if len(self) != promised:
            cause = f"it promises {counted(promised, 'line')} of {noun}, and has {len(self):,}"
            raise InputError(f"{self.words.name}: {cause}")
