"""What the table of each result holds.

A CSV has no notes, so whatever qualifies a number there is in a column or in its column's name.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import singledispatch

from oig.census.results import Example, Search
from oig.classes.task import Task, write_sample
from oig.games.results import Minimax, MinimaxCurve, PacComplexity
from oig.graphs.levels import Decomposition
from oig.graphs.rates import Rates
from oig.learners.choices import ALL, kind_of
from oig.learners.proofs import GIVEN
from oig.measures.info import Entry, Info, Measured
from oig.pac.comparison import Plans
from oig.pac.experiment import Experiment
from oig.pac.risk import RiskLaw
from oig.pac.trials import METHODS
from oig.reals import Real, sqrt
from oig.tables.sheet import (
    Cell,
    Sheet,
    approximately,
    at_least,
    at_most,
    bracket,
    decimal,
    formula,
)
from oig.theorems.results import Result, Verification
from oig_solvers.support.errors import InputError
from oig_solvers.support.text import brief, counted

_NO_GUARANTEE = "NO guarantee: the learner is not proved to have the rate that the plan assumes."
_UNREFUTED = "unrefuted: no counterexample was found, which proves nothing."
_BOUNDING_METHODS = ("minimax bracket", "Bernstein coefficients")  # they give no exact risk
_FIGURES = {"mean": "mean", "median": "median", "q90": "90%", "q95": "95%", "max": "max"}
_INTERVAL_DIGITS = 3
_LARGEST_DENOMINATOR = 10**6


@singledispatch
def sheet_of(result: object) -> Sheet:
    """A result's table."""
    raise InputError(
        f"there is no table of a {type(result).__name__}; give the result of error_rates, minimax, "
        "minimax_curve, pac_complexity, info, verify, search, pac_plans, pac_experiment, risk_law "
        "or decompose"
    )


def _setting(task: Task) -> str:
    return f"Class: {task.hypotheses}; {task}."


@sheet_of.register
def _rates(rates: Rates) -> Sheet:
    task = rates.task
    who = kind_of(rates.among, rates.deterministic)
    question = f"The leave-one-out {task.error} of the best {who}, on the worst sample of n points."
    rows: list[list[Cell]] = []
    for rate in rates:
        error: list[Cell] = [rate.value, decimal(rate.value)]
        if rate.status == "claimed":
            error = [at_most(rate.value), at_most(rate.value, as_decimal=True)]
        rows.append([rate.n, *error, rate.status, write_sample(rate.hypotheses, rate.copies)])
    notes = []
    if any(rate.status == "claimed" for rate in rates):
        notes.append("claimed: a learner attains it; that none does better is only CP-SAT's word.")
    if any(rate.status == "formula" for rate in rates):
        notes.append("formula: exact, by the closed form for the agnostic graph's density.")
    sample = "a worst sample" if rates.among == ALL else "its worst sample"
    headings: list[Cell] = [formula("n"), task.error, "decimal", "status", sample]
    if any(max(rate.copies.values()) > 1 for rate in rates):
        notes.append("In a sample, x:3 is three copies of the point x.")
    records = [record | {"error_is": task.error} for record in rates.records()]
    return Sheet([question, _setting(task)], headings, rows, notes, records)


@sheet_of.register
def _minimax(found: Minimax) -> Sheet:
    return _curve(MinimaxCurve(found.question, [found]))


