"""matplotlib figures without pyplot's global state, in colours that suit colour-blind readers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from oig.io.output import suffix_of, writing
from oig.io.text import Source
from oig_solvers.support.errors import extra

IMAGES = (".svg", ".png", ".pdf")
# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
)
INK, GREY, CREAM = "#222222", "#777777", "#FBE3B0"
COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, INK)
MARKERS = "osD^vPX"

_STYLE = {
    "text.parse_math": False,  # names are text, whatever dollars they hold
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "font.size": 9,
    "pdf.fonttype": 42,
    "svg.hashsalt": "oig",
}


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing that shows in a notebook. `figure` is matplotlib's, to restyle at will."""

    figure: Any

    def save(self, path: Source) -> None:
        kind = suffix_of(path, IMAGES)[1:]
        with writing(path, "wb") as file:
            file.write(self._render(kind))

    def _render(self, kind: str) -> bytes:
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        data, dpi = io.BytesIO(), min(160, 6000 / max(self.figure.get_size_inches()))
        with _styled():
            self.figure.savefig(data, format=kind, dpi=dpi, bbox_inches="tight", metadata=undated)
        return data.getvalue()

    def _repr_svg_(self) -> str:
        return self._render("svg").decode()

    def __repr__(self) -> str:
        return "<Picture>"


@contextmanager
def _styled() -> Iterator[None]:
    with extra("matplotlib", "plot").rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield


@contextmanager
def picture(path: Source | None, width: float, height: float) -> Iterator[Picture]:
    """A new picture, saved to `path` once it is drawn."""
    with _styled():
        drawn = Picture(extra("matplotlib.figure", "plot").Figure((width, height)))
        yield drawn
    if path is not None:
        drawn.save(path)


def logarithmic(*axes: Any) -> None:
    """Plain numbers on logarithmic axes, since the usual labels are written in TeX."""
    ticker = extra("matplotlib.ticker", "plot")
    for axis in axes:
        axis.set_major_formatter(
            ticker.FuncFormatter(lambda x, _: f"{x:,.0f}" if x >= 1 else f"{x:g}")
        )
        axis.set_minor_formatter(ticker.NullFormatter())
