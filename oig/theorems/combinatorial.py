"""The statements about graphs and dimensions."""

import math
from fractions import Fraction

from oig.classes.hypotheses import HypothesisClass
from oig.measures.loads import Loads
from oig.measures.sauer import sauer_bound
from oig.reals import Number, enclose, log, sqrt
from oig.theorems.comparisons import Comparison
from oig.theorems.statements import statement
from oig.theorems.symmetrization import Step

_CONSTANT = "Φ/√(n·VC)"  # the least one that would do in Lemma 20
_HUGE_SLOTS = 4096  # no class has 2^4096 rows, so a larger trivial bound is not computed


def _is_multiclass(hypotheses: HypothesisClass) -> bool:
    return len(hypotheses.labels) > 2


def _is_partial(hypotheses: HypothesisClass) -> bool:
    return hypotheses.is_partial


def _always(hypotheses: HypothesisClass) -> bool:
    return True


def _agnostic(claim: str, left: Number, relation: str, right: Number, note: str = "") -> Comparison:
    return Comparison(claim, left, relation, right, note=note, agnostic=True)


def _identity(whole: Fraction, rademacher: Fraction, n: int) -> Comparison:
    return _agnostic("Φ = (n/2)·Rademacher", whole, "=", rademacher * n / 2)


def _constant(density: Fraction, n: int, vc: int) -> Number | None:
    return enclose(density) / sqrt(n * vc) if vc else None


def _trivial(bound: Number, vc: int) -> Number:
    """With VC = 0 both sides of a bound by its root are 0, which says nothing either."""
    return bound if vc else 0


@statement("lemma19", false_on=_is_multiclass)
def lemma19(densest: Fraction, whole: Fraction) -> Comparison:
    """No subset of the agnostic graph is denser than the whole. False with three labels."""
    return _agnostic("max Φ(U) ≤ Φ(V)", densest, "≤", whole)


@statement("lemma20", ratio=_CONSTANT)
def lemma20(vc: int, whole: Fraction, rademacher: Fraction, n: int) -> list[Comparison]:
    """Φ ≤ 16·√(n·VC), and Φ is n/2 times the empirical Rademacher complexity."""
    bound = Comparison(
        "Φ ≤ 16·√(n·VC)",
        whole,
        "≤",
        16 * sqrt(n * vc),
        trivial=_trivial(Fraction(n, 2), vc),
        ratio=_constant(whole, n, vc),
        agnostic=True,
    )
    return [bound, _identity(whole, rademacher, n)]


@statement("lemma10", ratio=_CONSTANT)
def lemma10(vc: int, whole: Fraction, rademacher: Fraction, n: int) -> list[Comparison]:
    """The empirical Rademacher complexity is at most 31·√(VC/n)."""
    bound = Comparison(
        "Rademacher ≤ 31·√(VC/n)",
        rademacher,
        "≤",
        31 * sqrt(Fraction(vc, n)),
        trivial=_trivial(1, vc),
        ratio=_constant(whole, n, vc),
    )
    return [bound, _identity(whole, rademacher, n)]


@statement("lemma7")
def lemma7(
    densest: Fraction, agnostic_loads: Loads, density: Fraction, loads: Loads
) -> list[Comparison]:
    """An optimal orientation's load is the largest density; an integral one's is its ceiling."""
    fractional, integral = agnostic_loads
    agnostic = [
        _agnostic("agnostic optimum = max Φ(U)", fractional, "=", densest),
        _agnostic("integral agnostic optimum = ⌈max Φ(U)⌉", integral, "=", math.ceil(densest)),
    ]
    fractional, integral = loads
    realizable = [
        Comparison("realizable optimum = density", fractional, "=", density),
        Comparison("integral realizable optimum = ⌈density⌉", integral, "=", math.ceil(density)),
    ]
    return agnostic + realizable


@statement("theorem8", ratio=_CONSTANT)
def theorem8(vc: int, agnostic: Fraction, n: int) -> Comparison:
    """The optimal agnostic error is at most 16·√(VC/n)."""
    return Comparison(
        "error ≤ 16·√(VC/n)",
        agnostic / n,
        "≤",
        16 * sqrt(Fraction(vc, n)),
        trivial=_trivial(Fraction(1, 2), vc),
        ratio=_constant(agnostic, n, vc),
    )


@statement("massart")
def massart(rademacher: Fraction, size: int, n: int) -> Comparison:
    """The empirical Rademacher complexity is at most √(2·ln|H| / n)."""
    bound = sqrt(log(size) * Fraction(2, n))
    trivial = 1 if size > 1 else 0
    return Comparison("Rademacher ≤ √(2·ln|H|/n)", rademacher, "≤", bound, trivial)


@statement("symmetrization")
def symmetrization(densest_symmetrized: Step) -> Comparison:
    """Closing a densest set under the flip of one slot does not lower its density."""
    before, after, where = densest_symmetrized
    return _agnostic("Φ(U) ≤ Φ(U′), U densest", before, "≤", after, note=where)


@statement("symmetrization-any", false_on=_always)
def symmetrization_any(any_symmetrized: Step) -> Comparison:
    """The same for every subset, as Section 2.3 words it. False."""
    before, after, where = any_symmetrized
    return _agnostic("Φ(U) ≤ Φ(U′), any U", before, "≤", after, note=where)


@statement("density-vc")
def density_vc(vc: int, density: Fraction, n: int) -> Comparison:
    """The realizable graph's density is at most the VC dimension."""
    return Comparison("density ≤ VC", density, "≤", vc, trivial=Fraction(n, 2))


@statement("density-ds")
def density_ds(density: Fraction, ds: int, n: int, labels: int) -> Comparison:
    """The realizable graph's density is at most the DS dimension."""
    guessing = Fraction(n * (labels - 1), labels)
    return Comparison("density ≤ DS", density, "≤", ds, trivial=guessing)


@statement("sauer", false_on=_is_partial)
def sauer(size: int, vc: int, n: int) -> Comparison:
    """A class has at most Σ C(n, i), i ≤ VC, rows. False for partial classes."""
    labellings = 1 << min(n, _HUGE_SLOTS)
    return Comparison("|H| ≤ Σ C(n, i), i ≤ VC", size, "≤", sauer_bound(n, vc), trivial=labellings)