@sheet_of.register
def _curve(curve: MinimaxCurve) -> Sheet:
    asked = curve.question
    risk = "excess risk" if asked.task.agnostic else "risk"
    what = f"expected {risk}" if asked.epsilon is None else f"P({risk} > {asked.epsilon})"
    if asked.among == GIVEN:
        who = f"the learner {curve[0].learner.name}" if curve else "one learner"
    else:
        who = f"the best {kind_of(asked.among, asked.deterministic)}"
    question = f"Bounds on the {what} of {who}, on the worst distribution."

    columns: list[tuple[Cell, list[Cell]]] = [
        ("examples", [each.examples for each in curve]),
        (formula(what), [bracket(each.lower, each.upper) for each in curve]),
        ("transductive error", [each.transductive for each in curve]),
    ]
    notes = ["Both ends of a bracket are proved, and are rounded outwards."]
    if asked.epsilon is None:
        columns.append(("ratio", [_lower_bound(each.ratio) for each in curve]))
        notes.append(f"ratio: the transductive error over the {what}.")
    else:
        notes.append("The transductive error is an expectation, and no match for these chances.")
    if any(each.claimed is not None for each in curve):
        columns.append(("claimed", [_lower_bound(each.claimed) for each in curve]))
        notes.append("claimed: a lower bound that is only HiGHS' word.")
    if wide := [str(each.examples) for each in curve if not each.is_narrow]:
        notes.append(f"The bracket is wider than asked at these sizes: {', '.join(wide)}.")

    names = {"ratio": "ratio_at_least", "claimed": "claimed_lower"}
    records = [
        {names.get(key, key): cell for key, cell in row.items()} | {"bounds_on": what}
        for row in curve.records()
    ]
    headings, cells = zip(*columns, strict=True)
    rows = list(zip(*cells, strict=True))
    return Sheet([question, _setting(asked.task)], headings, rows, notes, records)


def _lower_bound(x: Fraction | None) -> Cell:
    return None if x is None else at_least(x, as_decimal=True)


@sheet_of.register
def _complexity(found: PacComplexity) -> Sheet:
    asked = found.question
    question = "The fewest examples for excess risk at most ε, with probability 1 - δ."
    size: Cell = found.lower
    if found.upper is None:
        size = at_least(found.lower)
    elif found.upper != found.lower:
        size = formula(f"[{found.lower}, {found.upper}]")
    bounds = [None if each is None else at_most(each) for each in (found.erm, found.plan)]
    headings: list[Cell] = [
        formula("ε"),
        formula("δ"),
        "sample complexity",
        "by ERM",
        "by the reduction",
    ]
    notes = [f"The sample complexity is not settled: {found.reason}."] if found.reason else []
    record = {
        "epsilon": asked.epsilon,
        "delta": asked.delta,
        "lower": found.lower,
        "upper": found.upper,
        "erm_bound": found.erm,
        "plan_bound": found.plan,
    }
    row = [asked.epsilon, asked.delta, size, *bounds]
    return Sheet([question, _setting(asked.task)], headings, [row], notes, [record])


@sheet_of.register
def _info(found: Info) -> Sheet:
    return _measures(Measured(found._batch, found.entries))


@sheet_of.register
def _measures(found: Measured) -> Sheet:
    universe = found.batch.universe
    slots = counted(universe.n, "slot")
    question = f"Measures of a class on a sample of {slots}: {universe.hypotheses}."
    rows = [[each.title, each.value, _witness(each) or _excuse(each)] for each in found.entries]
    records = [
        {
            "measure": each.key,
            "value": each.value,
            "witness": _witness(each),
            "missing": each.reason,
        }
        for each in found.entries
    ]
    return Sheet([question], ["measure", "value", "witness"], rows, [], records)


def _witness(entry: Entry) -> str:
    return "" if entry.witness is None or not entry.value else entry.witness.summary


def _excuse(entry: Entry) -> str:
    if entry.value is not None:
        return ""
    return f"not given: {'it is slow' if entry.is_slow else entry.reason}"


@sheet_of.register
def _verification(found: Verification) -> Sheet:
    headings = ["statement", "verdict", "claim", "left", "right"]
    records = [
        record
        | {
            "failures": result.failures,
            "claim": result.tightest.claim,
            "note": result.tightest.note,
            "sides": _kind_of_sides(result),
            "ratio_of": result.ratio["of"] if result.ratio else None,
            "largest_ratio_seen": result.ratio_value,
        }
        for record, result in zip(found.records(), found, strict=True)
    ]
    rows = []
    for result in found:
        rows.append(_statement_row(result))
        if found.classes > 1 and result.ratio is not None:
            largest = "largest" if result.holds else "largest found"
            figure = formula(f"{largest} {result.ratio['of']}")
            rows.append(["", "", figure, result.ratio_value, ""])
    question = [f"Statements, checked on: {found.coverage}."]
    return Sheet(question, headings, rows, list(_verification_notes(found)), records)


