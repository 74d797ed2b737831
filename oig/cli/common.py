"""What makes a function a command: its report, its errors and the guard on its outputs."""

import functools
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from oig.classes.families import FAMILIES, usage
from oig.cli.display import progress_display
from oig.files import suffix_of
from oig_solvers.deadline import Unfinished
from oig_solvers.limits import InputError, extra
from oig_solvers.solution import InvalidEvidence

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
