"""The `oig` command: it parses, calls the library and prints."""

import gc
import importlib
import io
import os
import signal
import sys

import click

from oig.version import __version__

# Each command's module loads only when it is run.
_COMMANDS = {
    "solve": "solve",
    "check": "solve",
    "info": "theorems",
    "verify": "theorems",
    "search": "theorems",
    "rate": "learn",
    "score": "learn",
    "export": "learn",
    "predict": "learn",
    "pac": "pac",
    "draw": "graphs",
    "graph": "graphs",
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

    Exit status: 0 done or holds; 1 a counterexample or an invalid certificate; 2 bad input or past
    a limit; 3 stopped before an answer.
    """


def main() -> None:
    # Native code may not return to Python for minutes, so Ctrl-C kills the process outright.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(1_000_000)  # tables are millions of small objects, and none is garbage
    sys.set_int_max_str_digits(0)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones take address space
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="oig")