def _kind_of_sides(result: Result) -> str:
    if result.is_sampled and not result.tightest.holds:
        return "estimate"
    is_bounded = any(method in result.method for method in _BOUNDING_METHODS)
    return "bound" if is_bounded else "exact"


def _statement_row(result: Result) -> list[Cell]:
    check = result.tightest
    verdict = result.verdict + "*" * result.vacuous
    claim = formula(f"{check.claim} ({check.note})" if check.note else check.claim)
    sides: list[Cell] = [_shortened(check.left_value), _shortened(check.right_value)]
    if _kind_of_sides(result) == "estimate":
        sides[0] = approximately(check.left_value)
    elif _kind_of_sides(result) == "bound":
        sides = ["bounds", None]  # on either side, and perhaps far from the risk itself
    return [result.statement, verdict, claim, *sides]


def _shortened(side: Cell) -> Cell:
    """A long fraction would push the table off the page. The CSV has it in full."""
    if isinstance(side, Fraction) and side.denominator > _LARGEST_DENOMINATOR:
        return decimal(side)
    return side


def _verification_notes(found: Verification) -> Iterator[str]:
    if found.classes > 1:
        yield f"Classes: {found.coverage}."
        yield "The sides are those of the tightest class, or of a smallest counterexample."
    if any(result.vacuous for result in found):
        yield "* Vacuously: the bound is no better than the trivial one."
    if any(result.verdict == "unrefuted" for result in found):
        yield _UNREFUTED
    kinds = set(map(_kind_of_sides, found))
    if "estimate" in kinds:
        yield "A simulated left side is an estimate."
    if "bound" in kinds:
        yield "bounds: decided by proved bounds on a risk, whose value is not known."


@sheet_of.register
def _search(found: Search) -> Sheet:
    asked = found.asked
    question = "; ".join(f"{key} {text}" for key, text in asked.items())
    headings: list[Cell] = ["class", "measures"]
    outcome: list[Cell] = []
    is_vacuous = found.verdict == "holds" and not found.classes
    notes = [f"Coverage: {found.coverage}."]
    if "where" in asked:
        notes.append(f"Only classes where {asked['where']}.")
    if "loss" in asked:
        notes.append(f"The loss of the rates: {asked['loss']}.")
    if "claim" in asked:
        headings = ["claim", "verdict", "counterexample", "measures"]
        outcome = [formula(asked["claim"]), "holds vacuously" if is_vacuous else found.verdict]
    elif "maximize" in asked:
        headings.insert(0, formula(asked["maximize"]))
    if found.verdict == "unrefuted":
        notes.append(_UNREFUTED)
    elif not found.exhaustive:
        notes.append("Not exhaustive: this is what was found, and other classes may do better.")

    rows = [[*outcome, *_example_cells(example)] for example in found.top]
    if not rows:
        value = [None] if "maximize" in asked else []
        rows = [[*outcome, *value, "none" if found.exhaustive else "none found", None]]
    records = [
        {
            **asked,
            "method": found.method,
            "exhaustive": found.exhaustive,
            "classes": found.classes,
            "verdict": found.verdict,
            "failures": found.failures,
            "value": example.value,
            "class": example.arguments,
            "measures": _quantities(example),
            "vacuous": is_vacuous,
            "coverage": found.coverage,
        }
        for example in found.top or [Example([], "", {})]
    ]
    return Sheet([f"A search: {question}."], headings, rows, notes, records)


def _example_cells(example: Example) -> list[Cell]:
    cells: list[Cell] = [", ".join(example.rows), formula(_quantities(example))]
    if example.value is None:
        return cells
    return [_read_back(str(example.value)), *cells]


def _quantities(example: Example) -> str:
    return ", ".join(f"{name} = {text}" for name, text in example.quantities.items())


def _read_back(text: str) -> Cell:
    """The number that `str` gave as a fraction, a root or an enclosure."""
    if root := re.fullmatch(r"(-?)sqrt\((.*)\)", text):
        size = sqrt(Fraction(root[2]))
        return -size if root[1] else size
    if ends := re.fullmatch(r"\[(.*), (.*)\]", text):
        return Real(Fraction(ends[1]), Fraction(ends[2]))
    return Fraction(text)


