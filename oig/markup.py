"""Users' text in LaTeX and HTML, where it must stay text, and reports in notebooks."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from oig_solvers.support.errors import InputError
from oig_solvers.support.text import html_table

if TYPE_CHECKING:
    from pandas import DataFrame

_GREEK = (  # in the order of their code points
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
SYMBOLS = {  # in math mode
    **{chr(code): f"\\{name}" for code, name in enumerate(_GREEK.split(), ord("α"))},
    "ε": r"\varepsilon",
    "ο": "o",  # omicron has no command
    "Γ": r"\Gamma",
    "Δ": r"\Delta",
    "Θ": r"\Theta",
    "Λ": r"\Lambda",
    "Ξ": r"\Xi",
    "Π": r"\Pi",
    "Σ": r"\Sigma",
    "Φ": r"\Phi",
    "Ψ": r"\Psi",
    "Ω": r"\Omega",
    "ℓ": r"\ell",
    "−": "-",
    "±": r"\pm",
    "·": r"\cdot",
    "×": r"\times",
    "≈": r"\approx",
    "≠": r"\ne",
    "≤": r"\le",
    "≥": r"\ge",
    "→": r"\to",
    "↦": r"\mapsto",
    "∅": r"\emptyset",
    "∩": r"\cap",
    "√": r"\surd",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "…": r"\ldots",
    "²": "{}^2",
    "′": "{}'",
}
_LATEX = {
    **{symbol: f"${command}$" for symbol, command in SYMBOLS.items()},
    "ο": "o",
    "–": r"\textendash{}",
    "’": "'",
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # Bare, these would join a line break before them, or each other.
    **{mark: f"{{{mark}}}" for mark in "[]*-"},
    # Of the standard fonts, only the typewriter's has these.
    **{mark: f"\\texttt{{\\char{ord(mark)}}}" for mark in '\\^~"<>|`'},
}
_OWN_LETTERS = "ßæøÆØ"  # that the standard fonts have, though they are not a letter and an accent


def latex(text: object) -> str:
    """Text that pdfLaTeX sets with no packages. What its fonts lack appears as a code point."""
    return "".join(map(_latex_character, str(text)))


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    is_ascii = " " <= character <= "~"
    if is_ascii or character in _OWN_LETTERS or _is_accented_latin(character):
        return character
    return f"{{[U+{ord(character):04X}]}}"


def _is_accented_latin(character: str) -> bool:
    """Whether it is in Latin-1, and is a letter with one accent."""
    return character <= "ÿ" and len(unicodedata.normalize("NFD", character)) == 2


class Tabular(ABC):
    """A result that is a table: it shows as one in a notebook, and converts to a DataFrame."""

    @abstractmethod
    def records(self) -> Sequence[Mapping[str, object]]:
        """One dictionary a row."""

    def to_dataframe(self) -> DataFrame:
        """The records as a pandas DataFrame.

        Exact numbers stay fractions. Their columns have the dtype `fraction`, which pandas counts
        as numeric, so they plot as they are. `astype(float)` rounds them.

        Returns
        -------
        pandas.DataFrame
            One row for each of `records()`.

        Raises
        ------
        InputError
            If pandas is not installed.

        Examples
        --------
        >>> import oig
        >>> frame = oig.error_rates(oig.load("thresholds:4"), range(1, 4)).to_dataframe()
        >>> frame["error"].tolist()
        [Fraction(1, 2), Fraction(1, 3), Fraction(1, 4)]
        >>> frame["error"].sum()
        Fraction(13, 12)
        """
        try:
            from oig.frames import frame_of
        except ImportError:
            raise InputError("this needs pandas: run pip install pandas") from None
        return frame_of(self.records())

    def _repr_html_(self) -> str:
        return html_table(self.records(), repr(self).strip("<>"))
