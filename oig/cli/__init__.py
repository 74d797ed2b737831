"""The `oig` command: it parses, calls the library and prints."""

import gc
import importlib
import os
import signal
import sys

import click

from oig.cli import status
from oig.cli.console import OutputLost, take_over_streams
from oig.version import __version__

# Each command's module loads only when it is run.
_COMMANDS = {
    "solve": "solve",
    "check": "check",
    "info": "info",
    "verify": "verify",
    "search": "search",
    "rate": "rate",
    "score": "learn",
    "export": "learn",
    "predict": "learn",
    "minimax": "minimax",
    "pac": "pac",
    "risk": "risk",
    "draw": "graphs",
    "graph": "graph",
    "orient": "graphs",
    "bench": "bench",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"oig.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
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