@sheet_of.register
def _plans(plans: Plans) -> Sheet:
    first = plans[0].plan
    question = (
        f"Examples for excess risk at most ε with probability 1 - {first.delta}, by Algorithm "
        f"{first.algorithm} ({first.aggregate}) with the learner {plans.learner}."
    )
    symbols = [formula(symbol) for symbol in ("ε", "n", "k")]
    headings: list[Cell] = [*symbols, "held out", "plan", "paper", "ERM bound", "ERM here", "order"]
    rows: list[list[Cell]] = []
    for plan, paper, erm, erm_true, order in plans.sizes:
        parts = [plan.n, plan.k, plan.validation]
        scale = None if order is None else approximately(order)
        rows.append([decimal(plan.epsilon), *parts, plan.examples, paper, erm, erm_true, scale])
    notes = [
        f"With δ = {first.delta}. The plan, the paper's argument and ERM's finite-class bound give "
        "sufficient sizes, not least ones. ERM here: exact, on this one distribution. order: the "
        "optimal order with constant 1, which is no bound."
    ]
    if not plans.guaranteed:
        notes.insert(0, _NO_GUARANTEE)
    names = {"paper": "paper_bound", "erm": "erm_bound"}
    records = [
        {names.get(key, key): cell for key, cell in row.items()} | {"guaranteed": plans.guaranteed}
        for row in plans.records()
    ]
    return Sheet([question, _setting(plans.task)], headings, rows, notes, records)


@sheet_of.register
def _experiment(run: Experiment) -> Sheet:
    plan = run.plan
    rows: list[list[Cell]] = []
    records = []
    for method, record in zip(METHODS, run.records(), strict=True):
        figures = {key: float(str(record[key])) for key in _FIGURES}
        low, high = run.failure_rate(method).interval()
        failures: list[Cell] = [run.failures(method), bracket(low, high, _INTERVAL_DIGITS)]
        rows.append([run.title(method), *map(approximately, figures.values()), *failures])
        records.append(
            {
                "method": method,
                "epsilon": plan.epsilon,
                "delta": plan.delta,
                "examples": plan.examples,
                "guaranteed": run.guaranteed and method == "reduction",
                "trials": run.trials,
                **{f"simulated_{key}": figure for key, figure in figures.items()},
                "failures": run.failures(method),
                "interval_low": low,
                "interval_high": high,
            }
        )
    headings = ["excess risk", *_FIGURES.values(), "over ε", "95% interval"]
    notes = [
        f"Simulated: {counted(run.trials, 'trial')} of {plan.examples:,} examples, planned for "
        f"ε = {plan.epsilon} and δ = {plan.delta}. The interval is for the chance of being over ε."
    ]
    if run.guaranteed:
        notes.append("Only the first row has the guarantee; the others are for comparison.")
    else:
        notes.insert(0, _NO_GUARANTEE)
    question = f"The excess risk in simulated trials, with the learner {run.learner}."
    return Sheet([question, _setting(run.task)], headings, rows, notes, records)


@sheet_of.register
def _risk_law(law: RiskLaw) -> Sheet:
    size = counted(law.examples, "example")
    question = f"The exact law of the risk of the learner {law.learner}, from {size}."
    headings = ["risk", "excess risk", "chance", "chance of more"]
    records = law.records()
    rows = [list(record.values()) for record in records]
    notes = [f"Mean risk: {brief(law.mean)}. Best in the class: {brief(law.best_risk)}."]
    return Sheet([question, _setting(law.task)], headings, rows, notes, records)


@sheet_of.register
def _levels(decomposition: Decomposition) -> Sheet:
    levels = decomposition.levels
    headings = ["level", "density", "size", "vertices"]
    rows: list[list[Cell]] = [
        [each.index, each.density, each.size, each.examples()] for each in levels
    ]
    records = [{"level": each.index, "density": each.density, "size": each.size} for each in levels]
    return Sheet(["The dense decomposition of a graph."], headings, rows, [], records)
