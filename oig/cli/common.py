"""What makes a function a command: its report, its errors and the guard on its outputs."""

import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import click

from oig.classes.families import FAMILIES, usage
from oig.cli import status
from oig.cli.console import OutputLost
from oig.cli.display import progress_aside, progress_display, silence_cluster_logs
from oig.cli.status import FAILED as FAILED
from oig.cli.status import STOPPED as STOPPED
from oig.io.output import real_path, require_writable, suffix_of
from oig.lean.scope import refuse_lean
from oig.signals import Signalled, unwinding_on_signals
from oig_solvers.support.errors import InputError, InvalidEvidence, Unfinished, extra, spelling

Decorator = Callable[[Callable[..., Any]], Any]

OUTPUT = click.Path(dir_okay=False)  # marks an option that names a file to write
IMAGE = click.Path(dir_okay=False)  # and one that names a picture
CLASS_HELP = (
    "CLASS is a file (.txt, .csv, .json, .npy), - for standard input, rows:001,011,…, "
    f"stumps:FILE, halfspaces:FILE, or a family: {' '.join(map(usage, FAMILIES))}."
)
_OPTION_FOR = {"distribution": "data", "hypotheses": "class"}
_JSON = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@dataclass
class Report:
    """What a command has to say: one JSON object, or lines of text, and an exit status."""

    data: Mapping[str, object]
    lines: Iterable[str]
    status: int = status.DONE

    def text(self, as_json: bool) -> str:
        if as_json:
            return json.dumps(self.data, default=str)
        return "\n".join(self.lines)


@dataclass
class Interim:
    """What a command has finished before its `Report`, and keeps if it is cut short.

    Text goes out at once. With `--json`, `data` joins the `problem` in the one object.
    """

    as_json: bool
    output: TextIO
    data: dict[str, object] = field(default_factory=dict)

    def say(self, lines: Iterable[str]) -> None:
        """Print the lines that come before the report's."""
        if not self.as_json:
            with progress_aside():
                click.echo("\n".join(lines), self.output)

    def cut_short(self, problem: str) -> None:
        if self.as_json:
            click.echo(json.dumps(self.data | {"problem": problem}, default=str), self.output)

    @contextmanager
    def kept_on_signals(self) -> Iterator[None]:
        """Print the object before a signal ends the process. Text is out, so it ends at once."""
        if not self.as_json:
            yield
            return
        with unwinding_on_signals():
            try:
                yield
            except Signalled:
                self.cut_short("interrupted")
                raise


def interim() -> Interim:
    """That of the command that is running."""
    current: Interim = click.get_current_context().obj
    return current


def command(name: str, *options: Decorator, epilog: str | None = CLASS_HELP) -> Decorator:
    """Make a command of a function that returns a `Report`."""

    def decorate(function: Callable[..., Report]) -> click.Command:
        @functools.wraps(function)
        def run(as_json: bool, **arguments: object) -> None:
            context = click.get_current_context()
            context.obj = Interim(as_json, sys.stdout)
            with _reporting_failure(name):
                _check_outputs(context)
                if arguments.get("scheduler"):
                    silence_cluster_logs()
                # Users' functions may print.
                with progress_display(), spelling(_as_option), redirect_stdout(sys.stderr):
                    report = function(**arguments)
                    text = report.text(as_json)
            click.echo(text)
            sys.exit(report.status)

        with_options = together(*options, _JSON)(run)
        return click.command(name, epilog=epilog)(with_options)

    return decorate


def _as_option(name: str, value: object) -> str:
    """A keyword of the library as the command's option."""
    word = _OPTION_FOR.get(name, name).replace("_", "-")
    if value is None or value is True:
        return f"--{word}"
    return f"--no-{word}" if value is False else f"--{word} {value}"


def together(*options: Decorator) -> Decorator:
    """Several options as one, listed in this order by --help."""

    def decorate(function: Callable[..., object]) -> Callable[..., object]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


@contextmanager
def tidily(advice: str = "") -> Iterator[None]:
    """Work that has to clean up when a signal stops it, and then says so with this advice."""
    with unwinding_on_signals():
        try:
            yield
        except Signalled as signalled:
            click.echo(f"\noig: interrupted{advice}", err=True)
            # Without waiting for threads in native code.
            os._exit(status.SIGNALLED + signalled.number)


@contextmanager
def _reporting_failure(name: str) -> Iterator[None]:
    try:
        yield
    except click.ClickException, click.Abort, OutputLost:
        raise
    except BrokenPipeError:
        sys.exit(status.PIPE_CLOSED)
    except (Exception, SystemExit) as error:
        code, problem = _diagnose(error)
        click.echo(f"oig {name}: {problem}", err=True)
        interim().cut_short(problem)
        sys.exit(code)


def _diagnose(error: BaseException) -> tuple[int, str]:
    """The exit status and the message for a failure."""
    match error:
        case Unfinished():
            return status.STOPPED, str(error)
        case InputError() | InvalidEvidence() | OSError():
            return status.BAD_INPUT, str(error)
        case MemoryError():
            return status.BAD_INPUT, "out of memory"
        case SystemExit():  # the library never exits
            return status.BAD_INPUT, f"your Python file called sys.exit({error.code!r})"
        case _:
            return status.UNEXPECTED, status.unexpected(error)


def _check_outputs(context: click.Context) -> None:
    """Refuse at once an output that cannot be written, or that is also something else."""
    texts = list(_texts(context))
    for output, path in texts:
        if output.type not in (OUTPUT, IMAGE):
            continue
        if output.type is IMAGE:
            suffix_of(path, (".svg", ".png", ".pdf"))
            extra("matplotlib", "plot")
        if output.name == "certificate" and context.command.name != "solve":
            refuse_lean(path)
        if path == "-":
            raise InputError("an output needs a file's name, not -")
        require_writable(path)
        for other, text in texts:
            if other is not output and _names(text, real_path(path)):
                raise InputError(f"{path} is also {other.human_readable_name}; not overwriting it")


def _texts(context: click.Context) -> Iterator[tuple[click.Parameter, str]]:
    """Each piece of text that the command was given, with its parameter."""
    for parameter in context.command.params:
        given = context.params.get(parameter.name or "")
        values = given if isinstance(given, tuple) else (given,)
        for value in values:
            if isinstance(value, str) and value:
                yield parameter, value


def _names(text: str, target: Path) -> bool:
    """Whether an argument is this file, also as in `stumps:FILE`, `FILE:function` or `- < FILE`."""
    try:
        if text == "-":
            return os.path.samestat(os.fstat(0), target.stat())
        after_prefix = text.partition(":")[2]
        before_function = text.rpartition(":")[0]
        parts = (text, after_prefix, before_function)
        return any(real_path(part) == target for part in parts if part)
    except OSError, ValueError:
        return False
