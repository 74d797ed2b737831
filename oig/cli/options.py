"""The options that several commands share, and the class and the task that they name."""

from typing import TypedDict, Unpack

import click
from click.core import ParameterSource

from oig.classes.families import load
from oig.classes.hypotheses import HypothesisClass
from oig.classes.task import Task
from oig.cli.common import IMAGE, OUTPUT, together
from oig_solvers.support.errors import InputError

SECONDS = click.FloatRange(0)

FORMAT = click.option(
    "--format", metavar="NAME", help="The file's format. By default its extension or start tells."
)
MERGE_SIMILAR = click.option(
    "--merge-similar/--no-merge-similar",
    default=None,
    help="Whether names that differ only in case, width or a final period are one.",
)
READING = together(
    FORMAT,
    click.option("--labels", metavar="A,B,…", help="The label set. By default, the labels seen."),
    click.option("--header/--no-header", default=None, help="Whether the first row is names."),
    click.option(
        "--row-names/--no-row-names", default=None, help="Whether the first column is names."
    ),
    click.option("--transpose", is_flag=True, help="Each column of the file is a hypothesis."),
    click.option(
        "--columns",
        metavar="A,B,…",
        help="The columns of labels or coordinates, by heading or number.",
    ),
    MERGE_SIMILAR,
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
SAMPLE = click.option(
    "--sample", metavar="x1,x2:3", help="Points, with their copies. By default, every point once."
)
PLOT = click.option("--plot", type=IMAGE, help="Draw it into a .svg, .png or .pdf file.")
SEED = click.option("--seed", type=click.IntRange(0), help="For all that is random (0).")
LONG_RUN = together(
    click.option("--checkpoint", type=OUTPUT, help="Save progress here, and resume from it."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
TIME_LIMIT = click.option(
    "--time-limit", type=SECONDS, metavar="S", help="Stop after this many seconds."
)
DETERMINISTIC = click.option(
    "--deterministic", is_flag=True, help="No randomness (if agnostic, only with --among)."
)
CERTIFICATE = click.option(
    "--certificate", type=OUTPUT, help="Write a proof of optimality, for oig check."
)
ORDER = click.option(
    "--order",
    type=click.Choice(["sorted", "random"]),
    help="How your own function gets its examples, if that matters to it.",
)


class ClassOptions(TypedDict):
    """What `CLASS` gives a command."""

    source: str
    labels: str | None
    header: bool | None
    row_names: bool | None
    transpose: bool
    format: str | None
    columns: str | None
    merge_similar: bool | None


class TaskOptions(ClassOptions):
    """What `TASK` gives a command."""

    agnostic: bool
    loss: str
    list_size: int


def read_class(**options: Unpack[ClassOptions]) -> HypothesisClass:
    return load(**options)


def read_task(agnostic: bool, loss: str, list_size: int, **options: Unpack[ClassOptions]) -> Task:
    return Task(read_class(**options), agnostic, loss, list_size)


def refuse(reason: str, *names: str) -> None:
    """Stop if one of these parameters was given, since it would have no effect."""
    context = click.get_current_context()
    for parameter in context.command.params:
        name = parameter.name or ""
        is_given = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if name in names and is_given and context.params[name] != ():  # click 8.2 counts that too
            raise InputError(f"{parameter.opts[-1]} does not apply here: {reason}")
