"""`oig minimax`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import click

from oig.cli import status
from oig.cli.common import OUTPUT, Report, command, interim, tidily
from oig.cli.learning import AMONG, read_sizes
from oig.cli.options import (
    ORDER,
    PLOT,
    SECONDS,
    TASK,
    TaskOptions,
    read_task,
    refuse,
)
from oig.cli.tables import require_table, write_table
from oig.cli.text import BLANK, Row, columns, describe
from oig.games.complexity import find_complexity
from oig.games.curves import ask, find_curve
from oig.games.results import Minimax, MinimaxCurve, PacComplexity
from oig.learners.choices import kind_of
from oig.learners.export import export_with_comment, writer_for
from oig.learners.named import in_order
from oig.learners.proofs import GIVEN, Question
from oig.pac.distributions import Distribution
from oig.reals import readable
from oig_solvers.support.deadline import Deadline
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import counted, outwards, rounded

_DEFAULT_SIZES = "1..5"
_WIDTHS = (8, 10, 10, 22)  # of the columns, since later rows are not known
_DISTRIBUTIONS_SHOWN = 6
_CUT_SHORT = "The time ran out before the other sizes."


@command(
    "minimax",
    TASK,
    click.option("--examples", "sizes", metavar="1..8", help="Training sizes: 5, 1..8 or 2,4,8."),
    click.option("--epsilon", metavar="E", help="Bound the chance of an excess risk over E."),
    click.option("--delta", metavar="D", help="With --epsilon: find the sample complexity."),
    click.option("--learner", help="This learner's worst case, named as in `oig score`."),
    ORDER,
    AMONG,
    click.option("--deterministic", is_flag=True, help="Only learners with no randomness."),
    click.option(
        "--tolerance", metavar="T", help="The bracket's relative width (0.001; with ε 0.02)."
    ),
    click.option("--certificate", type=OUTPUT, help="Write the evidence here, for `oig check`."),
    click.option("--table", type=OUTPUT, help="Write the bounds as a .tex, .csv or .md table."),
    click.option(
        "-o",
        "--output",
        type=OUTPUT,
        help="With several sizes, or for .md, as --table. Else write the learner, as `oig export`.",
    ),
    PLOT,
    click.option("--time-limit", type=SECONDS, metavar="S", help="Then give the bounds so far."),
)
def minimax_command(
    sizes: str | None,
    epsilon: str | None,
    delta: str | None,
    learner: str | None,
    order: str | None,
    among: str,
    deterministic: bool,
    tolerance: str | None,
    certificate: str | None,
    table: str | None,
    output: str | None,
    plot: str | None,
    time_limit: float | None,
    **options: Unpack[TaskOptions],
) -> Report:
    """The PAC optimum over all distributions, as proved bounds.

    It is the least worst-case expected excess risk, or with --epsilon the least chance of failing.

    \b
    Examples:
      oig minimax thresholds:3 --examples 1..8 --plot both.svg -o bounds.tex
      oig minimax thresholds:2 --agnostic --examples 6 --certificate proof.json -o learner.csv
      oig minimax thresholds:2 --epsilon 0.1 --delta 0.05
      oig minimax thresholds:3 --examples 5 --learner erm
    """
    deadline = Deadline.after(time_limit)
    task = read_task(**options)
    wanted = read_sizes(sizes or _DEFAULT_SIZES, "--examples", least=0)
    table, output = _destinations(table, output, has_one_learner=bool(delta) or len(wanted) == 1)
    caveats = []
    found: PacComplexity | MinimaxCurve
    if delta is not None:
        if epsilon is None:
            raise InputError("--delta needs --epsilon")
        refuse("--delta finds the number of examples", "sizes", "plot")
        refuse(
            "--delta is for the best of all learners", "learner", "order", "among", "deterministic"
        )
        found = find_complexity(task, epsilon, delta, tolerance, deadline)
        curve = found.results
        report = _complexity_report(found)
    else:
        question = ask(task, epsilon, among, deterministic, learner is not None)
        printed = _Table(question)
        with interim().kept_on_signals():
            chosen = in_order(learner, order)
            found = curve = find_curve(question, wanted, chosen, tolerance, deadline, printed.add)
        is_complete = len(curve) == len(wanted)
        if not is_complete:
            caveats.append(_CUT_SHORT)
        is_done = is_complete and all(each.is_narrow for each in curve)
        data = {"results": printed.records, "complete": is_complete}
        report = Report(
            data, _remarks(curve, is_complete), status.DONE if is_done else status.STOPPED
        )

    with tidily():
        report.lines = [*report.lines, *_write(found, curve, certificate, output, plot)]
    report.lines = [*report.lines, *write_table(found, table, caveats)]
    return report


def _destinations(
    table: str | None, output: str | None, has_one_learner: bool
) -> tuple[str | None, str | None]:
    """The files for the bounds and for the learner. `-o` is the learner's wherever it can be."""
    require_table(table)
    if output is None:
        return table, None
    suffix = Path(output).suffix.lower()
    if has_one_learner and suffix != ".md":
        writer_for(output, 0)
        return table, output
    if suffix in (".json", ".py"):
        raise InputError("a learner is for one number of examples; give it with --examples")
    if table is not None:
        raise InputError("-o and --table would both write the bounds; give one of them")
    require_table(output)
    return output, None


