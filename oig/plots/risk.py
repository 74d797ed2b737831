"""The chart of the exact law of a risk."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from oig.arguments import door
from oig.exact import Rational
from oig.io.text import Source
from oig.pac.risk import RiskLaw, read_epsilon
from oig.plots.canvas import COLOURS, FONT_SIZE, GREY, Picture, picture
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE = (7.4, 3.3)  # inches
_DASHES = ("-", "--", "-.", ":")
_MARKER_SIZE = 4  # points
_MARGIN = 0.08  # of the range of the excess risk, on each side
_CHANCES = (-0.03, 1.03)  # so that lines at 0 and at 1 show
_LEGEND_COLUMNS = 2


@door
def plot_risk(
    laws: RiskLaw | Sequence[RiskLaw],
    path: Source | None = None,
    *,
    epsilon: Rational | None = None,
) -> Picture:
    """The chance of each excess risk, and beside it the chance of a greater one.

    Parameters
    ----------
    laws : RiskLaw, or a list of them
        From `risk_law`. Each gets a colour.
    path : str or path, optional
        Where to save it: .svg, .png or .pdf.
    epsilon : number, optional
        An excess risk to mark. The tail there is the chance of failing.

    Returns
    -------
    Picture

    Raises
    ------
    InputError
        If there is no law, matplotlib is not installed, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> data = oig.Distribution.uniform(oig.load("thresholds:4"))
    >>> oig.plot_risk([oig.risk_law(name, data, 3) for name in ("optimal", "erm")], epsilon=0.2)
    <Picture>
    """
    shown = list(laws) if isinstance(laws, Sequence) else [laws]
    if not shown or not all(isinstance(each, RiskLaw) for each in shown):
        raise InputError("laws must be a result of oig.risk_law, or a list of them")
    marks = [] if epsilon is None else [float(read_epsilon(epsilon))]
    values = [float(risk - each.best_risk) for each in shown for risk in each.law]
    least = min([0, *values])
    most = max([0, *values, *marks])
    margin = _MARGIN * ((most - least) or 1)
    ends = (least - margin, most + margin)

    with picture(path, *_SIZE) as drawn:
        figure = drawn.figure
        figure.set_layout_engine("constrained")
        masses, tail = figure.subplots(1, 2, sharex=True)
        for found, colour, dash in zip(shown, cycle(COLOURS), cycle(_DASHES)):
            _draw_law(masses, tail, found, ends, colour, dash)
        for mark in marks:
            tail.axvline(mark, color=GREY, linestyle=":", label=f"ε = {mark:g}")
        masses.set(xlabel="excess risk", ylabel="chance", xlim=ends)
        masses.set_ylim(bottom=0)
        tail.set(xlabel="excess risk", ylabel="chance of a greater one", ylim=_CHANCES)
        figure.legend(loc="outside lower center", ncols=_LEGEND_COLUMNS)
        tasks = dict.fromkeys(f"{each.task.hypotheses}; {each.task}" for each in shown)
        figure.suptitle("\n".join(tasks), size=FONT_SIZE)
    return drawn


def _draw_law(
    masses: Axes, tail: Axes, found: RiskLaw, ends: tuple[float, float], colour: str, dash: str
) -> None:
    records = found.records()
    excess = [float(record["excess"]) for record in records]
    chances = [float(record["chance"]) for record in records]
    above = [float(record["above"]) for record in records]
    masses.vlines(excess, 0, chances, color=colour, linestyle=dash)
    masses.plot(excess, chances, "o", color=colour, markersize=_MARKER_SIZE, clip_on=False)

    left, right = ends
    size = counted(found.examples, "example")
    label = f"{found.learner}, {size}: mean excess {float(found.mean_excess):.3g}"
    tail.step([left, *excess, right], [1, *above, 0], dash, where="post", color=colour, label=label)
