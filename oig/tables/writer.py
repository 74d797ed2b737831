"""The one writer of results as tables."""

from collections.abc import Sequence
from dataclasses import replace

from oig.arguments import door
from oig.io.output import suffix_of
from oig.io.text import Source
from oig.tables.formats import WRITERS
from oig.tables.layouts import sheet_of


@door
def write_results(result: object, path: Source) -> None:
    """Write a result as a table for a paper, in the format that the extension names.

    LaTeX and Markdown mark each bound, estimate and rounded value, and carry the caveats as notes.
    The LaTeX is a `tabular` that shrinks to the line's width if it must, and needs booktabs and
    graphicx. CSV keeps every fraction exact.

    Parameters
    ----------
    result : object
        What one of these returned: `error_rates`, `minimax`, `minimax_curve`, `pac_complexity`,
        `info`, `verify`, `search`, `pac_plans`, `pac_experiment`, `risk_law` or `decompose`.
    path : str or path
        A `.tex`, `.csv` or `.md` file. It is replaced only once the new one is complete.

    Raises
    ------
    InputError
        If the result has no table, the extension is unknown, or the file cannot be written.

    Examples
    --------
    >>> import oig
    >>> from pathlib import Path
    >>> oig.write_results(oig.error_rates(oig.load("thresholds:2"), [1, 2]), "rates.csv")
    >>> print(Path("rates.csv").read_text(), end="")
    n,error,sample,status,error_is
    1,1/2,x1,certified,error
    2,1/3,"x1,x2",certified,error
    """
    write_annotated(result, path)


def write_annotated(
    result: object, path: Source, question: Sequence[str] = (), notes: Sequence[str] = ()
) -> None:
    """With what only the caller knows of the question and of the run."""
    write = WRITERS[suffix_of(path, WRITERS)]
    sheet = sheet_of(result)
    write(replace(sheet, question=[*sheet.question, *question], notes=[*sheet.notes, *notes]), path)
