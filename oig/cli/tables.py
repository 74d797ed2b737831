"""The option `-o` of the commands whose result is a table."""

import shlex
from collections.abc import Iterator, Sequence

import click
from click.core import ParameterSource

from oig.cli.common import IMAGE, OUTPUT, tidily
from oig.io.output import suffix_of

TABLE = click.option(
    "-o", "--output", type=OUTPUT, help="Write the results as a .tex, .csv or .md table."
)
_NOT_THE_QUESTION = ("scheduler", "as_json", "details")


def require_table(path: str | None) -> None:
    """Refuse an unknown extension, before the work."""
    if path is not None:
        from oig.tables.formats import WRITERS

        suffix_of(path, WRITERS)


def write_table(result: object, path: str | None, notes: Sequence[str] = ()) -> list[str]:
    """Write the table if one was asked for. Returns the lines that say so."""
    if path is None:
        return []
    from oig.tables.writer import write_annotated

    with tidily():
        write_annotated(result, path, [f"From: {shlex.join(_command_words())}"], notes)
    return [f"Wrote {path}: the results as a table."]


def _command_words() -> Iterator[str]:
    """The command that is running, without the options that leave its answer alone."""
    context = click.get_current_context()
    yield from ("oig", str(context.command.name))
    for parameter in context.command.params:
        name = parameter.name or ""
        is_given = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if not is_given or name in _NOT_THE_QUESTION or parameter.type in (OUTPUT, IMAGE):
            continue
        given = context.params[name]
        if isinstance(parameter, click.Argument):
            yield from given if isinstance(given, tuple) else [given]
        elif isinstance(given, bool):
            yield parameter.opts[-1] if given else parameter.secondary_opts[-1]
        else:
            yield from (parameter.opts[-1], str(given))
