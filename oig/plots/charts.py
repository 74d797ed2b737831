"""Charts of rates, PAC trials and benchmarks."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from oig.arguments import door
from oig.bench.runs import Benchmark, Run
from oig.bench.suites import GENERATORS
from oig.classes.task import Task
from oig.graphs.rates import ALL, Rate, Rates, RateSearch
from oig.io.text import Source
from oig.learners.choices import kind_of
from oig.pac.experiment import Experiment
from oig.pac.guarantees import proven_rate
from oig.plots.canvas import (
    BLUE,
    COLOURS,
    FONT_SIZE,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    Picture,
    logarithmic,
    picture,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_DASHES = ("-", "--", "-.", ":")
_MARKER_SIZE = 4  # points
_ABOVE_THE_LINES = 3  # a z-order

# Widths and heights, in inches.
_CHART = (5.6, 3.6)
_WIDE_CHART = (5.8, 3.6)
_PANEL = (3.2, 2.7)

# Rates
_CURVE_POINTS = 200
_MOST_WRITTEN = 12  # rates, for their exact values to be written beside them
_LONGEST_WRITTEN = 6  # digits of a denominator
_BETWEEN_VALUES = 1  # pixels, on each side
_UNDER = (0, -5)  # points from a marker to its value
_OVER = (0, 7)
_VALUE_SIZE = 7  # points
_ROOM_ABOVE = 1.5  # times the highest error
_ROOM_ABOVE_LOSS = 1.05  # times the largest loss
_ROOM_BELOW = 1.2  # times a negative error
_LEAST_HEIGHT = 1e-9  # where every error is 0

# Trials
_ROOM_PAST_TRIALS = 1.12  # times the largest excess
_FIRST_WIDTH = 2.6  # points; each later line is thinner, so that coinciding ones all show
_THINNING = 0.4
_SHADE = 0.15  # opacity
_GUARANTEE_OFFSET = (-4, 5)  # points

# Benchmarks
_PANELS_ACROSS = 3
_LEGEND_COLUMNS = 4
_ROOM_AROUND_TIMES = 1.2  # a factor, on each side
_ROOM_PAST_RATIOS = 1.5  # times the largest ratio
_LEAST_RATIO_SHOWN = 2
_SHARES = (-0.03, 1.03)  # so that lines at 0 and at 1 show


@door
def plot_rates(rates: Rates, path: Source | None = None) -> Picture:
    """The optimal error against n, under its proven bound and the error of random guessing.

    That bound does not hold for a proper learner or an ERM. Their rates stand over the unrestricted
    optimum instead, which is computed for the picture.

    Parameters
    ----------
    rates : Rates
        From `error_rates`. Up to 12 of them have their exact values written in, where those fit.
    path : str or path, optional
        Where to save it: .svg, .png or .pdf.

    Returns
    -------
    Picture

    Raises
    ------
    InputError
        If matplotlib is not installed, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> oig.plot_rates(oig.error_rates(oig.load("thresholds:4"), range(1, 7)), "rates.svg")
    <Picture>
    """
    task = rates.task
    shown = sorted(rates, key=lambda rate: rate.n)
    sizes = [rate.n for rate in shown]
    errors = [float(rate.value) for rate in shown]
    unrestricted = errors
    if rates.among != ALL:
        unrestricted = [float(rate.value) for rate in RateSearch(task).over(sizes)]
    largest_loss = float(int(task.costs.max()) * task.unit)
    guessing = 1 - min(task.list_size, task.k) / task.k
    is_claimed = any(rate.status == "claimed" for rate in shown)
    subject = f"optimal {task.error}"
    if rates.among != ALL:
        subject = f"best {kind_of(rates.among, rates.deterministic)}"
    label = f"{subject}, {'claimed by CP-SAT' if is_claimed else 'exact'}"

    highest = max(*errors, guessing * largest_loss, _LEAST_HEIGHT)
    top = min(_ROOM_ABOVE * highest, _ROOM_ABOVE_LOSS * largest_loss)
    bottom = min(0, _ROOM_BELOW * min(unrestricted))

    with picture(path, *_CHART) as drawn:
        axes = drawn.figure.subplots()
        axes.plot(
            sizes,
            errors,
            "o-",
            color=BLUE,
            markersize=_MARKER_SIZE,
            label=label,
            zorder=_ABOVE_THE_LINES,
        )
        if rates.among == ALL:
            _draw_bound(axes, task, sizes, largest_loss)
        else:
            axes.plot(
                sizes,
                unrestricted,
                "s--",
                color=ORANGE,
                markersize=2 * _MARKER_SIZE,  # hollow, so that both show where they coincide
                fillstyle="none",
                label="best learner of any kind",
            )
        if task.loss is None:
            axes.axhline(guessing, color=GREY, linestyle=":", label="random guessing")
        axes.set(
            xlabel="sample size n",
            ylabel=f"worst-case leave-one-out {task.error}",
            ylim=(bottom, top),
        )
        axes.set_title(f"{task.hypotheses}; {task}", size=FONT_SIZE)
        axes.locator_params("x", integer=True)
        axes.legend()
        if len(shown) <= _MOST_WRITTEN:
            axes.autoscale_view()
            _write_values(axes, shown, _UNDER if rates.among == ALL else _OVER)
    return drawn


def _draw_bound(axes: Axes, task: Task, sizes: list[int], largest_loss: float) -> None:
    """The proven rate, which is for a loss in [0, 1], scaled to the task's."""
    bound = proven_rate(task.hypotheses, task.agnostic)
    formula = bound.formula.replace("/m", "/n").replace("2m", "2n")
    if largest_loss != 1:
        formula = f"{largest_loss:g} × {formula}"
    fine = np.linspace(sizes[0], sizes[-1], _CURVE_POINTS)
    axes.plot(fine, largest_loss * bound(fine), "--", color=ORANGE, label=f"bound {formula}")


