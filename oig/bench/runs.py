"""Engines against instances. Each pair runs in its own process, under limits of time and memory."""

import json
import os
import platform
import statistics
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oig.arguments import door
from oig.bench.events import Failed, Job, Solved, Started, read_events
from oig.bench.suites import GENERATORS, SUITES
from oig.bench.watch import watch
from oig.bench.worker import build
from oig.io.output import suffix_of, write_csv, write_json
from oig.io.text import Source
from oig.markup import Tabular
from oig.version import __version__
from oig_solvers.engines.registry import lookup
from oig_solvers.model.options import AUTO
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track

MIN_GENERATED_EDGES = 10
MAX_GENERATED_EDGES = 200_000_000

_BYTES_AN_EDGE = 100  # while it is generated
_FRACTIONAL_ENGINES = ("push", "maxflow")  # by default
_INTEGRAL_ENGINES = (*_FRACTIONAL_ENGINES, "peeling")
_LIBRARIES = ("numpy", "numba", "ortools", "networkx")  # on whose versions the times depend


@dataclass
class Run:
    """One engine on one instance.

    Attributes
    ----------
    family, instance : str
        The family, and the instance of it. For a file or a class both are its name.
    edges : int
        The instance's.
    engine : str
        As it was given.
    status : str
        A solution's, or `refused`, `invalid`, `timeout`, `out of memory` or `crashed`.
    detail : str
        What a run that failed said last.
    lower, upper : Fraction or None
        The bounds that were recomputed from its evidence.
    gap : Fraction or None
        By how much `upper` is above the best lower bound of any engine on this instance.
    median : float or None
        Of `seconds`.
    seconds : list of float
        Each timed run, with its certification.
    startup : float or None
        Seconds for building the graph, for imports and for compiling.
    peak_mib : int
        The most memory that its process held.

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
    status: str = "crashed"
    detail: str = ""
    lower: Fraction | None = None
    upper: Fraction | None = None
    gap: Fraction | None = None
    median: float | None = None
    seconds: list[float] = field(default_factory=list)
    startup: float | None = None
    peak_mib: int = 0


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

    Examples
    --------
    >>> import oig
    >>> found = oig.benchmark("realizable:cube:4", "maxflow", repeat=1)
    >>> found, found.settings.repeat
    (<Benchmark: 1 runs>, 1)
    """

    runs: list[Run]
    settings: Settings

    def records(self) -> list[dict[str, object]]:
        """One row for each run, with its attributes."""
        return [asdict(run) for run in self.runs]

    def document(self) -> dict[str, object]:
        """The settings and the runs, as the JSON file holds them."""
        header = {"format": "oig-bench", "version": 1}
        return {**header, **asdict(self.settings), "runs": self.records()}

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
            "seed": self.settings.seed,
            "fractional": self.settings.fractional,
            **self.settings.versions,
        }

    def __repr__(self) -> str:
        return f"<Benchmark: {len(self.runs)} runs>"


class _Instance(NamedTuple):
    family: str
    name: str
    edges: int
    source: str  # that a worker builds it from


