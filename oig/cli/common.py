"""What all commands share: errors, outputs, and the options that name a class and a task."""

import functools
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from oig.classes.families import FAMILIES, load, usage
from oig.classes.hypotheses import HypothesisClass
from oig.classes.labels import number
from oig.classes.task import Task
from oig.cli.display import progress_display
from oig.files import suffix_of
from oig.reals import Number, Real, readable
from oig_solvers.limits import InputError, extra
from oig_solvers.solution import InvalidEvidence, Unfinished

Decorator = Callable[[Callable[..., Any]], Any]

FAILED, BAD_INPUT, STOPPED = 1, 2, 3
OUTPUT = click.Path(dir_okay=False)  # marks an option that names a file to write
IMAGE = click.Path(dir_okay=False)  # and one that names a picture
CLASS_HELP = (
    "CLASS is a file (.txt, .csv, .json, .npy), - for standard input, rows:001,011,…, "
    f"stumps:FILE, halfspaces:FILE, or a family: {' '.join(map(usage, FAMILIES))}."
)


class Report:
    """What a command has to say: one JSON object, or lines of text, and an exit status."""

    def __init__(self, data: dict[str, Any], lines: Iterable[str], status: int = 0) -> None:
        self.data, self.lines, self.status = data, lines, status


def command(name: str, *options: Decorator, epilog: str | None = CLASS_HELP) -> Decorator:
    """Make a command of a function that returns a `Report`."""

    def decorate(function: Callable[..., Report]) -> click.Command:
        @functools.wraps(function)
        def run(as_json: bool, **arguments: Any) -> None:
            try:
                _protect_inputs(click.get_current_context())
                with progress_display(), redirect_stdout(sys.stderr):  # users' functions may print
                    report = function(**arguments)
            except (InputError, MemoryError, OSError, InvalidEvidence, Unfinished) as error:
                problem = "out of memory" if isinstance(error, MemoryError) else str(error)
                click.echo(f"oig {name}: {problem}", err=True)
                if as_json:
                    click.echo(json.dumps({"problem": problem}))
                sys.exit(STOPPED if isinstance(error, Unfinished) else BAD_INPUT)
            text = json.dumps(report.data, default=str) if as_json else "\n".join(report.lines)
            click.echo(text)
            sys.exit(report.status)

        wrapped = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")(
            run
        )
        return click.command(name, epilog=epilog)(together(*options)(wrapped))

    return decorate


def together(*options: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda f, o: o(f), reversed(options), function)


def _protect_inputs(context: click.Context) -> None:
    """Refuse at once an output that cannot be written, or that is also something else."""
    given = [(p, context.params.get(p.name or "")) for p in context.command.params]
    for output, path in given:
        if output.type is IMAGE and path:
            suffix_of(path, (".svg", ".png", ".pdf"))
            extra("matplotlib", "plot")
        if output.type in (OUTPUT, IMAGE) and path:
            if path == "-":
                raise InputError("an output needs a file's name, not -")
            target = Path(path).resolve()
            if not target.parent.is_dir():
                raise InputError(f"cannot write {path}: there is no folder {target.parent}")
            for other, values in given:
                for text in values if isinstance(values, tuple) else [values]:
                    if other is not output and isinstance(text, str) and _names(text, target):
                        raise InputError(
                            f"{path} is also {other.human_readable_name}; not overwriting it"
                        )


def _names(text: str, target: Path) -> bool:
    """Whether an argument is this file, also as in `stumps:FILE`, `FILE:function` or `- < FILE`."""
    try:
        if text == "-":
            return os.path.samestat(os.fstat(0), target.stat())
        parts = {text, text.partition(":")[2], text.rpartition(":")[0]} - {""}
        return any(Path(part).resolve() == target for part in parts)
    except (OSError, ValueError):
        return False


@contextmanager
def tidily(advice: str = "") -> Iterator[None]:
    """Work that has to clean up on Ctrl-C, such as a half-written file."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"\noig: interrupted{advice}", err=True)
        os._exit(128 + signal.SIGINT)  # without waiting for threads in native code
    finally:
        signal.signal(signal.SIGINT, before)


READING = together(
    click.option("--labels", metavar="A,B,…", help="The label set. By default, the labels seen."),
    click.option("--header/--no-header", default=None, help="Whether the first row is names."),
    click.option(
        "--row-names/--no-row-names", default=None, help="Whether the first column is names."
    ),
    click.option("--transpose", is_flag=True, help="Each column of the file is a hypothesis."),
)
CLASS = together(click.argument("source", metavar="CLASS"), READING)
TASK = together(
    CLASS,
    click.option("--agnostic", is_flag=True, help="Any labelling may occur; count the excess."),
    click.option(
        "--loss",
        default="zero-one",
        metavar="NAME|FILE",
        help="zero-one (the default), absolute, squared, or a matrix file.",
    ),
    click.option(
        "--list-size", type=click.IntRange(1), default=1, metavar="L", help="Predict L labels."
    ),
)
PLOT = click.option("--plot", type=IMAGE, help="Draw it into a .svg, .png or .pdf file.")
SEED = click.option("--seed", type=click.IntRange(0), default=0, help="For all that is random (0).")
LONG_RUN = together(
    click.option("--checkpoint", type=OUTPUT, help="Save progress here, and resume from it."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
SAMPLE = click.option(
    "--sample", metavar="x1,x2:3", help="Points, with their copies. By default, every point once."
)


def read_class(source: str, labels: str | None, **reading: Any) -> HypothesisClass:
    return load(source, labels, **reading)


def read_task(agnostic: bool, loss: str, list_size: int, **reading: Any) -> Task:
    return Task(read_class(**reading), agnostic, loss, list_size)


def exact(value: str | None, option: str) -> Fraction | None:
    return None if value is None else number(value, option)


def describe(hypotheses: HypothesisClass) -> tuple[str, str]:
    """A row that echoes what was read."""
    points, merged = hypotheses.points, hypotheses.merged
    names = ", ".join(points if len(points) <= 8 else [*points[:3], "…", points[-1]])
    note = f"; {merged:,} repeated row{'s' * (merged > 1)} merged" if merged else ""
    if titles := hypotheses.titles:
        note += f"; {titles:,} title line{'s' * (titles > 1)} skipped"
    return "class", str(hypotheses).replace(", labels", f" ({names}), labels", 1) + note


def show(value: Number) -> str:
    text = readable(value)
    return f"{text} (exact in --json)" if text[0] == "≈" and not isinstance(value, Real) else text


def columns(rows: Iterable[Sequence[object]]) -> list[str]:
    """Rows of cells, aligned. A row's last cell may run on."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [
        max((len(row[j]) for row in cells if j < len(row) - 1), default=0)
        for j in range(max(map(len, cells)))
    ]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
