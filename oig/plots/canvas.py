"""matplotlib figures without pyplot's global state, in colours that suit colour-blind readers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oig.io.output import suffix_of, writing
from oig.io.text import Source
from oig_solvers.support.errors import extra

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

IMAGES = (".svg", ".png", ".pdf")

# Okabe and Ito's palette.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"

INK = "#222222"
GREY = "#777777"
CREAM = "#FBE3B0"

COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, INK)
MARKERS = "osD^vPX"
FONT_SIZE = 9  # points

_DPI = 160
_LONGEST_SIDE = 6000  # pixels; a larger picture gets fewer to the inch
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so that the bytes repeat
_STYLE = {
    "text.parse_math": False,  # names are text, whatever dollars they hold
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "font.size": FONT_SIZE,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "svg.hashsalt": "oig",  # the same ids in every run
}


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing that shows in a notebook.

    Attributes
    ----------
    figure : matplotlib.figure.Figure
        To restyle at will. pyplot does not know of it.

    Examples
    --------
    >>> import oig
    >>> drawn = oig.plot_rates(oig.error_rates(oig.load("thresholds:3"), [1, 2, 3]))
    >>> drawn.figure.axes[0].get_xlabel()
    'sample size n'
    """

    figure: Figure

    def save(self, path: Source) -> None:
        """Write the picture. The file holds no date, so the same picture gives the same bytes.

        Parameters
        ----------
        path : str or path
            Ending in .svg, .png or .pdf.

        Raises
        ------
        InputError
            If it has another extension, or cannot be written.

        Examples
        --------
        >>> import oig
        >>> oig.draw([[0, 1], [1, 2], [2, 0]]).save("triangle.svg")
        """
        kind = suffix_of(path, IMAGES).removeprefix(".")
        with writing(path, "wb") as file:
            file.write(self._render(kind))

    def _render(self, kind: str) -> bytes:
        dpi = min(_DPI, _LONGEST_SIDE / max(self.figure.get_size_inches()))
        metadata = _UNDATED.get(kind)
        data = io.BytesIO()
        with _styled():
            self.figure.savefig(data, format=kind, dpi=dpi, bbox_inches="tight", metadata=metadata)
        return data.getvalue()

    def _repr_svg_(self) -> str:
        return self._render("svg").decode()

    def __repr__(self) -> str:
        return "<Picture>"


@contextmanager
def _styled() -> Iterator[None]:
    with extra("matplotlib", "plot").rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name may hold a letter that the font lacks
        yield


@contextmanager
def picture(path: Source | None, width: float, height: float) -> Iterator[Picture]:
    """A new picture of that many inches, saved to `path` once it is drawn."""
    with _styled():
        drawn = Picture(extra("matplotlib.figure", "plot").Figure((width, height)))
        yield drawn
    if path is not None:
        drawn.save(path)


def logarithmic(*axes: Axis) -> None:
    """Plain numbers on logarithmic axes, since the usual labels are written in TeX."""
    ticker = extra("matplotlib.ticker", "plot")
    for axis in axes:
        axis.set_major_formatter(ticker.FuncFormatter(_plain_number))
        axis.set_minor_formatter(ticker.NullFormatter())


def _plain_number(value: float, _position: int) -> str:
    return f"{value:,.0f}" if value >= 1 else f"{value:g}"
