"""Engines against instances. Each pair runs in its own process, under limits of time and memory."""

import json
import os
import platform
import statistics
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from oig.arguments import door
from oig.bench.events import Failed, Job, Solved, Started, read_events
from oig.bench.instances import Collector, Instance
from oig.bench.program import Program, is_program
from oig.bench.verdicts import FROM_WORST, OPTIMAL, Bounds, judge
from oig.bench.watch import Limits, watch
from oig.io.output import suffix_of, write_csv, write_json
from oig.io.text import Source
from oig.markup import Tabular
from oig.signals import unwinding_on_signals
from oig.version import __version__
from oig_solvers.engines.outside import heiorient
from oig_solvers.engines.registry import lookup
from oig_solvers.model.options import AUTO
from oig_solvers.support.errors import InputError, option
from oig_solvers.support.progress import track
from oig_solvers.support.text import counted

_FRACTIONAL_ENGINES = ("push", "maxflow")  # by default
_INTEGRAL_ENGINES = (*_FRACTIONAL_ENGINES, "peeling")
_LIBRARIES = ("numpy", "numba", "ortools", "networkx")  # on whose versions the times depend
_REPORTED_SLACK = 0.01  # seconds by which a coarse clock may run ahead of the wall's


@dataclass
class Run:
    """One engine on one instance.

    Attributes
    ----------
    family, instance : str
        The family, and the instance of it. For a file or a class both are its name.
    edges : int
        The instance's.
    engine, label : str
        As it was given, and its short name in tables and plots.
    status : str
        `certified` by its own evidence, or `optimal` by a bound that another run proved; `bounded`
        or `claimed` if it is not known to be; for a bare value `agrees` or `unchecked`; `wrong` if
        its value contradicts a proved bound; or else `refused`, `invalid`, `timeout`,
        `out of memory` or `crashed`. Of repeats that differ, the worst counts.
    optimal : bool
        Whether it is `certified` or `optimal`.
    detail : str
        Why a run failed, or what was ignored in its answer.
    lower, upper : Fraction or None
        The bounds that were recomputed from its evidence.
    optimum : Fraction or None
        The instance's, if the bounds that all the engines proved meet.
    value : str or None
        The optimum by the engine's word, as it was printed.
    gap : Fraction or None
        From its orientation or its subset to the best bound on the other side, of any engine.
    median : float or None
        Of `seconds`.
    seconds : list of float
        The wall time of each timed run. For ours: from the edge array to the certified answer.
    cpu : float or None
        The median processor time, of all threads and child processes.
    reported : float or None
        The median of the times that the engine gave for itself.
    speedup, wall_speedup : float or None
        The first engine's time on this instance over this one's: by `solve_time`, and by `median`.
    startup : float or None
        Seconds for building or writing the graph, for imports and for compiling.
    peak_mib : int
        The most memory that its processes held. It is 0 for a program too brief to be sampled.

    Examples
    --------
    >>> import oig
    >>> (run,) = oig.benchmark("realizable:cube:4", "maxflow", repeat=1).runs
    >>> run.edges, run.status, run.upper
    (32, 'certified', Fraction(2, 1))
    """

    family: str
    instance: str
    edges: int
    engine: str
    label: str
    status: str = "crashed"
    optimal: bool = False
    detail: str = ""
    lower: Fraction | None = None
    upper: Fraction | None = None
    optimum: Fraction | None = None
    value: str | None = None
    gap: Fraction | None = None
    median: float | None = None
    seconds: list[float] = field(default_factory=list)
    cpu: float | None = None
    reported: float | None = None
    speedup: float | None = None
    wall_speedup: float | None = None
    startup: float | None = None
    peak_mib: int = 0

    @property
    def solve_time(self) -> float | None:
        """The time that it reported, or else its wall time."""
        return self.median if self.reported is None else self.reported


