import shlex
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from itertools import permutations, product

import numpy as np
import pytest

import oig
from oig.census.sources import Orbits
from oig.graphs.rates import RateSearch
from oig.measures.declaration import MEASURES
from oig.pac.finite_classes import Risks
from oig.pac.process import Process
from oig.reals import exp, log, log2, sqrt
from oig.theorems import equivalence, reductions, transductive
from oig.theorems.statements import STATEMENTS
from tests import brute


@pytest.mark.parametrize(
    ("n", "by_vc", "largest", "ample", "maximum"),
    [
        (2, [1, 3, 1], "0 3/4 1", 13, 4),
        (3, [1, 8, 11, 1], "0 1 11/8 3/2", 127, 32),
        (4, [1, 20, 258, 121, 1], "0 19/16 27/16 31/16 2", 5529, 400),
    ],
)
def test_known_counts_of_all_binary_classes(n, by_vc, largest, ample, maximum):
    found = [oig.search(n, where=f"vc == {d}", maximize="agnostic") for d in range(n + 1)]
    assert [f.classes for f in found] == by_vc
    assert [f.best for f in found] == [F(value) for value in largest.split()]
    assert sum(f.labelled for f in found) == 2**2**n - 1
    assert oig.search(n, where="ample").labelled == ample
    assert oig.search(n, where="maximum and vc == 1").labelled == maximum


def test_largest_densities_on_four_points():
    found = [oig.search(4, where=f"vc == {d}", maximize="density").best for d in range(5)]
    assert found == [0, F(4, 5), F(16, 11), F(28, 15), 2]


def test_the_census_on_five_points_is_whole():
    found = oig.search(5)
    assert (found.classes, found.labelled) == (1_228_157, 2**32 - 1)


def test_orbits_against_all_images():
    rows = list(product([0, 1], repeat=3))

    def name(H):
        moves = product(permutations(range(3)), rows)
        return min(tuple(sorted(tuple(r[i] ^ f[i] for i in p) for r in H)) for p, f in moves)

    batch = Orbits(3).batch(0)
    found = {name(list(batch.hypotheses(i))): weight for i, weight in enumerate(batch.weights)}
    assert found == Counter(map(name, brute.subsets(rows)))


def test_everything_holds_on_four_points():
    found = oig.verify(all_classes=4)
    assert found.holds
    assert {r.instances for r in found} == {401, 400}
    assert found["lemma20"].vacuous
    assert not found["massart"].vacuous
    assert found["lemma20"].ratio["value"] == str(sqrt(F(27, 16) ** 2 / 8))
    assert "symmetrization-any" in found.skipped


def test_lemma19_by_each_method():
    methods = [oig.verify("lemma19", oig.load(f"intervals:{n}"))[0] for n in (6, 7)]
    assert [(r.holds, r.method.split(";")[0]) for r in methods] == [
        (True, "exhaustive"),
        (True, "min cut"),
    ]


def test_counterexamples_paste_into_solve(run):
    (result,) = run("verify lemma19 --all-classes 1 --labels 0,1,2 --json", status=1)["results"]
    assert (result["left"], result["right"], result["counterexample"]) == ("1/2", "1/3", ["0", "1"])
    line = (
        run("verify lemma19 --class rows:00,01,10,11,22", status=1).split("oig ")[1].splitlines()[0]
    )
    assert run(*shlex.split(line), "--json")["fractional"]["value"] == "1"
    assert "only sampled" in run(
        "verify density-ds lemma7 --all-classes 3 --labels a,b,c --samples 20"
    )
    assert "all 25 " in run("verify density-ds --all-classes 2 --labels a,b,c")


def test_symmetrization_fails_only_for_sets_that_are_not_densest():
    H = oig.load("rows:000")
    assert oig.verify("symmetrization", H).holds
    check = oig.verify("symmetrization-any", H)[0].tightest
    subset = {tuple(map(int, w)) for w in check.note.split("{")[1].split("}")[0].split(", ")}
    i, credit = int(check.note[-1]) - 1, brute.credits(H, [0, 1], range(3), True)
    closed = subset | {(*v[:i], 1 - v[i], *v[i + 1 :]) for v in subset}
    assert (
        F(check.left)
        == brute.density(credit, subset)
        > brute.density(credit, closed)
        == F(check.right)
    )


