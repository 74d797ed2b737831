"""The chart of the PAC optimum beside the transductive one."""

from typing import TYPE_CHECKING

from oig.arguments import door
from oig.games.results import Minimax, MinimaxCurve
from oig.io.text import Source
from oig.learners.choices import kind_of
from oig.learners.proofs import GIVEN
from oig.plots.canvas import BLUE, FONT_SIZE, GREEN, ORANGE, Picture, picture
from oig_solvers.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PANEL = (3.9, 3.3)  # inches
_MARKER_SIZE = 4  # points
_SHADE = 0.25  # opacity
_ROOM_ABOVE = 1.15  # times the largest ratio


@door
def plot_minimax(curve: MinimaxCurve, path: Source | None = None) -> Picture:
    """The brackets against the number of examples, with the transductive error and their ratio.

    Parameters
    ----------
    curve : MinimaxCurve
        From `minimax_curve`.
    path : str or path, optional
        Where to save it: .svg, .png or .pdf.

    Returns
    -------
    Picture
        A bracket that is wide enough to see is shaded.

    Raises
    ------
    InputError
        If the curve is empty, matplotlib is not installed, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> oig.plot_minimax(oig.minimax_curve(oig.load("thresholds:2"), [1, 2, 3]))
    <Picture>
    """
    if not curve:
        raise InputError("there is nothing to draw")
    shown = sorted(curve, key=lambda each: each.examples)
    with_ratio = [each for each in shown if each.ratio is not None]
    panels = 2 if with_ratio else 1
    question = curve.question
    who = f"the best {kind_of(question.among, question.deterministic)}"
    if question.among == GIVEN:
        who = shown[0].learner.name

    width, height = _PANEL
    with picture(path, panels * width, height) as drawn:
        drawn.figure.set_layout_engine("constrained")
        (every,) = drawn.figure.subplots(1, panels, squeeze=False)
        _draw_values(every[0], shown)
        if with_ratio:
            _draw_ratios(every[1], with_ratio)
        for axes in every:
            axes.set_xlabel("training examples m")
            axes.locator_params(axis="x", integer=True)
        title = f"{question.task.hypotheses}\n{question.task}; {who}"
        drawn.figure.suptitle(title, size=FONT_SIZE)
    return drawn


def _draw_values(axes: "Axes", shown: list[Minimax]) -> None:
    epsilon = shown[0].question.epsilon
    sizes = [each.examples for each in shown]
    lower = [float(each.lower) for each in shown]
    upper = [float(each.upper) for each in shown]
    axes.fill_between(sizes, lower, upper, color=BLUE, alpha=_SHADE, linewidth=0)
    axes.plot(sizes, upper, "o-", color=BLUE, markersize=_MARKER_SIZE, label="PAC: expected risk")
    if epsilon is not None:
        axes.set_ylabel(f"worst-case P(excess risk > {epsilon})")
    else:
        known = [each for each in shown if each.transductive is not None]
        errors = [float(each.transductive or 0) for each in known]
        axes.plot(
            [each.examples for each in known],
            errors,
            "s--",
            color=ORANGE,
            markersize=_MARKER_SIZE,
            label="transductive, n = m + 1",
        )
        axes.set_ylabel(f"worst-case {shown[0].question.task.error}")
        axes.legend()
    axes.set_ylim(bottom=min(0, *lower))


def _draw_ratios(axes: "Axes", shown: list[Minimax]) -> None:
    ratios = [float(each.ratio or 0) for each in shown]
    sizes = [each.examples for each in shown]
    axes.plot(sizes, ratios, "D-", color=GREEN, markersize=_MARKER_SIZE)
    axes.set(ylabel="transductive / PAC", ylim=(0, _ROOM_ABOVE * max(1, *ratios)))
