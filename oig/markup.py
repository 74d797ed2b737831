"""Users' text in LaTeX and HTML, where it must stay text, and reports in notebooks."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from oig_solvers.support.errors import InputError
from oig_solvers.support.text import html_table

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma "
    "sigma tau upsilon phi chi psi omega"
)
_LATEX = {chr(0x3B1 + i): f"$\\{name}$" for i, name in enumerate(_GREEK.split())} | {"ο": "o"}
_LATEX |= {"−": "$-$", "≈": r"$\approx$", "’": "'"}
_LATEX |= {mark: f"\\{mark}" for mark in "#$%&_{}"} | {mark: f"{{{mark}}}" for mark in "[]*-"}
_LATEX |= {mark: f"\\texttt{{\\char{ord(mark)}}}" for mark in '\\^~"<>|`'}


def latex(text: object) -> str:
    """Text that pdfLaTeX sets with no packages. What its fonts lack appears as a code point."""

    def character(c: str) -> str:
        if c in _LATEX:
            return _LATEX[c]
        accented = len(unicodedata.normalize("NFD", c)) == 2 and c <= "ÿ"
        return c if " " <= c <= "~" or accented or c in "ßæøÆØ" else f"{{[U+{ord(c):04X}]}}"

    return "".join(map(character, str(text)))


class Tabular(ABC):
    """A result that is a table: it shows as one in a notebook, and converts to a DataFrame."""

    @abstractmethod
    def records(self) -> Sequence[Mapping[str, object]]:
        """One dictionary a row."""

    def to_dataframe(self) -> Any:
        """The records as a pandas DataFrame. Exact numbers stay fractions."""
        try:
            import pandas
        except ImportError:
            raise InputError("this needs pandas: run pip install pandas") from None
        return pandas.DataFrame(self.records())

    def _repr_html_(self) -> str:
        return html_table(self.records(), repr(self).strip("<>"))
