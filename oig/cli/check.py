"""`oig check`."""

from fractions import Fraction

import click

from oig.cli.common import FAILED, Report, command
from oig.cli.text import show
from oig.files import read_bytes
from oig_solvers.limits import LimitError, extent
from oig_solvers.solution import brief


@command("check", click.argument("file"), epilog=None)
def check_command(file: str) -> Report:
    """Re-check a certificate or a JSON lookup table, independently of the solver.

    \b
    Examples:
      oig check proof.json
      python checker.py proof.json    (oig/checker.py, copied anywhere)
    """
    from oig.checker import check

    try:
        verdict = check(read_bytes(file, growth=30))
    except RecursionError:
        raise LimitError(f"{file} is nested too deeply") from None
    if not verdict["valid"]:
        return Report(verdict, [f"INVALID: {verdict['reason']}"], FAILED)
    if "entries" in verdict:
        lines = [
            f"valid table: {verdict['entries']:,} entries, n = {verdict['n']}",
            f"worst-case error {show(Fraction(verdict['error']))}, "
            f"scored on all {verdict['samples']:,} labelled samples",
        ]
        return Report(verdict, lines)
    sizes = extent(verdict["vertices"], verdict["edges"])
    lines = [f"valid certificate: n = {verdict['n']:,}, {sizes}"]
    for kind in ("fractional", "integral"):
        if part := verdict.get(kind):
            lower, upper = (brief(Fraction(part[end])) for end in ("lower", "upper"))
            proved = f"is {upper}" if part["value"] else f"lies between {lower} and {upper}"
            lines.append(f"proved: the {kind} optimum {proved}")
            if part["unproved"]:
                lines.append(f"NOT proved: the file's claim that it is {part['unproved']}")
    return Report(verdict, lines)
