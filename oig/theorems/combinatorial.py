"""The statements about graphs and dimensions."""

import math
from fractions import Fraction

from oig.measures.quantities import sauer_bound
from oig.reals import Number, enclose, log, sqrt
from oig.theorems.statements import Comparison, statement


@statement("lemma19", false_on=lambda batch: len(batch.universe.hypotheses.labels) > 2)
def lemma19(densest: Fraction, whole: Fraction) -> list[Comparison]:
    """No subset of the agnostic graph is denser than the whole. False with three labels."""
    return [Comparison("max Φ(U) ≤ Φ(V)", densest, "≤", whole)]


def _identity(whole: Fraction, rademacher: Fraction, n: int) -> Comparison:
    return Comparison("Φ = (n/2)·Rademacher", whole, "=", rademacher * n / 2)


def _root_bound(
    claim: str, value: Fraction, bound: Number, trivial: Number, whole: Fraction, scale: int
) -> Comparison:
    """With VC = 0 both sides are 0, which says nothing either."""
    ratio = enclose(whole) / sqrt(scale) if scale else None
    return Comparison(claim, value, "≤", bound, trivial if scale else 0, ratio)


@statement("lemma20", ratio="Φ/√(n·VC)")
def lemma20(vc: int, whole: Fraction, rademacher: Fraction, n: int) -> list[Comparison]:
    """Φ ≤ 16·√(n·VC), and Φ is n/2 times the empirical Rademacher complexity."""
    bound = _root_bound("Φ ≤ 16·√(n·VC)", whole, 16 * sqrt(n * vc), Fraction(n, 2), whole, n * vc)
    return [bound, _identity(whole, rademacher, n)]


@statement("lemma10", ratio="Φ/√(n·VC)")
def lemma10(vc: int, whole: Fraction, rademacher: Fraction, n: int) -> list[Comparison]:
    """The empirical Rademacher complexity is at most 31·√(VC/n)."""
    limit = 31 * sqrt(Fraction(vc, n))
    bound = _root_bound("Rademacher ≤ 31·√(VC/n)", rademacher, limit, 1, whole, n * vc)
    return [bound, _identity(whole, rademacher, n)]


@statement("lemma7")
def lemma7(
    densest: Fraction, agnostic_loads: list[Fraction], density: Fraction, loads: list[Fraction]
) -> list[Comparison]:
    """An optimal orientation's load is the largest density; an integral one's is its ceiling."""
    return [
        Comparison("agnostic optimum = max Φ(U)", agnostic_loads[0], "=", densest),
        Comparison(
            "integral agnostic optimum = ⌈max Φ(U)⌉", agnostic_loads[1], "=", math.ceil(densest)
        ),
        Comparison("realizable optimum = density", loads[0], "=", density),
        Comparison("integral realizable optimum = ⌈density⌉", loads[1], "=", math.ceil(density)),
    ]


@statement("theorem8", ratio="Φ/√(n·VC)")
def theorem8(vc: int, agnostic: Fraction, n: int) -> list[Comparison]:
    """The optimal agnostic error is at most 16·√(VC/n)."""
    limit = 16 * sqrt(Fraction(vc, n))
    return [
        _root_bound("error ≤ 16·√(VC/n)", agnostic / n, limit, Fraction(1, 2), agnostic, n * vc)
    ]


@statement("massart")
def massart(rademacher: Fraction, size: int, n: int) -> list[Comparison]:
    """The empirical Rademacher complexity is at most √(2·ln|H| / n)."""
    limit = sqrt(log(size) * Fraction(2, n))
    return [Comparison("Rademacher ≤ √(2·ln|H|/n)", rademacher, "≤", limit, int(size > 1))]


@statement("symmetrization")
def symmetrization(densest_symmetrized: tuple[Fraction, Fraction, str]) -> list[Comparison]:
    """Closing a densest set under the flip of one slot does not lower its density."""
    before, after, where = densest_symmetrized
    return [Comparison("Φ(U) ≤ Φ(U′), U densest", before, "≤", after, note=where)]


@statement("symmetrization-any", false_on=lambda batch: True)
def symmetrization_any(any_symmetrized: tuple[Fraction, Fraction, str]) -> list[Comparison]:
    """The same for every subset, as Section 2.3 words it. False."""
    before, after, where = any_symmetrized
    return [Comparison("Φ(U) ≤ Φ(U′), any U", before, "≤", after, note=where)]


@statement("density-vc")
def density_vc(vc: int, density: Fraction, n: int) -> list[Comparison]:
    """The realizable graph's density is at most the VC dimension."""
    return [Comparison("density ≤ VC", density, "≤", vc, Fraction(n, 2))]


@statement("density-ds")
def density_ds(density: Fraction, ds: int, n: int, labels: int) -> list[Comparison]:
    """The realizable graph's density is at most the DS dimension."""
    return [Comparison("density ≤ DS", density, "≤", ds, Fraction(n * (labels - 1), labels))]


@statement("sauer", false_on=lambda batch: batch.universe.hypotheses.is_partial)
def sauer(size: int, vc: int, n: int) -> list[Comparison]:
    """A class has at most Σ C(n, i), i ≤ VC, rows. False for partial classes."""
    return [Comparison("|H| ≤ Σ C(n, i), i ≤ VC", size, "≤", sauer_bound(n, vc), 1 << min(n, 4096))]
