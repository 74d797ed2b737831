"""`oig check`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any

import click

from oig.checking import Asked, Checked, ProvedAt, check
from oig.cli.common import FAILED, Report, command
from oig.cli.text import show
from oig.io.records import ORIENTATION_FORMAT
from oig_solvers.support.text import about, brief, counted, extent

_MOST_ITEMS = 8  # of a list that is shown whole
_LONGEST = 24  # characters of a name or a loss that is shown whole
_PLAIN = re.compile(r"[\w.+/-]+")  # a name that cannot pass for the text around it
_DIGITS = 6  # of a bound that is too long to show as a fraction

_LEARNERS = {"all": "learners", "proper": "proper learners", "erm": "ERMs"}
_DRAWN = {"proper": "a hypothesis", "erm": "a hypothesis of least loss on its training examples"}


@command(
    "check",
    click.argument("file"),
    click.option(
        "--no-limit", is_flag=True, help="Go on even if the work far outgrows the file's size."
    ),
    epilog=None,
)
def check_command(file: str, no_limit: bool) -> Report:
    """Re-check a certificate, a game, or a JSON orientation or table, without the solver.

    \b
    Examples:
      oig check proof.json
      python checker.py proof.json    (oig/checker.py, copied anywhere)
    """
    checked = check(file, limited=not no_limit)
    if not checked:
        return Report(checked.report, [f"INVALID: {checked.reason}"], FAILED)
    if checked.question is not None:
        return Report(checked.report, _explain_game(checked, checked.question))
    return Report(checked.report, _explain(checked))


def _explain(checked: Checked) -> Iterator[str]:
    report = checked.report
    if checked.task is None:
        kind = "orientation" if report["format"] == ORIENTATION_FORMAT else "certificate of a graph"
        yield f"valid {kind}: {extent(report['vertices'], report['edges'])}"
    elif checked.error is None:
        sizes = extent(report["vertices"], report["edges"])
        yield f"valid certificate: n = {report['n']:,}, {sizes}"
    else:
        samples = f"all {report['samples']:,} labelled samples"
        yield f"valid table: {report['entries']:,} entries, n = {report['n']}"
        kind = "excess error" if report["task"]["agnostic"] else "error"
        yield f"worst-case {kind} {show(checked.error)}, scored on {samples}"
        if checked.among in _DRAWN:
            yield f"every function that it draws is {_DRAWN[checked.among]}"
        yield "NOT checked: whether any learner has a smaller error (optimality)"
    for kind, proved in checked.optima.items():
        if proved.evidence == "rounding":
            yield f"follows from the fractional bounds by rounding: the {kind} optimum {proved}"
        else:
            yield f"proved: the {kind} optimum {proved}"
        if proved.unproved is not None:
            yield f"NOT proved: the file's claim that it is {brief(proved.unproved)}"
    if checked.levels:
        levels = [f"{brief(density)} × {size:,}" for density, size in checked.levels]
        yield f"proved: the levels, as density × vertices, are {_some(levels, 'levels')}"
    yield from _graph(report["graph"]) if checked.task is None else _task(checked.task)


def _explain_game(checked: Checked, question: Asked) -> Iterator[str]:
    yield f"valid game: {_quantity(question, checked.report['task']['agnostic'])}"
    if question.among == "given":
        kind = "deterministic learner" if question.deterministic else "learner"
        yield f"of the file's own {kind}; NOT checked: whether another does better"
    else:
        kind = "deterministic" if question.deterministic else "randomized"
        yield f"at its least over all {kind} {_LEARNERS[question.among]}"
    for result in checked.results:
        size = f"at m = {result.examples:,}"
        yield f"proved: {size} it {_bracket(result)}{_against(question.delta, result)}"
        if result.unproved is not None:
            claim = _outward(result.unproved, ROUND_FLOOR)
            yield f"NOT proved: the file's claim that {size} it is at least {claim}"
    if checked.sample_complexity is not None:
        yield f"proved: the sample complexity {checked.sample_complexity}"
    yield from _task(checked.report["task"])


def _quantity(question: Asked, agnostic: bool) -> str:
    excess = "excess " if agnostic else ""
    if question.objective == "leave-one-out":
        return f"the worst leave-one-out {excess}error on samples of n = m + 1"
    if question.epsilon is None:
        measure = f"expected {excess}risk"
    else:
        measure = f"P({excess}risk > {brief(question.epsilon)})"
    return f"the worst {measure} over all distributions, from m examples"


def _bracket(result: ProvedAt) -> str:
    lower = _outward(result.lower, ROUND_FLOOR)
    upper = _outward(result.upper, ROUND_CEILING)
    return f"is {upper}" if lower == upper else f"lies between {lower} and {upper}"


def _outward(bound: Fraction, rounding: str) -> str:
    """A short fraction as it is, and a long one as a decimal that is still a bound."""
    if max(abs(bound.numerator), bound.denominator) < 10**_DIGITS:
        return str(bound)
    context = Context(_DIGITS, rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return f"{context.divide(bound.numerator, bound.denominator):g}"


def _against(delta: Fraction | None, result: ProvedAt) -> str:
    if delta is None:
        return ""
    relation = {True: "at most", False: "above", None: "undecided against"}[result.suffices]
    return f", {relation} δ = {brief(delta)}"


def _task(task: Mapping[str, Any]) -> Iterator[str]:
    """What the verdict is about, in a few lines however large it is."""
    hypotheses = counted(task["hypotheses"], "hypothesis", "hypotheses")
    points = counted(task["points"], "point", "points")
    labels = _some([_name(label) for label in task["labels"]], "labels")
    partial = "; partial" if task["partial"] else ""
    yield f"class: {hypotheses} on {points}, labels {labels}{partial}"

    if "sample" in task:
        items = [
            _name(point) if copies == 1 else f"{_name(point)}:{copies}"
            for point, copies in task["sample"].items()
        ]
        repeated = sum(copies > 1 for copies in task["sample"].values())
        yield f"sample: {_some(items, f'points, {repeated:,} repeated')}"

    rules = ["agnostic" if task["agnostic"] else "realizable"]
    rules.append("0-1 loss" if task["loss"] is None else "loss matrix")
    if task["list_size"] > 1:
        rules.append(f"lists of {about(task['list_size'])}")
    yield f"setting: {', '.join(rules)}"

    if task["loss"] is not None:
        for label, row in zip(task["labels"][:_MOST_ITEMS], task["loss"], strict=False):
            yield f"loss of predicting {_name(label)}: {_some(list(map(_cut, row)), 'labels')}"
        if len(task["loss"]) > _MOST_ITEMS:
            yield "… (the whole matrix is in --json)"


def _graph(graph: Mapping[str, Any]) -> Iterator[str]:
    """What the verdict is about, if the file lists its own edges."""
    facts = ["no weights"]
    if graph["total_weight"] is not None:
        facts = [f"total weight {_cut(graph['total_weight'])}"]
    if graph["largest_edge"] > 2:
        facts.append(f"up to {graph['largest_edge']:,} members an edge")
    if graph["credits"]:
        facts.append("credits on the vertices")
    yield f"graph: the one in this file, with {' and '.join(facts)}"
    edges = [_edge(members) for members in graph["first_edges"]]
    if edges:
        yield f"first edges: {', '.join(edges)}"


def _edge(members: Sequence[object]) -> str:
    names = [_name(str(member)) for member in members[:_MOST_ITEMS]]
    return " – ".join(names + ["…"] * (len(members) > _MOST_ITEMS))


def _some(items: Sequence[str], noun: str) -> str:
    """All the items, or the first few and the last, and how many there are."""
    if len(items) <= _MOST_ITEMS:
        return ", ".join(items)
    return f"{', '.join(items[:3])}, …, {items[-1]} ({len(items):,} {noun})"


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _name(name: str) -> str:
    """A name from the file. Any but a plain one is quoted, with its control characters escaped."""
    return _cut(name) if _PLAIN.fullmatch(name) else repr(_cut(name))
