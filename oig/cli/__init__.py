"""The `oig` command: it parses, calls the library and prints."""

import gc
import importlib
import json
import os
import signal
import sys

import click

from oig.cli import status
from oig.cli.console import OutputLost, take_over_streams
from oig.version import __version__

# The commands by job, each with its module, which loads only when it is needed.
_JOBS = {
    "The optimal error of a class": {
        "solve": "solve",
        "rate": "rate",
        "info": "info",
        "draw": "graphs",
        "check": "check",
    },
    "Theorems and conjectures": {"verify": "verify", "search": "search"},
    "Learners": {"score": "learn", "export": "learn", "predict": "learn"},
    "PAC learning": {"minimax": "minimax", "risk": "risk", "pac": "pac"},
    "Any graph, and orientation algorithms": {
        "orient": "orient",
        "graph": "graph",
        "bench": "bench",
    },
}
_COMMANDS = {name: module for job in _JOBS.values() for name, module in job.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, names in _JOBS.items():
            rows = [
                (name.ljust(width), _load(name).get_short_help_str(sys.maxsize)) for name in names
            ]
            with formatter.section(job):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Click suggests only among the commands that it has loaded."""
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            raise click.NoSuchCommand(
                error.command_name, possibilities=_COMMANDS, ctx=ctx
            ) from None


def _load(name: str) -> click.Command:
    module = importlib.import_module(f"oig.cli.{_COMMANDS[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="oig")
def cli() -> None:
    """The exact solver for one-inclusion graphs.

    \b
    Examples:
      oig solve intervals:8
      oig solve my_class.csv --agnostic --certificate proof.json
      oig check proof.json

    Exit status: 0 done or holds; 1 a counterexample or an invalid certificate; 2 bad input, past a
    limit, or an output that cannot be written; 3 stopped before an answer; 4 an unexpected error.
    """


def main() -> None:
    # Native code may not return to Python for minutes, so Ctrl-C kills the process outright.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(1_000_000)  # tables are millions of small objects, and none is garbage
    sys.set_int_max_str_digits(0)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones take address space
    take_over_streams()
    try:
        sys.exit(_run())
    finally:
        gc.freeze()  # the collections at Python's exit would take a tenth of a small job's time


def _run() -> int:
    """Give each failure its status. Python and click would give most of them a counterexample's."""
    try:
        cli(prog_name="oig", standalone_mode=False)  # a command exits with its own status
    except click.ClickException as error:
        error.show()
        if "--json" in sys.argv:
            click.echo(json.dumps({"problem": error.format_message()}))
        return status.BAD_INPUT
    except click.Abort:
        click.echo("oig: interrupted", err=True)
        return status.INTERRUPTED
    except OutputLost as error:
        if isinstance(error.__cause__, BrokenPipeError):
            return status.PIPE_CLOSED
        click.echo(f"oig: {error}", err=True)
        return status.BAD_INPUT
    except Exception as error:
        click.echo(f"oig: {status.unexpected(error)}", err=True)
        return status.UNEXPECTED
    return status.DONE
