"""What a worker is told, and what it reports: one JSON line in its log for each event."""

import json
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    """One engine on one instance."""

    source: str  # a graph file, `realizable:CLASS` or `agnostic:CLASS`
    engine: str
    fractional: bool
    repeat: int  # timed runs, after one that is not counted
    log: str  # in a folder that is the worker's own


class Started(NamedTuple):
    """The instance is built, and the engine is loaded."""

    seconds: float


class Clock(NamedTuple):
    """A run begins or ends. Only what lies between counts against the time limit."""

    is_running: bool


class Solved(NamedTuple):
    """One run has ended with an answer, and that has been validated."""

    seconds: float
    cpu: float
    peak_mib: int
    lower: str | None  # a proved bound, as the text of a fraction
    upper: str | None
    offers_subset: bool = False  # as an answer in itself, and not just as a proof
    is_claimed: bool = False  # whether the engine says, without proof, that `upper` is optimal
    value: str | None = None  # the optimum, by the engine's word
    reported: float | None = None  # seconds, likewise
    remark: str = ""


class Failed(NamedTuple):
    """The worker gives up."""

    status: str
    detail: str = ""


Event = Started | Clock | Solved | Failed

_KINDS: dict[str, type[Event]] = {kind.__name__: kind for kind in (Started, Clock, Solved, Failed)}


def report(log: Path, event: Event) -> None:
    """Append an event to the log."""
    with log.open("a") as file:
        file.write(json.dumps([type(event).__name__, event._asdict()]) + "\n")


def read_events(log: Path) -> list[Event]:
    """The events so far. A line that a killed worker left unfinished is none."""
    *finished, _ = log.read_text().split("\n")
    return [_KINDS[kind](**fields) for kind, fields in map(json.loads, finished)]