class Summary(NamedTuple):
    """One engine on all the instances. The means are geometric, over the runs that have one."""

    label: str
    instances: int
    optimal: int
    compared: int  # runs that have a speed-up
    speedup: float | None
    wall_speedup: float | None


@dataclass(frozen=True)
class Settings:
    """What it takes to repeat a benchmark: the arguments of `benchmark`, and where it ran."""

    seed: int
    fractional: bool
    repeat: int
    time_limit: float  # seconds
    memory_limit: float  # GiB
    machine: str
    versions: dict[str, str]


@dataclass(frozen=True, repr=False)
class Benchmark(Tabular):
    """The runs of `benchmark`, which `plot_scaling` and `plot_profile` draw.

    Attributes
    ----------
    runs : list of Run
        By instance, and then by engine.
    settings : Settings
        With `seed`, `fractional`, `repeat`, `time_limit`, `memory_limit`, `machine` and `versions`.
    notes : list of str
        Such as the files of a folder that were skipped.
    summaries : list of Summary
        For each engine its `label`, the counts `instances`, `optimal` and `compared`, and the
        geometric means `speedup` and `wall_speedup`.

    Examples
    --------
    >>> import oig
    >>> found = oig.benchmark("realizable:cube:4", "maxflow", repeat=1)
    >>> found, found.settings.repeat
    (<Benchmark: 1 run>, 1)
    """

    runs: list[Run]
    settings: Settings
    notes: list[str] = field(default_factory=list)

    @property
    def summaries(self) -> list[Summary]:
        """One for each engine."""
        labels = dict.fromkeys(run.label for run in self.runs)
        return [_summary([run for run in self.runs if run.label == label]) for label in labels]

    def records(self) -> list[dict[str, object]]:
        """One row for each run, with its attributes."""
        return [asdict(run) for run in self.runs]

    def document(self) -> dict[str, object]:
        """The settings and the runs, as the JSON file holds them."""
        header = {"format": "oig-bench", "version": 1}
        return {
            **header,
            **asdict(self.settings),
            "notes": self.notes,
            "baseline": self.runs[0].label,
            "summaries": [summary._asdict() for summary in self.summaries],
            "runs": self.records(),
        }

    @door
    def write(self, path: Source) -> None:
        """Write the runs, with the seed and the versions.

        Parameters
        ----------
        path : str or path
            Ending in .json or .csv.

        Raises
        ------
        InputError
            If it has another extension, or cannot be written.

        Examples
        --------
        >>> import oig
        >>> oig.benchmark("realizable:cube:4", "maxflow", repeat=1).write("times.csv")
        """
        if suffix_of(path, (".csv", ".json")) == ".json":
            write_json(path, self.document())
            return
        rows = [self._csv_row(run) for run in self.runs]
        heading = rows[0].keys()
        write_csv(path, [heading, *(row.values() for row in rows)])

    def _csv_row(self, run: Run) -> dict[str, object]:
        return {
            **asdict(run),
            "seconds": " ".join(map(str, run.seconds)),
            "baseline": self.runs[0].label,
            "seed": self.settings.seed,
            "fractional": self.settings.fractional,
            **self.settings.versions,
        }

    def __repr__(self) -> str:
        return f"<Benchmark: {counted(len(self.runs), 'run')}>"


def _summary(runs: list[Run]) -> Summary:
    speedups = [run.speedup for run in runs if run.speedup]
    wall_speedups = [run.wall_speedup for run in runs if run.wall_speedup]
    return Summary(
        runs[0].label,
        instances=len(runs),
        optimal=sum(run.optimal for run in runs),
        compared=len(speedups),
        speedup=statistics.geometric_mean(speedups) if speedups else None,
        wall_speedup=statistics.geometric_mean(wall_speedups) if wall_speedups else None,
    )


