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
from typing import Any

import numpy as np

from oig.arguments import door
from oig.bench.suites import GENERATORS, SUITES
from oig.bench.watch import watch
from oig.bench.worker import build
from oig.io.output import suffix_of, write_csv, write_json
from oig.io.text import Source
from oig.markup import Tabular
from oig.version import __version__
from oig_solvers.engines.registry import lookup
from oig_solvers.support.errors import InputError
from oig_solvers.support.limits import require, require_memory
from oig_solvers.support.progress import track

MAX_EDGES = 200_000_000


@dataclass
class Run:
    """One engine on one instance.

    `status` is a solution's, or `refused`, `invalid`, `timeout`, `out of memory` or `crashed`.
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


@dataclass(frozen=True, repr=False)
class Benchmark(Tabular):
    runs: list[Run]
    settings: dict[str, Any]

    def records(self) -> list[dict[str, object]]:
        return [asdict(run) for run in self.runs]

    def document(self) -> dict[str, Any]:
        return {"format": "oig-bench", "version": 1, **self.settings, "runs": self.records()}

    @door
    def write(self, path: Source) -> None:
        """As .json or as .csv; both hold the versions and the seed."""
        if suffix_of(path, (".csv", ".json")) == ".json":
            return write_json(path, self.document())
        constant = {key: self.settings[key] for key in ("seed", "fractional")}
        constant |= self.settings["versions"]
        rows = [
            asdict(r) | {"seconds": " ".join(map(str, r.seconds))} | constant for r in self.runs
        ]
        return write_csv(path, [rows[0].keys(), *(row.values() for row in rows)])

    def __repr__(self) -> str:
        return f"<Benchmark: {len(self.runs)} runs>"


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
    """Time built-in engines, or `"file.py:function"`, on suites, families or files.

    The limits are in seconds and GiB, for each run. A run that fails is a row like any other.
    """
    if repeat < 1:
        raise InputError("a benchmark needs at least one timed run")
    engines = [engines] if isinstance(engines, str) else engines
    names = list(engines or ["push", "maxflow", "peeling"][: 3 - fractional])
    for name in names:
        if name != "auto" and ".py:" not in name and not lookup(name).is_built_in:
            raise InputError(f"runs have their own processes, so give {name!r} as FILE.py:FUNCTION")
    versions = {"oig": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "numba", "ortools", "networkx")}
    settings = {
        "seed": seed,
        "fractional": fractional,
        "repeat": repeat,
        "time_limit": time_limit,
        "memory_limit": memory_limit,
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": versions,
    }
    wanted = [instances] if isinstance(instances, str) else [*map(str, instances)]
    runs: list[Run] = []
    with tempfile.TemporaryDirectory() as folder:
        prepared = list(_prepare(wanted, list(sizes), seed, Path(folder)))
        for family, instance, edges, source in track(prepared, "instances", len(prepared)):
            group = [Run(family, instance, edges, name) for name in names]
            for run in group:
                _measure(run, source, settings, Path(folder) / "log")
            proved = max((run.lower for run in group if run.lower is not None), default=0)
            for run in group:
                run.gap = None if run.upper is None else run.upper - proved
            runs += group
    return Benchmark(runs, settings)


def _prepare(
    wanted: list[str], sizes: list[int], seed: int, folder: Path
) -> Iterator[tuple[str, str, int, str]]:
    """Each instance's family, name, edges, and the source that a worker builds it from."""
    for size in sizes:
        require(size, MAX_EDGES, "edges in a generated instance")
        require_memory(100 * size, "generating an instance")
        if size < 10:
            raise InputError("a generated instance has at least 10 edges")
    for name in (family for each in wanted for family in SUITES.get(each, [each])):
        if name not in GENERATORS:
            yield name, name, build(name).edges, name
        for size in sizes if name in GENERATORS else []:
            made = GENERATORS[name](size, np.random.default_rng([seed, size]))
            if isinstance(made, str):
                yield name, made.removeprefix("realizable:"), build(made).edges, made
            else:
                np.save(path := folder / f"{name}{size}.npy", made)
                yield name, f"{name}:{size}", len(made), str(path)


def _measure(run: Run, source: str, settings: dict[str, Any], log: Path) -> None:
    repeat, time_limit = settings["repeat"], settings["time_limit"]
    job = [source, run.engine, settings["fractional"], repeat, str(log)]
    command = [sys.executable, "-P", "-m", "oig.bench.worker", json.dumps(job)]
    killed_for, run.peak_mib, last_words = watch(command, log, time_limit, settings["memory_limit"])
    events = [json.loads(line) for line in log.read_text().splitlines() if line.endswith("}")]
    times = [event["seconds"] for event in events if "seconds" in event]
    if killed_for or max(times[1:], default=0) > time_limit:
        run.status = killed_for or "timeout"
    elif events and "failure" in events[-1]:
        run.status, run.detail = events[-1]["failure"], events[-1].get("detail", "")
    elif len(times) <= repeat:
        run.detail = last_words
    else:
        run.seconds, run.median, last = times[1:], statistics.median(times[1:]), events[-1]
        run.startup = events[0]["startup"] + max(0, times[0] - run.median)
        run.status, run.peak_mib = last["status"], max(run.peak_mib, last["peak_mib"])
        run.lower, run.upper = Fraction(last["lower"]), Fraction(last["upper"])