def _write(
    found: PacComplexity | MinimaxCurve,
    curve: MinimaxCurve,
    certificate: str | None,
    output: str | None,
    plot: str | None,
) -> Iterator[str]:
    """Write the files that were asked for, and say so."""
    if not curve:
        return
    if certificate:
        found.write_certificate(certificate)
        yield f"Wrote {certificate}. Re-check it with: oig check {certificate}"
    if output:
        export_with_comment(curve[-1].learner, output, _bracket_in_words(curve[-1]))
        size = counted(curve[-1].examples, "example")
        yield f"Wrote {output}: the learner for {size}. For the bounds, use --table."
    if plot:
        from oig.plots import plot_minimax

        plot_minimax(curve, plot)


class _Table:
    """The finished sizes. Each is printed as it comes, and kept for the JSON object."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self.records: list[dict[str, object]] = []
        interim().data = {"results": self.records, "complete": False}

    def add(self, found: Minimax) -> None:
        lines = []
        rows: list[Row] = [_row(found)]
        if not self.records:
            lines = [*columns(_heading(self._question, found.learner.name)), ""]
            ratio = "ratio" if self._question.epsilon is None else ""
            rows.insert(0, ("examples", "lower", "upper", "transductive", ratio))
        *aligned, _ = columns([*rows, [*(" " * width for width in _WIDTHS), ""]])
        self.records.append(_record(found))
        interim().say(lines + aligned)


def _heading(question: Question, name: str) -> list[Row]:
    task = question.task
    who = (
        name
        if question.among == GIVEN
        else f"the best {kind_of(question.among, question.deterministic)}"
    )
    return [
        *describe(task.hypotheses),
        ("setting", f"{task}; {who}"),
        ("bounds on", _bounded(question)),
    ]


def _bounded(question: Question) -> str:
    risk = "excess risk" if question.task.agnostic else "risk"
    what = f"the expected {risk}" if question.epsilon is None else f"P({risk} > {question.epsilon})"
    return f"{what}, on the worst distribution"


def _bracket_in_words(found: Minimax) -> list[str]:
    question = found.question
    lower, upper = outwards(found.lower, found.upper)
    size = counted(found.examples, "example")
    lines = [f"With {size}, {_bounded(question)}, is in [{lower}, {upper}]."]
    if question.among != GIVEN:
        kind = kind_of(question.among, question.deterministic)
        lines.append(f"That holds for this learner, and for the best {kind}.")
    return lines


def _row(found: Minimax) -> Row:
    transductive = "–" if found.transductive is None else readable(found.transductive)
    remarks = []
    if found.ratio is not None:
        remarks.append(f"≥ {outwards(found.ratio, found.ratio, 3)[0]}")
    if found.claimed is not None:
        remarks.append(f"lower bound claimed: {outwards(found.claimed, found.upper)[0]}")
    if not found.is_narrow:
        remarks.append("wider than asked")
    return found.examples, *outwards(found.lower, found.upper), transductive, "; ".join(remarks)


def _record(found: Minimax) -> dict[str, object]:
    (record,) = found.records()
    prior = [
        {"weight": weight, "distribution": [_as_text(each) for each in distribution.records()]}
        for distribution, weight in found.prior
    ]
    return record | {"prior": prior}


def _as_text(record: dict[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in record.items()}


def _remarks(curve: MinimaxCurve, is_complete: bool) -> Iterator[str]:
    is_given = curve.question.among == GIVEN
    yield ""
    if len(curve) == 1:
        yield from _prior(curve[0], is_given)
        yield ""
    yield "Both bounds are proved. They are rounded outwards here, and exact in --json."
    whose = "its own worst" if is_given else "the optimal"
    yield f"transductive: {whose} leave-one-out error, on the examples and one test point."
    if any(each.ratio is not None for each in curve):
        yield "ratio: the transductive error over the expected risk that is bounded here."
    if curve.question.epsilon is not None:
        yield "That is an error rate, and so not to be compared with these chances."
    if any(each.claimed is not None for each in curve):
        yield "claimed: that no deterministic learner does better is only HiGHS' word."
    if not all(each.is_narrow for each in curve):
        yield "wider than asked: the time, the room for cells, or the precision (1e-8) ran out."
        if curve.question.epsilon is not None:
            yield "Or boundaries of failure meet at this ε; a slightly different one avoids that."
    if not is_complete:
        yield _CUT_SHORT


def _prior(found: Minimax, is_given: bool) -> Iterator[str]:
    prior = found.prior
    if is_given:
        yield f"It reaches the lower bound on: {_spelt(prior[0].distribution)}"
        return
    yield f"The prior that proves the lower bound has {counted(len(prior), 'distribution')}:"
    rows: list[Row] = [("  weight", "(point, label): chance")]
    for distribution, weight in prior[:_DISTRIBUTIONS_SHOWN]:
        rows.append((f"  {rounded(weight, 3)}", _spelt(distribution)))
    if len(prior) > _DISTRIBUTIONS_SHOWN:
        rows.append(("  …", "all are in --json"))
    yield from columns(rows)


def _spelt(distribution: Distribution) -> str:
    examples = zip(
        distribution.records(), distribution.chances[distribution.chances > 0], strict=True
    )
    return "  ".join(
        f"({each['point']}, {each['label']}): {chance:.4g}" for each, chance in examples
    )


def _complexity_report(found: PacComplexity) -> Report:
    question = found.question
    guarantee = f"excess risk at most {question.epsilon}, with chance 1 - {question.delta}"
    rows: list[Row] = [
        *describe(question.task.hypotheses),
        ("setting", f"{question.task}; {guarantee}"),
        BLANK,
        ("sample complexity", f"{found.extent} ({found.reason})" if found.reason else found.extent),
    ]
    for each in found.results:
        lower, upper = outwards(each.lower, each.upper)
        is_enough = each.examples == found.upper
        proved = (
            f"some learner fails with chance at most {upper}"
            if is_enough
            else f"every learner fails with chance at least {lower}"
        )
        rows.append((f"  with {counted(each.examples, 'example')}", proved))
    for title, examples in (("ERM's bound", found.erm), ("the reduction's plan", found.plan)):
        if examples is not None:
            rows.append((title, f"{examples:,}"))
    data = {
        "sample_complexity": {"lower": found.lower, "upper": found.upper},
        "erm": found.erm,
        "plan": found.plan,
        "results": [_record(each) for each in found.results],
    }
    return Report(data, columns(rows), status.STOPPED if found.reason else status.DONE)