@door
def benchmark(
    instances: Source | Iterable[Source] = "classes",
    engines: str | Iterable[str] | None = None,
    *,
    sizes: Iterable[int] = (1000, 10_000, 100_000),
    fractional: bool = False,
    repeat: int = 3,
    time_limit: float = 20,
    memory_limit: float = 4,
    seed: int = 0,
) -> Benchmark:
    """Time engines on instances, each pair in a process of its own, and validate every answer.

    A first run is not counted, so that compiling is start-up and not solving. A run that fails is
    a row like any other.

    Parameters
    ----------
    instances : str or path, or a list of those, default "classes"
        Suites ("classes", "graphs", "tight", "hard", "agnostic"), their families, graph files,
        folders of those, "realizable:CLASS" or "agnostic:CLASS".
    engines : str or list of str, optional
        Built-in engines, "file.py:function", or "run:PROGRAM {graph} {answer}", perhaps after
        "LABEL=". Speed-ups are against the first. By default "push" and "maxflow", and for the
        integral optimum "peeling".
    sizes : list of int, default (1000, 10_000, 100_000)
        Roughly the edges of each family's instances.
    fractional : bool, default False
        Whether to time the exact density, in place of the integral optimum.
    repeat : int, default 3
        Timed runs of each pair.
    time_limit : float, default 20
        Seconds for each run.
    memory_limit : float, default 4
        GiB for each run.
    seed : int, default 0
        Of the generated instances.

    Returns
    -------
    Benchmark
        With its `runs`.

    Raises
    ------
    InputError
        If an engine is unknown or was registered in this process, a program is missing, an instance
        cannot be read, a size is under 10, or `repeat` is 0.
    LimitError
        If an instance is too large to generate.

    Examples
    --------
    >>> import oig
    >>> found = oig.benchmark("torus", "maxflow", sizes=[100], repeat=1)
    >>> [(run.instance, run.upper, run.gap) for run in found.runs]
    [('torus:100', Fraction(2, 1), Fraction(0, 1))]
    """
    if repeat < 1:
        raise InputError("a benchmark needs at least one timed run")
    named = _labelled(_engine_names(engines, fractional))
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    versions = _versions(named.values())
    settings = Settings(seed, fractional, repeat, time_limit, memory_limit, machine, versions)
    wanted = [instances] if isinstance(instances, str | os.PathLike) else list(instances)
    if not all(isinstance(instance, str | os.PathLike) for instance in wanted):
        raise InputError("an instance is a name or a path; save a graph with write_graph first")

    runs: list[Run] = []
    with unwinding_on_signals(), tempfile.TemporaryDirectory() as scratch:
        collector = Collector(list(sizes), seed, Path(scratch))
        collected = collector.collect(wanted)
        if not collected:
            raise InputError("a benchmark needs at least one instance and one size")
        for instance in track(collected, "instances", len(collected)):
            runs += _compare(instance, named, settings)
    return Benchmark(runs, settings, collector.notes)


def _engine_names(engines: str | Iterable[str] | None, fractional: bool) -> list[str]:
    """The engines to time, each of which another process must be able to find."""
    if isinstance(engines, str):
        engines = [engines]
    if not engines:
        engines = _FRACTIONAL_ENGINES if fractional else _INTEGRAL_ENGINES
    names = list(engines)
    for name in names:
        is_registered = name != AUTO and ".py:" not in name and not is_program(name)
        if is_registered and not lookup(name).is_built_in:
            raise InputError(f"runs have their own processes, so give {name!r} as FILE.py:FUNCTION")
    return names


def _labelled(engines: list[str]) -> dict[str, str]:
    """The engines by their short names. Those that would be equal are numbered."""
    labelled: dict[str, str] = {}
    for engine in engines:
        label = short = Program.of(engine).label if is_program(engine) else engine
        copy = 1
        while label in labelled:
            copy += 1
            label = f"{short}#{copy}"
        labelled[label] = engine
    return labelled


def _versions(engines: Iterable[str]) -> dict[str, str]:
    libraries = list(_LIBRARIES)
    if any(engine in heiorient.ENGINES for engine in engines):
        libraries.append(heiorient.library().__name__)  # without it, this refuses at once
    versions = {name: version(name) for name in libraries}
    return {"oig": __version__, "python": platform.python_version(), **versions}