def _write_values(axes: Axes, rates: list[Rate], offset: tuple[int, int]) -> None:
    """Each as an upright fraction, unless it would run into the one before."""
    taken = -math.inf  # up to here, from the left
    for rate in rates:
        p, q = rate.value.as_integer_ratio()
        if len(str(q)) > _LONGEST_WRITTEN:
            continue
        written = axes.annotate(
            str(p) if q == 1 else rf"$\dfrac{{{p}}}{{{q}}}$",
            (rate.n, float(rate.value)),
            offset,
            textcoords="offset points",
            ha="center",
            va="top" if offset == _UNDER else "bottom",
            size=_VALUE_SIZE,
            parse_math=True,
        )
        box = written.get_window_extent().padded(_BETWEEN_VALUES)
        if box.x0 < taken:
            written.remove()
        else:
            taken = box.x1


@door
def plot_experiment(run: Experiment, path: Source | None = None) -> Picture:
    """The share of trials above each excess risk. The guarantee is to pass under (ε, δ).

    Parameters
    ----------
    run : Experiment
        From `pac_experiment`. Each of its methods gets a line.
    path : str or path, optional
        Where to save it: .svg, .png or .pdf.

    Returns
    -------
    Picture
        What the guarantee rules out is shaded, if there is one.

    Raises
    ------
    InputError
        If matplotlib is not installed, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> oig.plot_experiment(oig.pac_experiment(oig.load("thresholds:9"), 0.3, 0.2, trials=5))
    <Picture>
    """
    epsilon = float(run.plan.epsilon)
    delta = float(run.plan.delta)
    worst = max(float(max(values)) for values in run.excess.values())
    right = _ROOM_PAST_TRIALS * max(epsilon, worst)
    title = f"{run.trials} simulated trials, {run.plan.examples:,} examples each"
    if not run.guaranteed:
        title += "; no guarantee"

    with picture(path, *_WIDE_CHART) as drawn:
        axes = drawn.figure.subplots()
        for place, (method, values) in enumerate(run.excess.items()):
            _draw_tail(axes, values, right, place, run.title(method))
        if run.guaranteed:
            axes.fill_between(
                [epsilon, right],
                delta,
                1,
                label="ruled out for the algorithm",
                color=GREY,
                alpha=_SHADE,
                linewidth=0,
            )
        axes.plot(epsilon, delta, "o", color=INK, markersize=_MARKER_SIZE)
        axes.annotate(
            f"ε = {epsilon:g}, δ = {delta:g}",
            (epsilon, delta),
            _GUARANTEE_OFFSET,
            textcoords="offset points",
            ha="right",
        )
        axes.set(xlabel="excess risk", ylabel="share of trials above it")
        axes.set_title(title, size=FONT_SIZE)
        _legend_beside(axes)
    return drawn


def _draw_tail(
    axes: Axes, values: Sequence[Fraction], right: float, place: int, label: str
) -> None:
    """The share of `values` above each number, up to `right`, as the chart's `place`-th line."""
    steps = np.sort(np.array(values, float))
    above = 1 - np.arange(1, len(steps) + 1) / len(steps)
    axes.step(
        [steps[0], *steps, right],
        [1, *above, 0],
        where="post",
        label=label,
        color=COLOURS[place],
        linestyle=_DASHES[place],
        linewidth=_FIRST_WIDTH - _THINNING * place,
    )