def test_repeats_make_lemma20_say_something(run):
    (result,) = run("verify lemma20 --class constants:1 --sample x1:2000 --json")["results"]
    assert (result["verdict"], result["vacuous"]) == ("holds", False)


def far(value):
    return value + 1000


WRONG = {
    "lemma19": ("densest", far),
    "lemma20": ("rademacher", far),
    "lemma10": ("rademacher", far),
    "lemma7": ("agnostic_loads", lambda loads: (loads[0], loads[1] + 1)),
    "theorem8": ("agnostic", far),
    "massart": ("size", lambda size: 1),
    "symmetrization": ("densest_symmetrized", lambda step: (step[0], step[1] - 1, "")),
    "density-vc": ("vc", lambda vc: 0),
    "density-ds": ("density", far),
    "sauer": ("size", far),
    "deterministic-agnostic": ("deterministic_error", lambda found: (F(1, 3), found[1])),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_quantity_makes_the_check_fail(name, monkeypatch):
    quantity, spoil = WRONG[name]
    assert oig.verify(name, oig.load("thresholds:3")).holds
    honest = MEASURES[quantity]
    spoilt = replace(honest, compute=lambda batch: honest.compute(batch).mapped(spoil))
    monkeypatch.setitem(MEASURES, quantity, spoilt)
    assert oig.verify(name, oig.load("thresholds:3"))[0].verdict == "fails"


class Contrary(oig.Learner):
    """Always wrong about the target 01."""

    def law(self, train, test):
        return (F(test), F(1 - test))

    def fit(self, counts, rng, points):
        return np.tile(np.eye(2, dtype=bool)[::-1], (len(counts), 1, 1))


H2 = oig.load("thresholds:2")
NEED_A_GOOD_LEARNER = [
    "lemma11",
    "lemma12",
    "claim14",
    "lemma15",
    "claim17",
    "theorem3",
    "theorem4",
]


@pytest.mark.parametrize("name", NEED_A_GOOD_LEARNER)
def test_a_bad_learner_makes_the_check_fail(name):
    good = oig.verify(name, H2, trials=12)[0]
    assert (good.verdict, good.vacuous) == (
        "unrefuted" if "simulated" in good.method else "holds",
        False,
    )
    assert not oig.verify(name, H2, learner=Contrary(oig.erm(H2).task), trials=12)


def shifted(index):
    honest = Process._terms
    return lambda self, *a: honest(self, *a) + np.eye(4, dtype=int)[index] * self.distribution.total


def always(*_):
    return lambda vectors: np.ones(len(vectors), bool)


def scaled_rates(factor):
    class Scaled(RateSearch):
        def _find(self, n):
            rate = super()._find(n)
            return replace(rate, value=rate.value * factor)

    return Scaled


# These hold for every learner, so they are fed a wrong term or event instead.
SABOTAGE = {
    "claim13": (Process, "_terms", shifted(0)),
    "claim16": (Process, "_terms", shifted(0)),
    "claim18": (Process, "_terms", shifted(3)),
    "forward-identity": (oig.Distribution, "risk", lambda *_: F(0)),
    "backward-identity": (reductions, "leave_one_out", lambda *_: F(0)),
    "lemma22": (transductive, "Subsampled", lambda learner, _: Contrary(learner.task)),
    "expected-below-transductive": (equivalence, "RateSearch", scaled_rates(F(1, 10))),
    "transductive-below-pac": (equivalence, "RateSearch", scaled_rates(10)),
    **dict.fromkeys(
        ["lemma21", "erm-realizable", "erm-agnostic", "representative"],
        (Risks, "erm_fails", always),
    ),
    **dict.fromkeys(["uniform-convergence", "hoeffding"], (Risks, "strays", always)),
}


@pytest.mark.parametrize("name", SABOTAGE)
def test_a_wrong_term_makes_the_check_fail(name, monkeypatch):
    options = {"trials": 12} if "trials" in STATEMENTS[name].reads else {}
    assert oig.verify(name, H2, **options)
    monkeypatch.setattr(*SABOTAGE[name])
    assert not oig.verify(name, H2, **options)


def test_every_statement_is_shown_to_be_able_to_fail():
    assert {*WRONG, *NEED_A_GOOD_LEARNER, *SABOTAGE, "symmetrization-any"} == set(STATEMENTS)


def test_reals_decide_ties_exactly_or_refuse():
    assert sqrt(2) * sqrt(8) == 4
    assert 3 * sqrt(2) <= sqrt(18) <= 3 * sqrt(2)
    assert -sqrt(3) < -sqrt(2) < F(-14142, 10**4)
    assert F(693147180559945309, 10**18) < log(2) < F(693147180559945310, 10**18)
    assert log2(F(1, 8)) == -3
    assert exp(1).low < F(271828182845904524, 10**17) > exp(1)
    with pytest.raises(oig.InputError, match="cannot decide"):
        assert log(4) == 2 * log(2)


def test_a_failure_is_false():
    failed = oig.verify("lemma19", all_classes=1, labels=[0, 1, 2])
    assert not any([failed, failed["lemma19"], oig.search(2, claim="vc < 1")])
    assert all([oig.verify("lemma19", all_classes=1), oig.search(2, claim="graph_dimension == vc")])


def test_what_does_not_apply_to_a_partial_class_is_skipped(run):
    found = run("verify --class rows:0*,*1 --trials 2 --epsilon 0.5 --json")
    assert "lemma19" in [result["statement"] for result in found["results"]]
    assert "density-vc" in found["skipped"]
    assert "defined" in run("verify lemma15 --class rows:*1,*0 --sample x1", status=2)
    assert "limit" in run("verify erm-agnostic --class thresholds:2 --epsilon 1e-10", status=2)


def test_a_verification_is_a_sequence_and_is_indexed_by_name():
    found = oig.verify(["sauer", "lemma19", "massart"], all_classes=2)
    assert len(found) == 3
    assert [found[0], found[-2], found[2]] == [found["sauer"], found["lemma19"], found["massart"]]
    assert [result.statement for result in found[1:]] == ["lemma19", "massart"]
    assert ("sauer" in found, found[0] in found, "lemma7" in found) == (True, True, False)


def test_results_give_their_numbers_beside_their_text():
    result = oig.verify("lemma20", oig.load("rows:0,1"), sample="x1:2")[0]
    check = result.tightest
    assert (check.left, check.right) == ("1/2", "sqrt(512)")
    assert (check.left_value, check.right_value) == (F(1, 2), 16 * sqrt(2))
    assert result.ratio_value == sqrt(F(1, 8))
    found = oig.search(2, where="vc > 0", maximize="agnostic / sqrt(n * vc)")
    assert found.best_value == sqrt(F(9, 32))
    assert found.values == {"agnostic": F(3, 4), "n": 2, "vc": 1}


def test_the_list_of_statements_is_the_commands(run):
    @oig.statement("mine")
    def mine(vc):
        """Says
        nothing."""
        return []

    assert oig.statements() == run("verify --list --json")["statements"]
    assert list(oig.statements().items())[-1] == ("mine", "Says nothing.")


def test_exact_roots_read_floats_as_written():
    assert oig.sqrt(0.01) == F(1, 10)
    assert 0.1 * oig.sqrt(200) == oig.sqrt(np.int8(2))
    assert oig.sqrt(3) ** 2 == 3
    for function, argument in [(oig.sqrt, -1), (oig.log, 0), (oig.sqrt, None), (oig.log, np.nan)]:
        with pytest.raises(oig.InputError):
            function(argument)
