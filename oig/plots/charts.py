"""Charts of rates, PAC trials and benchmarks."""

from collections import defaultdict
from itertools import cycle

import numpy as np

from oig.arguments import door
from oig.bench.runs import Benchmark
from oig.graphs.rates import Rates
from oig.io.text import Source
from oig.pac.experiment import Experiment
from oig.pac.guarantees import proven_rate
from oig.plots.canvas import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    Picture,
    logarithmic,
    picture,
)

_DASHES = ("-", "--", "-.", ":")


@door
def plot_rates(rates: Rates, path: Source | None = None) -> Picture:
    """The optimal error against n, under its proven bound and the trivial one."""
    task, shown = rates.task, sorted(rates, key=lambda rate: rate.n)
    sizes, errors = np.array([r.n for r in shown]), [float(r.value) for r in shown]
    bound, largest = (
        proven_rate(task.hypotheses, task.agnostic),
        float(int(task.costs.max()) * task.unit),
    )
    guess = 1 - min(task.list_size, task.k) / task.k
    with picture(path, 5.6, 3.6) as drawn:
        axes = drawn.figure.subplots()
        is_claimed = any(rate.status == "claimed" for rate in shown)
        label = f"optimal {task.error}, {'claimed by CP-SAT' if is_claimed else 'exact'}"
        axes.plot(sizes, errors, "o-", color=BLUE, markersize=4, label=label, zorder=3)
        fine, scale = np.linspace(sizes[0], sizes[-1], 200), f"{largest:g} × " * (largest != 1)
        formula = bound.formula.replace("/m", "/n").replace("2m", "2n")
        axes.plot(fine, largest * bound(fine), "--", color=ORANGE, label=f"bound {scale}{formula}")
        if task.loss is None:
            axes.axhline(guess, color=GREY, linestyle=":", label="random guessing")
        if len(shown) <= 12:
            for rate, error in zip(shown, errors, strict=True):
                text = str(rate.value) if len(str(rate.value)) <= 9 else ""
                axes.annotate(
                    text, (rate.n, error), (0, -12), textcoords="offset points", ha="center", size=7
                )
        top = min(1.5 * max(*errors, guess * largest, 1e-9), 1.05 * largest)
        axes.set(
            xlabel="sample size n",
            ylabel=f"worst-case leave-one-out {task.error}",
            ylim=(min(0, 1.2 * min(errors)), top),
        )
        axes.set_title(f"{task.hypotheses}; {task}", size=9)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend()
    return drawn


@door
def plot_experiment(run: Experiment, path: Source | None = None) -> Picture:
    """The share of trials above each excess risk. The guarantee is to pass under (ε, δ)."""
    epsilon, delta = float(run.plan.epsilon), float(run.plan.delta)
    right = 1.12 * max(epsilon, *(float(max(values)) for values in run.excess.values()))
    with picture(path, 5.8, 3.6) as drawn:
        axes = drawn.figure.subplots()
        for i, (method, values) in enumerate(run.excess.items()):
            xs = np.sort(np.array(values, float))
            above = 1 - np.arange(1, len(xs) + 1) / len(xs)
            style = {"color": COLOURS[i], "linestyle": _DASHES[i], "linewidth": 2.6 - 0.4 * i}
            axes.step(
                [xs[0], *xs, right], [1, *above, 0], where="post", label=run.title(method), **style
            )
        if run.guaranteed:
            shade = {"color": GREY, "alpha": 0.15, "linewidth": 0}
            axes.fill_between(
                [epsilon, right], delta, 1, label="ruled out for the algorithm", **shade
            )
        axes.plot(epsilon, delta, "o", color=INK, markersize=4)
        axes.annotate(
            f"ε = {epsilon:g}, δ = {delta:g}",
            (epsilon, delta),
            (-4, 5),
            textcoords="offset points",
            ha="right",
        )
        axes.set(xlabel="excess risk", ylabel="share of trials above it")
        title = f"{run.trials} simulated trials, {run.plan.examples:,} examples each"
        axes.set_title(title if run.guaranteed else f"{title}; no guarantee", size=9)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return drawn


@door
def plot_scaling(found: Benchmark, path: Source | None = None) -> Picture:
    """Median time against edges, with its spread; one panel for each family."""
    families = dict.fromkeys(run.family for run in found.runs)
    engines = dict.fromkeys(run.engine for run in found.runs)
    across = min(len(families), 3)
    down = -(-len(families) // across)
    with picture(path, 3.2 * across, 2.7 * down) as drawn:
        drawn.figure.set_layout_engine("constrained")
        lines = {}
        for place, family in enumerate(families, 1):
            axes = drawn.figure.add_subplot(down, across, place, xscale="log", yscale="log")
            for engine, colour, marker in zip(engines, cycle(COLOURS), cycle(MARKERS)):
                runs = [
                    r for r in found.runs if (r.family, r.engine) == (family, engine) and r.seconds
                ]
                runs.sort(key=lambda run: run.edges)
                if runs:
                    edges = [run.edges for run in runs]
                    times = [1000 * np.array(run.seconds) for run in runs]
                    (lines[engine],) = axes.plot(
                        edges, [*map(np.median, times)], marker=marker, markersize=4, color=colour
                    )
                    axes.vlines(edges, [*map(min, times)], [*map(max, times)], color=colour)
            if axes.lines:  # a lone point would leave a logarithmic axis no width
                low, high = axes.dataLim.get_points()
                axes.update_datalim([low / 1.2, high * 1.2])
                axes.autoscale_view()
            axes.set(title=family, xlabel="edges", ylabel="milliseconds")
            logarithmic(axes.xaxis, axes.yaxis)
        drawn.figure.legend(lines.values(), lines, loc="outside upper center", ncols=4)
    return drawn


@door
def plot_profile(found: Benchmark, path: Source | None = None) -> Picture:
    """Dolan and Moré's profile. Only a run that finds an optimal orientation counts as solving."""
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for run in found.runs:
        times[run.instance] |= {run.engine: run.median} if run.median and run.gap == 0 else {}
    ratios = {
        engine: sorted(by[engine] / min(by.values()) for by in times.values() if engine in by)
        for engine in dict.fromkeys(run.engine for run in found.runs)
    }
    right = 1.5 * max([2, *(ratio for each in ratios.values() for ratio in each)])
    with picture(path, 5.6, 3.6) as drawn:
        axes = drawn.figure.subplots()
        for (engine, each), colour, dash in zip(ratios.items(), cycle(COLOURS), cycle(_DASHES)):
            shares = np.array([*range(len(each) + 1), len(each)]) / len(times)
            axes.step(
                [1, *each, right], shares, where="post", color=colour, linestyle=dash, label=engine
            )
        axes.set_xscale("log", base=2)
        axes.set(
            xlabel="within this factor of the fastest",
            ylabel="share of instances solved optimally",
            ylim=(-0.03, 1.03),
        )
        logarithmic(axes.xaxis)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return drawn