def _compare(instance: Instance, engines: dict[str, str], settings: Settings) -> list[Run]:
    """Each engine on one instance, held against the others' bounds and the first one's time."""
    runs = [
        Run(instance.family, instance.name, instance.edges, engine, label)
        for label, engine in engines.items()
    ]
    answers = [_measure(run, instance.source, settings) for run in runs]
    best = Bounds.best_of(solved for each in answers for solved in each)
    for run, solved in zip(runs, answers, strict=True):
        if solved:
            _set_verdict(run, solved, best, settings.fractional)
    baseline = runs[0]
    for run in runs:
        run.optimum = best.upper if best.meet else None
        if "wrong" not in (run.status, baseline.status):
            run.speedup = _ratio(baseline.solve_time, run.solve_time)
            run.wall_speedup = _ratio(baseline.median, run.median)
    return runs


def _ratio(baseline: float | None, seconds: float | None) -> float | None:
    return baseline / seconds if baseline and seconds else None


def _measure(run: Run, source: str, settings: Settings) -> list[Solved]:
    """Run a worker to its end, and fill in its costs or its failure. Returns its answers."""
    limits = Limits(settings.time_limit, settings.memory_limit, not is_program(run.engine))
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        job = Job(source, run.engine, settings.fractional, settings.repeat, str(log))
        command = [sys.executable, "-P", "-m", "oig.bench.worker", json.dumps(job)]
        ending = watch(command, log, limits)
        events = read_events(log)
    solved = [event for event in events if isinstance(event, Solved)]
    timed = solved[1:]

    run.peak_mib = ending.peak_mib
    if ending.killed_for is not None:
        run.status = ending.killed_for
    elif any(each.seconds > settings.time_limit for each in timed):
        run.status = "timeout"
    elif events and isinstance(events[-1], Failed):
        run.status, run.detail = events[-1]
    elif len(timed) < settings.repeat:
        run.status = "crashed"
        run.detail = ending.last_words
    else:
        started = events[0]
        assert isinstance(started, Started)
        _set_costs(run, started, solved)
        return solved
    return []


def _set_costs(run: Run, started: Started, solved: list[Solved]) -> None:
    first, *timed = solved
    run.seconds = [each.seconds for each in timed]
    run.median = statistics.median(run.seconds)
    run.cpu = statistics.median(each.cpu for each in timed)
    run.startup = started.seconds + max(0, first.seconds - run.median)
    run.peak_mib = max(run.peak_mib, timed[-1].peak_mib)
    reported = [each.reported for each in timed if each.reported is not None]
    if len(reported) < len(timed):
        return
    seconds = statistics.median(reported)
    if seconds > max(run.median, run.cpu) + _REPORTED_SLACK:
        run.detail = f"its own time of {seconds:g} s is longer than its run, and is not used"
    elif seconds == 0:
        run.detail = "its own time is 0, and is not used; print more digits"
    else:
        run.reported = seconds


def _set_verdict(run: Run, answers: list[Solved], best: Bounds, fractional: bool) -> None:
    """Judge a run by the worst of its answers."""
    judged = [(judge(solved, best), solved) for solved in answers]
    verdict, solved = min(
        judged, key=lambda pair: (FROM_WORST.index(pair[0].status), -(pair[0].gap or 0))
    )
    run.status = verdict.status
    run.optimal = verdict.status in OPTIMAL
    run.gap = verdict.gap
    run.lower, run.upper = Bounds.of(solved)
    run.value = solved.value
    hint = ""
    if run.status == "wrong" and not fractional and not Fraction(run.value or 0).is_integer():
        hint = f"for the density, give {option('fractional', True)}"
    run.detail = "; ".join(filter(None, [verdict.detail, hint, run.detail, solved.remark]))