@door
def benchmark(
    instances: str | Iterable[Source] = "classes",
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
    instances : str, or list of str or path, default "classes"
        Suites ("classes", "graphs", "tight", "agnostic"), their families, graph files,
        "realizable:CLASS" or "agnostic:CLASS".
    engines : str or list of str, optional
        Built-in engines, or "file.py:function". By default "push" and "maxflow", and for the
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
        If an engine is unknown or was registered in this process, an instance cannot be read, a
        size is under 10, or `repeat` is 0.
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
    names = _engine_names(engines, fractional)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    settings = Settings(seed, fractional, repeat, time_limit, memory_limit, machine, _versions())
    wanted = [instances] if isinstance(instances, str) else [str(each) for each in instances]

    runs: list[Run] = []
    with tempfile.TemporaryDirectory() as folder:
        prepared = list(_prepare(wanted, list(sizes), seed, Path(folder)))
        log = Path(folder) / "log"
        for instance in track(prepared, "instances", len(prepared)):
            rivals = [_measure(instance, engine, settings, log) for engine in names]
            _set_gaps(rivals)
            runs += rivals
    return Benchmark(runs, settings)


def _engine_names(engines: str | Iterable[str] | None, fractional: bool) -> list[str]:
    """The engines to time, each of which another process must be able to find."""
    if isinstance(engines, str):
        engines = [engines]
    if not engines:
        engines = _FRACTIONAL_ENGINES if fractional else _INTEGRAL_ENGINES
    names = list(engines)
    for name in names:
        if name != AUTO and ".py:" not in name and not lookup(name).is_built_in:
            raise InputError(f"runs have their own processes, so give {name!r} as FILE.py:FUNCTION")
    return names


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"oig": __version__, "python": platform.python_version(), **libraries}


def _prepare(wanted: list[str], sizes: list[int], seed: int, folder: Path) -> Iterator[_Instance]:
    """Every instance. The edges of generated graphs are saved in `folder`."""
    for size in sizes:
        require(size, MAX_GENERATED_EDGES, "edges in a generated instance")
        require_memory(_BYTES_AN_EDGE * size, "generating an instance")
        if size < MIN_GENERATED_EDGES:
            raise InputError(f"a generated instance has at least {MIN_GENERATED_EDGES} edges")
    for suite_or_name in wanted:
        for name in SUITES.get(suite_or_name, [suite_or_name]):
            if name in GENERATORS:
                yield from (_generate(name, size, seed, folder) for size in sizes)
            else:
                yield _Instance(name, name, build(name).edges, source=name)


def _generate(family: str, size: int, seed: int, folder: Path) -> _Instance:
    made = GENERATORS[family](size, np.random.default_rng([seed, size]))
    if isinstance(made, str):
        return _Instance(family, made.removeprefix("realizable:"), build(made).edges, source=made)
    path = folder / f"{family}{size}.npy"
    np.save(path, made)
    return _Instance(family, f"{family}:{size}", len(made), source=str(path))


def _measure(instance: _Instance, engine: str, settings: Settings, log: Path) -> Run:
    """Run a worker to its end, and read what became of it."""
    job = Job(instance.source, engine, settings.fractional, settings.repeat, str(log))
    command = [sys.executable, "-P", "-m", "oig.bench.worker", json.dumps(job)]
    ending = watch(command, log, settings.time_limit, settings.memory_limit)
    events = read_events(log)
    solved = [event for event in events if isinstance(event, Solved)]
    timed = [event.seconds for event in solved[1:]]

    run = Run(instance.family, instance.name, instance.edges, engine, peak_mib=ending.peak_mib)
    if ending.killed_for is not None:
        run.status = ending.killed_for
    elif any(seconds > settings.time_limit for seconds in timed):
        run.status = "timeout"
    elif events and isinstance(events[-1], Failed):
        run.status = events[-1].status
        run.detail = events[-1].detail
    elif len(timed) < settings.repeat:
        run.status = "crashed"
        run.detail = ending.last_words
    else:
        started = events[0]
        assert isinstance(started, Started)
        first, last = solved[0], solved[-1]
        run.status = last.status
        run.lower = Fraction(last.lower)
        run.upper = Fraction(last.upper)
        run.seconds = timed
        run.median = statistics.median(timed)
        run.startup = started.seconds + max(0, first.seconds - run.median)
        run.peak_mib = max(run.peak_mib, last.peak_mib)
    return run


def _set_gaps(rivals: list[Run]) -> None:
    """Hold the runs on one instance against the best lower bound that any of them proved."""
    proved = max((run.lower for run in rivals if run.lower is not None), default=0)
    for run in rivals:
        if run.upper is not None:
            run.gap = run.upper - proved
