"""The chart of the PAC optimum beside the transductive one."""

from typing import TYPE_CHECKING

import numpy as np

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
_CAP_SIZE = 2  # points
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
        Each dot is an upper bound, with a bar down to the lower one.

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
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        title = f"{question.task.hypotheses}\n{question.task}; {who}"
        drawn.figure.suptitle(title, size=FONT_SIZE)
    return drawn


def _draw_values(axes: Axes, shown: list[Minimax]) -> None:
    epsilon = shown[0].question.epsilon
    sizes = [each.examples for each in shown]
    lower = [float(each.lower) for each in shown]
    upper = [float(each.upper) for each in shown]
    widths = [float(each.upper - each.lower) for each in shown]
    axes.errorbar(
        sizes,
        upper,
        yerr=np.array([widths, np.zeros(len(shown))]),
        fmt="o-",
        color=BLUE,
        markersize=_MARKER_SIZE,
        capsize=_CAP_SIZE,
        label="PAC: upper bound, bar to the lower",
    )
    known = [each for each in shown if each.ratio is not None]
    if known:
        axes.plot(
            [each.examples for each in known],
            [float(each.transductive or 0) for each in known],
            "s--",
            color=ORANGE,
            markersize=_MARKER_SIZE,
            label="transductive, n = m + 1",
        )
    what = shown[0].question.task.error if epsilon is None else f"P(excess risk > {epsilon})"
    axes.set_ylabel(f"worst-case {what}")
    axes.legend()
    axes.set_ylim(bottom=min(0, *lower))


def _draw_ratios(axes: Axes, shown: list[Minimax]) -> None:
    ratios = [float(each.ratio or 0) for each in shown]
    sizes = [each.examples for each in shown]
    axes.plot(sizes, ratios, "D-", color=GREEN, markersize=_MARKER_SIZE)
    axes.set(ylabel="transductive / PAC", ylim=(0, _ROOM_ABOVE * max(1, *ratios)))