def _legend_beside(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


@door
def plot_scaling(found: Benchmark, path: Source | None = None) -> Picture:
    """Median time against edges, on logarithmic axes.

    The time is the one that an engine reported, or else its wall time, which gets a bar for its
    spread.

    Parameters
    ----------
    found : Benchmark
        From `benchmark`. Each family gets a panel, and each engine a line. A folder's graphs are
        not joined. Runs that failed or are wrong are left out.
    path : str or path, optional
        Where to save it: .svg, .png or .pdf.

    Returns
    -------
    Picture

    Raises
    ------
    InputError
        If matplotlib is not installed, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> drawn = oig.plot_scaling(oig.benchmark("grid", "maxflow", sizes=[100], repeat=1))
    >>> [axes.get_title() for axes in drawn.figure.axes]
    ['grid']
    """
    families = list(dict.fromkeys(run.family for run in found.runs))
    across = min(len(families), _PANELS_ACROSS)
    down = math.ceil(len(families) / across)
    width, height = _PANEL

    with picture(path, width * across, height * down) as drawn:
        figure = drawn.figure
        figure.set_layout_engine("constrained")
        lines: dict[str, Line2D] = {}
        for place, family in enumerate(families, 1):
            axes = figure.add_subplot(down, across, place, xscale="log", yscale="log")
            lines |= _draw_family(axes, found, family)
        figure.legend(lines.values(), lines, loc="outside upper center", ncols=_LEGEND_COLUMNS)
    return drawn


def _draw_family(axes: Axes, found: Benchmark, family: str) -> dict[str, Line2D]:
    """One panel of times. Returns the line of each engine that has one."""
    timed = [run for run in found.runs if run.family == family and run.seconds]
    timed = [run for run in timed if run.status != "wrong"]
    timed.sort(key=lambda run: run.edges)
    lines = {}
    for engine, colour, marker in zip(_engines(found), cycle(COLOURS), cycle(MARKERS)):
        runs = [run for run in timed if run.label == engine]
        if runs:
            lines[engine] = _draw_times(axes, runs, colour, marker)
    if lines:  # an axis of less than a decade might have no number on it
        low, high = axes.dataLim.get_points()
        room = np.maximum(_ROOM_AROUND_TIMES, np.sqrt(10 * low / high))
        axes.update_datalim([low / room, high * room])
        axes.autoscale_view()
    axes.set(title=family, xlabel="edges", ylabel="milliseconds")
    logarithmic(axes.xaxis, axes.yaxis)
    return lines


def _draw_times(axes: Axes, runs: list[Run], colour: str, marker: str) -> Line2D:
    """A line through the medians, and a bar from the least time to the most."""
    edges = [run.edges for run in runs]
    seconds = [run.seconds if run.reported is None else [run.reported] for run in runs]
    milliseconds = [1000 * np.array(times) for times in seconds]
    medians = [np.median(times) for times in milliseconds]
    least = [times.min() for times in milliseconds]
    most = [times.max() for times in milliseconds]
    (line,) = axes.plot(edges, medians, marker=marker, markersize=_MARKER_SIZE, color=colour)
    if runs[0].family not in GENERATORS:  # unrelated graphs have no trend to follow
        line.set_linestyle("none")
    axes.vlines(edges, least, most, color=colour)
    return line


def _engines(found: Benchmark) -> list[str]:
    return list(dict.fromkeys(run.label for run in found.runs))


@door
def plot_profile(found: Benchmark, path: Source | None = None) -> Picture:
    """Dolan and Moré's profile: the share of instances solved within each factor of the fastest.

    A run solves an instance if it is optimal, or its decimal value agrees with the optimum. Its
    time is the one that it reported, or else its wall time.

    Parameters
    ----------
    found : Benchmark
        From `benchmark`. Each engine gets a line.
    path : str or path, optional
        Where to save it: .svg, .png or .pdf.

    Returns
    -------
    Picture

    Raises
    ------
    InputError
        If matplotlib is not installed, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> drawn = oig.plot_profile(oig.benchmark("grid", "maxflow", sizes=[100], repeat=1))
    >>> [line.get_label() for line in drawn.figure.axes[0].lines]
    ['maxflow']
    """
    instances = len({run.instance for run in found.runs})
    ratios = _ratios_to_fastest(found)
    largest = max((ratio for each in ratios.values() for ratio in each), default=1)
    right = _ROOM_PAST_RATIOS * max(_LEAST_RATIO_SHOWN, largest)

    with picture(path, *_CHART) as drawn:
        axes = drawn.figure.subplots()
        for (engine, steps), colour, dash in zip(ratios.items(), cycle(COLOURS), cycle(_DASHES)):
            solved = np.array([*range(len(steps) + 1), len(steps)])
            axes.step(
                [1, *steps, right],
                solved / instances,
                where="post",
                color=colour,
                linestyle=dash,
                label=engine,
            )
        axes.set_xscale("log", base=2)
        axes.set(
            xlabel="within this factor of the fastest",
            ylabel="share of instances solved optimally",
            ylim=_SHARES,
        )
        logarithmic(axes.xaxis)
        _legend_beside(axes)
    return drawn


def _ratios_to_fastest(found: Benchmark) -> dict[str, list[float]]:
    """For each engine, its time over the best one on each instance that it solves, sorted."""
    medians: dict[str, dict[str, float]] = {}  # by instance and engine
    for run in found.runs:
        if run.solve_time and (run.optimal or run.status == "agrees"):
            medians.setdefault(run.instance, {})[run.label] = run.solve_time

    ratios: dict[str, list[float]] = {engine: [] for engine in _engines(found)}
    for by_engine in medians.values():
        fastest = min(by_engine.values())
        for engine, median in by_engine.items():
            ratios[engine].append(median / fastest)
    return {engine: sorted(each) for engine, each in ratios.items()}
