"""Both sides of every statement, with its constants and thresholds written out from the paper."""

import math
from collections import Counter, defaultdict
from fractions import Fraction as F
from functools import cache
from itertools import combinations, product

import pytest

import oig
from oig.pac.finite_classes import Risks
from tests import brute


def number(text):
    """A side of a check: a fraction, `sqrt(…)` or an enclosure `[low, high]`."""
    if text.startswith("sqrt("):
        return math.sqrt(F(text[5:-1]))
    if text.startswith("["):
        return float(text[1:].split(",")[0])
    return F(text)


def sides(result):
    return [(number(check.left), number(check.right)) for check in result.checks]


def near(value):
    return pytest.approx(value, abs=1e-10)


def verified(name, hypotheses, **options):
    return oig.verify(name, hypotheses, **options)[name]


# Graphs and dimensions


def vc_dimension(H):
    sets = brute.subsets(range(len(H.points)))
    shattered = (s for s in sets if len(brute.credits(H, [0, 1], s, False)) == 2 ** len(s))
    return max(map(len, shattered), default=0)


def rademacher(H):
    n = len(H.points)
    correlations = [
        max(sum(s * (2 * y - 1) for s, y in zip(signs, row, strict=True)) for row in H)
        for signs in product([-1, 1], repeat=n)
    ]
    return F(sum(correlations), n * 2**n)


def graph(H, agnostic):
    return brute.credits(H, H.labels, range(len(H.points)), agnostic)


def whole_density(H):
    credit = graph(H, True)
    return brute.density(credit, credit)


SMALL = ["rows:000", "rows:000,111", "thresholds:3", "intervals:3", "cube:2", "cube:3"]
BINARY = [*SMALL, "rows:00000,11111", "thresholds:7", "intervals:5"]


@pytest.mark.parametrize("name", BINARY)
def test_the_bounds_by_the_vc_dimension(name):
    H = oig.load(name)
    n, vc, phi, complexity = len(H.points), vc_dimension(H), whole_density(H), rademacher(H)
    identity = (phi, complexity * n / 2)
    expected = {
        "lemma20": [(phi, near(16 * math.sqrt(n * vc))), identity],
        "lemma10": [(complexity, near(31 * math.sqrt(vc / n))), identity],
        "theorem8": [(phi / n, near(16 * math.sqrt(vc / n)))],
    }
    for result in oig.verify(expected, H):
        assert sides(result) == expected[result.statement]
        assert (result.verdict, result.vacuous) == ("holds", True)
        if vc:
            assert number(result.ratio["value"]) == near(phi / math.sqrt(n * vc))
        else:
            assert result.ratio is None


@pytest.mark.parametrize(
    ("name", "n"), [("lemma20", 32**2), ("theorem8", 32**2), ("lemma10", 31**2)]
)
def test_those_bounds_say_something_once_they_beat_guessing(name, n):
    """With VC = 1 they meet Φ = n/2, an error of 1/2 and a complexity of 1 at this n."""
    H = oig.load("rows:0,1")
    assert verified(name, H, sample={"x1": n}).vacuous
    assert not verified(name, H, sample={"x1": n + 1}).vacuous


@pytest.mark.parametrize("name", BINARY)
def test_massarts_bound(name):
    H = oig.load(name)
    bound = math.sqrt(2 * math.log(len(H)) / len(H.points))
    result = verified("massart", H)
    assert sides(result) == [(rademacher(H), near(bound))]
    assert (result.verdict, result.vacuous) == ("holds", not 0 < bound < 1)


@pytest.mark.parametrize("name", BINARY)
def test_sauers_bound(name):
    H = oig.load(name)
    n, vc = len(H.points), vc_dimension(H)
    result = verified("sauer", H)
    assert sides(result) == [(len(H), sum(math.comb(n, i) for i in range(vc + 1)))]
    assert (result.verdict, result.vacuous) == ("holds", vc == n)


@pytest.mark.parametrize("name", [*SMALL, "thresholds:2", "thresholds:7", "intervals:4"])
def test_density_is_at_most_the_vc_dimension(name):
    H = oig.load(name)
    vc = vc_dimension(H)
    for result in oig.verify(["density-vc", "density-ds"], H):
        assert sides(result) == [(brute.max_density(graph(H, False)), vc)]
        assert (result.verdict, result.vacuous) == ("holds", vc >= F(len(H.points), 2))


@pytest.mark.parametrize(
    ("rows", "ds"),
    [
        ("0,1,2", 1),
        ("00,01,02", 1),
        ("00,01,11,12,22,20", 2),
        ("000,010,110,120,220,200", 2),
        ("0000,0100,1100,1200,2200,2000", 2),
    ],
)
def test_density_is_at_most_the_ds_dimension(rows, ds):
    """Guessing among three labels has a load of 2n/3."""
    H = oig.load(f"rows:{rows}")
    result = verified("density-ds", H)
    assert sides(result) == [(brute.max_density(graph(H, False)), ds)]
    assert (result.verdict, result.vacuous) == ("holds", ds >= F(2 * len(H.points), 3))


@pytest.mark.parametrize("name", [*SMALL, "rows:00,01,10,11,22", "rows:00,01,02"])
def test_lemmas_7_and_19(name):
    H = oig.load(name)
    agnostic, realizable = (brute.max_density(graph(H, a)) for a in (True, False))
    optima = [agnostic, math.ceil(agnostic), realizable, math.ceil(realizable)]
    lemma7, lemma19 = oig.verify(["lemma7", "lemma19"], H)
    assert sides(lemma7) == [(value, value) for value in optima]
    assert sides(lemma19) == [(agnostic, whole_density(H))]
    assert lemma7.holds
    assert lemma19.holds == (agnostic == whole_density(H))


@pytest.mark.parametrize("name", SMALL[:4])
def test_symmetrization_shows_the_step_that_loses_most(name):
    H = oig.load(name)
    credit, steps = graph(H, True), set()
    for subset, i in product(brute.subsets(list(credit)), range(3)):
        closed = {*subset, *((*v[:i], 1 - v[i], *v[i + 1 :]) for v in subset)}
        steps.add((brute.density(credit, subset), brute.density(credit, closed)))
    densest = max(before for before, _ in steps)
    assert sides(verified("symmetrization", H)) == [(densest, densest)]
    result = verified("symmetrization-any", H)
    [(before, after)] = sides(result)
    assert (before, after) in steps
    assert before - after == max(a - b for a, b in steps)
    assert result.holds == (before <= after)


@pytest.mark.parametrize(
    ("name", "false"),
    [("rows:0,1", set()), ("rows:0,1,2", {"lemma19"}), ("rows:0*,*1", {"sauer"})],
)
def test_only_what_is_known_to_be_false_is_skipped_as_false(name, false):
    found = oig.verify(None, oig.load(name), trials=1, n=2, k=2, epsilon=0.9, delta=0.9)
    skipped = {name for name, reason in found.skipped.items() if "false" in reason}
    assert skipped == {"symmetrization-any", *false}


# All learners at one size


def leave_one_out(learner, sample):
    """The chance that `learner(counts, point)` errs on a random example, given the others."""
    errors = (1 - learner(Counter(sample) - Counter([(x, y)]), x)[y] for x, y in sample)
    return F(sum(errors), len(sample))


def mistakes(H, row, sample):
    return sum(row[H.points.index(x)] != y for x, y in sample)


def worst_error(H, learner, n, agnostic):
    errors = []
    for sample in product(product(H.points, H.labels), repeat=n):
        least = min(mistakes(H, row, sample) for row in H)
        if agnostic or least == 0:
            errors.append(leave_one_out(learner, sample) - F(least, n))
    return max(errors)


def optimal_error(H, n, agnostic):
    samples = {tuple(sorted(sample)) for sample in product(range(len(H.points)), repeat=n)}
    return max(brute.max_density(brute.credits(H, H.labels, s, agnostic)) for s in samples) / n


def laplace(counts, point):
    """The rule of succession at each point."""
    zeros, ones = counts[point, 0], counts[point, 1]
    return {0: F(zeros + 1, zeros + ones + 2), 1: F(ones + 1, zeros + ones + 2)}


def cautious(counts, point):
    """Predicts 1 only where it has seen a 1."""
    seen = int(counts[point, 1] > 0)
    return {0: F(1 - seen), 1: F(seen)}


@pytest.mark.parametrize(("learner", "n"), [(laplace, 1), (laplace, 2), (cautious, 2)])
def test_lemma22(learner, n):
    H = oig.load("thresholds:3")

    def subsampling(counts, point):
        kept = combinations(counts.elements(), n - 1)
        laws = [learner(Counter(examples), point) for examples in kept]
        return {y: sum(law[y] for law in laws) / len(laws) for y in H.labels}

    expected = []
    for agnostic in (False, True):
        wrapped = worst_error(H, subsampling, n + 1, agnostic)
        expected.append((wrapped, worst_error(H, learner, n, agnostic)))
        expected.append((optimal_error(H, n + 1, agnostic), optimal_error(H, n, agnostic)))
    result = verified("lemma22", H, learner=learner, n=n)
    assert (sides(result), result.verdict) == (expected, "holds")
    by_default = [right for _, right in sides(verified("lemma22", H, n=n))]
    assert by_default == [expected[1][1]] * 2 + [expected[3][1]] * 2


@pytest.mark.parametrize("rows", ["0,1", "00,01", "10,00", "0,1,2", "02,12", "0,1,2,3,4,5"])
def test_the_best_deterministic_agnostic_learner(rows):
    H = oig.load(f"rows:{rows}")
    result = verified("deterministic-agnostic", H)
    n = int(result.checks[0].note.split()[-2])  # "one point, n copies"
    allowed = next(column for column in map(set, zip(*H, strict=True)) if len(column) > 1)
    samples = {tuple(sorted(sample)) for sample in product(H.labels, repeat=n)}
    trains = sorted({sample[1:] for sample in samples})

    def excess(answers, sample):
        errors = sum(answers[sample[:i] + sample[i + 1 :]] != y for i, y in enumerate(sample))
        return F(errors - min(n - sample.count(y) for y in allowed), n)

    tables = product(H.labels, repeat=len(trains))
    learners = (dict(zip(trains, table, strict=True)) for table in tables)
    best = min(max(excess(answers, sample) for sample in samples) for answers in learners)
    assert n > 1 or len(H.labels) > 3
    assert (sides(result), result.verdict) == ([(F(1, 2), best)], "holds")


@pytest.mark.parametrize("rows", ["00", "0*,11"])
def test_determinism_is_not_judged_without_two_total_hypotheses(rows):
    with pytest.raises(oig.InputError):
        verified("deterministic-agnostic", oig.load(f"rows:{rows}"))


# The prefix process

POINT = oig.load("rows:0,1")
STEPS = oig.load("thresholds:2")
SQUARE = oig.load("cube:2")
CLEAN = {("x1", 0): F(1, 4), ("x2", 1): F(3, 4)}
NOISY = {("x1", 0): F(2, 5), ("x1", 1): F(3, 5)}


def risk(weights, predictions):
    return sum(weight for (x, y), weight in weights.items() if predictions[x] != y)


def samples_of(weights, m):
    """Each multiset of m examples, with its chance."""
    for copies in product(range(m + 1), repeat=len(weights) - 1):
        if sum(copies) <= m:
            counts = Counter(dict(zip(weights, [*copies, m - sum(copies)], strict=True)))
            orders = math.factorial(m) // math.prod(map(math.factorial, counts.values()))
            yield +counts, orders * math.prod(weights[z] ** c for z, c in counts.items())


def predictors(H):
    return [dict(zip(H.points, row, strict=True)) for row in H]


def law_of_sum(H, weights, learner, n, k, term):
    """The law of Σ term(h, example, counts with it), for h trained on n, …, n + k - 1 examples."""
    laws = {frozenset(c.items()): {0: float(p)} for c, p in samples_of(weights, n)}
    for _ in range(k):
        after = defaultdict(Counter)
        for (key, law), (example, weight) in product(laws.items(), weights.items()):
            counts = Counter(dict(key))
            grown = counts + Counter([example])
            target = after[frozenset(grown.items())]
            for labels in product(H.labels, repeat=len(H.points)):
                h = dict(zip(H.points, labels, strict=True))
                chance = float(weight * math.prod(learner(counts, x)[h[x]] for x in h))
                step = float(term(h, example, grown))
                for total, mass in law.items():
                    target[round(total + step, 9)] += mass * chance
        laws = after
    return sum(laws.values(), Counter())


def tail(law, threshold, strict=True):
    """To nine digits, since the sums are floats."""
    threshold = round(float(threshold), 9)
    masses = (
        p for total, p in law.items() if total > threshold or (total == threshold and not strict)
    )
    return pytest.approx(math.fsum(masses), rel=1e-9, abs=0)


def loss(h, example):
    return int(h[example[0]] != example[1])


def erratic(counts, point):
    """Takes every label with some chance, so that every sum can occur."""
    chance = F(1 + counts[point, 1] % 2, 4)
    return {0: 1 - chance, 1: chance}


@pytest.mark.parametrize("n", [1, 2])
def test_the_forward_and_backward_means(n):
    """Each shows the largest of its conditional means."""
    weights = {("x1", 0): F(1, 6), ("x1", 1): F(1, 3), ("x2", 1): F(1, 2)}
    forward = max(
        sum(weight * (1 - laplace(counts, x)[y]) for (x, y), weight in weights.items())
        for counts, _ in samples_of(weights, n)
    )
    backward = max(leave_one_out(laplace, [*c.elements()]) for c, _ in samples_of(weights, n + 1))
    options = {"learner": laplace, "distribution": oig.Distribution(STEPS, weights), "n": n}
    assert sides(verified("forward-identity", STEPS, **options)) == [(forward, forward)]
    assert sides(verified("backward-identity", STEPS, **options)) == [(backward, backward)]


class Overcharged(oig.Learner):
    """Predicts 0, but is scored 1/10 for a true 0."""

    def law(self, train, test):
        return (F(1), F(0))

    def payments(self, task, train, test):
        return (F(1, 10), F(1))


def test_an_identity_fails_even_if_it_holds_where_its_sides_are_largest():
    result = verified("backward-identity", POINT, learner=Overcharged(oig.erm(POINT).task), n=1)
    assert (sides(result), result.verdict) == ([(0, F(1, 10))], "fails")


@pytest.mark.parametrize(
    ("H", "vc", "n", "delta"),
    [
        (STEPS, 1, 5, F(7, 8)),  # μ = 13/5
        (SQUARE, 2, 10, F(3, 4)),  # μ = 3, so that a sum can equal 2μ or 4μ
        (SQUARE, 2, 9, F(11, 20)),  # μ = 4, so that a sum can equal 3μ/2
    ],
)
@pytest.mark.parametrize("name", ["lemma11", "lemma12", "claim13", "claim14"])
def test_the_realizable_tails(name, H, vc, n, delta):
    k = math.ceil(3 * math.log(2 / delta) / F(vc, n))
    mu = k * F(vc, n)
    term, threshold, bound = {
        # Lemma 11 with c = 1, at a deviation of 1/2
        "lemma11": (lambda h, z, _: loss(h, z), 3 * mu / 2, math.exp(-(0.5**2) * mu / 2.5)),
        "lemma12": (lambda h, z, _: risk(CLEAN, h), 4 * mu, delta),
        "claim13": (lambda h, z, _: risk(CLEAN, h) - loss(h, z), 2 * mu, delta / 2),
        "claim14": (lambda h, z, _: loss(h, z), 2 * mu, delta / 2),
    }[name]
    law = law_of_sum(H, CLEAN, erratic, n, k, term)
    data = oig.Distribution(H, CLEAN)
    result = verified(name, H, learner=erratic, distribution=data, n=n, delta=delta)
    [(left, right)] = sides(result)
    assert left > 0
    assert f"n = {n}, k = {k}; assuming the rate" in result.checks[0].note
    assert (float(left), right) == (tail(law, threshold, name != "lemma11"), near(bound))
    assert (result.holds, result.vacuous) == (left <= right, False)


@pytest.mark.parametrize(("name", "n"), [("lemma12", 4), ("claim13", 2), ("claim14", 2)])
def test_a_tail_is_vacuous_if_no_sum_of_k_losses_can_pass_its_threshold(name, n):
    """At this n the threshold, 4kε or 2kε, is k."""
    assert verified(name, STEPS, n=n, delta=0.9).vacuous
    assert not verified(name, STEPS, n=n + 1, delta=0.9).vacuous


def agnostic_rate(H, n):
    return math.sqrt(math.log(len(H)) / (2 * n))


N, K = 14, 16
BEST = {"x1": 1}


def fitted(counts):
    """The first hypothesis with the fewest mistakes on a multiset."""
    return min(predictors(POINT), key=lambda h: risk(counts, h))


AGNOSTIC_TERMS = {
    "claim16": lambda h, z, _: risk(NOISY, h) - risk(NOISY, BEST) - (loss(h, z) - loss(BEST, z)),
    "claim17": lambda h, z, counts: loss(h, z) - loss(fitted(counts), z),
    "claim18": lambda h, z, counts: loss(fitted(counts), z) - loss(BEST, z),
}


@cache
def agnostic_law(name):
    return law_of_sum(POINT, NOISY, erratic, N, K, AGNOSTIC_TERMS[name])


@pytest.mark.parametrize("offset", [-1e-4, 1e-4])
@pytest.mark.parametrize(("name", "total"), [("claim16", 13.2), ("claim17", 15), ("claim18", 13)])
def test_the_agnostic_tails(name, total, offset):
    """δ is chosen to put the threshold, √(8k ln(3/δ)) over the mean, just beside a possible sum."""
    law = agnostic_law(name)
    assert law[total] > 0
    mean = K * agnostic_rate(POINT, N) if name == "claim17" else 0
    delta = F(3 * math.exp(-((total + offset - mean) ** 2) / (8 * K)))
    options = {} if name == "claim18" else {"learner": erratic}
    data = oig.Distribution(POINT, NOISY)
    result = verified(name, POINT, distribution=data, n=N, k=K, delta=delta, **options)
    [(left, right)] = sides(result)
    assert (float(left), right) == (tail(law, total + offset), delta / 3)
    assert (result.verdict, result.vacuous) == ("holds", False)


@pytest.mark.parametrize(("name", "k"), [("claim16", 3), ("claim18", 9)])
def test_an_agnostic_tail_is_vacuous_until_its_steps_can_reach_the_threshold(name, k):
    """A step is at most 2 in Claim 16 and 1 in Claim 18; the threshold is √(9.6k)."""
    data = oig.Distribution(POINT, {("x1", 0): 3, ("x1", 1): 7})
    assert verified(name, POINT, distribution=data, n=1, k=k, delta=0.9).vacuous
    assert not verified(name, POINT, distribution=data, n=1, k=k + 1, delta=0.9).vacuous


@pytest.mark.parametrize(("n", "k", "delta"), [(100, 600, F(1, 2)), (30, 900, F(1, 10))])
def test_lemma15(n, k, delta):
    """A predictor has an excess of 4/5 or of 0, so the number of bad ones settles the event."""
    threshold = agnostic_rate(POINT, n) + math.sqrt(72 * math.log(3 / delta) / k)
    enough = math.ceil(k * threshold / F(4, 5))
    data = oig.Distribution(POINT, {("x1", 0): 1, ("x1", 1): 9})
    for bad, chance in [(enough - 1, 0), (enough, 1)]:

        def late(counts, point, bad=bad):
            return int(counts.total() >= n + bad)

        options = {"distribution": data, "n": n, "k": k, "delta": delta, "trials": 1}
        result = verified("lemma15", POINT, learner=late, **options)
        assert (sides(result), result.vacuous) == ([(chance, delta)], False)


def test_the_realizable_statements_refuse_a_noisy_distribution():
    with pytest.raises(oig.InputError, match="realizable"):
        verified("lemma12", POINT, distribution=oig.Distribution(POINT, NOISY))


@pytest.mark.parametrize("rows", ["00", "11", "0*"])
def test_a_lone_hypothesis_is_learnt_without_a_mistake(rows):
    result = verified("claim14", oig.load(f"rows:{rows}"), n=3, delta=0.5)
    assert (sides(result), result.verdict) == ([(0, F(1, 4))], "holds")


def test_a_class_that_is_nowhere_defined_is_refused():
    with pytest.raises(oig.InputError, match="defined on the sample"):
        verified("lemma15", oig.load("rows:*1,*0"), sample=["x1"])


@pytest.mark.parametrize("size", ["n", "k", "trials"])
def test_a_size_of_zero_is_refused_and_not_read_as_the_default(size):
    with pytest.raises(oig.InputError, match="at least 1"):
        verified("lemma15", POINT, **{size: 0})


# The two theorems


def zero(counts, point):
    return 0


@pytest.mark.parametrize(("epsilon", "chance"), [(F(3, 4), 0), (F(74, 100), 1)])
def test_theorem3(epsilon, chance):
    """Predicting 0 has a risk of 3/4."""
    delta, data = F(1, 3), oig.Distribution(STEPS, CLEAN)
    examples = math.ceil(8 / epsilon) + math.ceil(24 * math.log(2 / delta) / epsilon)
    options = {"distribution": data, "epsilon": epsilon, "delta": delta, "trials": 2}
    result = verified("theorem3", STEPS, learner=zero, **options)
    assert (sides(result), result.vacuous) == ([(chance, delta)], False)
    assert result.checks[0].note.startswith(f"{examples:,} examples")


@pytest.mark.parametrize(("epsilon", "chance"), [(F(9, 10), 0), (F(89, 100), 1)])
def test_theorem4(epsilon, chance):
    """Predicting 0 has an excess of 9/10."""
    delta, data = F(4, 5), oig.Distribution(POINT, {("x1", 0): 1, ("x1", 1): 19})
    n = math.ceil(math.log(2) / (2 * (epsilon / 4) ** 2))
    k = math.ceil(1152 * math.log(6 / delta) / epsilon**2)
    t = math.ceil(8 * math.log(2 * k / delta) / epsilon**2)
    options = {"distribution": data, "epsilon": epsilon, "delta": delta, "trials": 1}
    result = verified("theorem4", POINT, learner=zero, **options)
    assert sides(result) == [(chance, delta)]
    assert result.checks[0].note.startswith(f"{n + k + t:,} examples")


@pytest.mark.parametrize(("delta", "fails"), [(0.218, True), (0.219, False)])
def test_a_simulation_fails_only_if_its_whole_interval_is_above_the_bound(delta, fails):
    """After 5 failures in 5 trials, the 99.9% interval starts at 0.0005^(1/5) = 0.2187."""
    options = {"distribution": oig.Distribution(STEPS, CLEAN), "epsilon": 0.7, "delta": delta}
    result = verified("theorem3", STEPS, learner=zero, trials=5, **options)
    assert (result.verdict == "fails") == fails
    assert "simulated" in result.method


# Finite classes

SKEWED = {("x1", 0): F(1, 10), ("x1", 1): F(1, 5), ("x2", 0): F(7, 10)}


def chance_of(weights, m, event):
    return sum(chance for counts, chance in samples_of(weights, m) if event(counts))


def erm_fails(H, weights, epsilon):
    """Some hypothesis with the fewest mistakes has an excess risk over ε."""
    rows = predictors(H)
    best = min(risk(weights, h) for h in rows)
    bad = [h for h in rows if risk(weights, h) - best > epsilon]

    def event(counts):
        fewest = min(risk(counts, h) for h in rows)
        return any(risk(counts, h) == fewest for h in bad)

    return event


def strays(rows, weights, epsilon):
    def event(counts):
        gaps = (F(risk(counts, h), counts.total()) - risk(weights, h) for h in rows)
        return any(abs(gap) > epsilon for gap in gaps)

    return event


@pytest.mark.parametrize(("epsilon", "delta"), [(F(1, 5), F(1, 7)), (F(2, 5), F(2, 5))])
def test_the_sample_sizes_for_a_finite_class(epsilon, delta):
    size, noisy = len(STEPS), {("x1", 1): F(1, 4), ("x2", 0): F(3, 4)}
    expected = {
        "erm-realizable": (
            CLEAN,
            math.log(size / delta) / epsilon,
            erm_fails(STEPS, CLEAN, epsilon),
        ),
        "uniform-convergence": (
            noisy,
            math.log(2 * size / delta) / (2 * epsilon**2),
            strays(predictors(STEPS), noisy, epsilon),
        ),
        "erm-agnostic": (
            noisy,
            2 * math.log(2 * size / delta) / epsilon**2,
            erm_fails(STEPS, noisy, epsilon),
        ),
    }
    for name, (weights, m, event) in expected.items():
        data = oig.Distribution(STEPS, weights)
        result = verified(name, STEPS, distribution=data, epsilon=epsilon, delta=delta)
        chance = chance_of(weights, math.ceil(m), event)
        assert chance > 0
        assert sides(result) == [(chance, delta)]
        assert (result.verdict, result.vacuous) == ("holds", False)


@pytest.mark.parametrize(("m", "epsilon"), [(10, F(1, 5)), (7, F(1, 10)), (9, F(1, 4))])
def test_hoeffdings_bound(m, epsilon):
    bound = 2 * math.exp(-2 * m * epsilon**2)
    chance = chance_of(SKEWED, m, strays(predictors(STEPS)[:1], SKEWED, epsilon))
    data = oig.Distribution(STEPS, SKEWED)
    result = verified("hoeffding", STEPS, distribution=data, n=m, epsilon=epsilon)
    assert sides(result) == [(chance, near(bound))]
    assert (result.verdict, result.vacuous) == ("holds", bound >= 1)


def test_a_simulated_chance_is_near_the_true_one():
    m, epsilon = 2500, F(1, 100)
    within = sum(math.comb(m, j) for j in range(1225, 1276)) / 2**m
    data = oig.Distribution(POINT, {("x1", 0): 1, ("x1", 1): 1})
    result = verified("hoeffding", POINT, distribution=data, n=m, epsilon=epsilon, trials=40)
    assert float(sides(result)[0][0]) == pytest.approx(1 - within, abs=0.03)
    assert result.verdict != "fails"
    assert result.vacuous  # 2 exp(-1/2) is over 1


@pytest.mark.parametrize("name", ["lemma21", "erm-realizable", "hoeffding"])
def test_the_default_sizes_give_a_bound_that_says_something(name):
    assert not verified(name, POINT).vacuous


@pytest.mark.parametrize("epsilon", [F(1, 6), F(19, 100)])
def test_a_representative_sample_never_misleads_erm(epsilon):
    """A sample with 5 of each label misleads it, and only just fails to be ε/2-representative."""
    assert chance_of(NOISY, 10, erm_fails(POINT, NOISY, epsilon)) > 0
    data = oig.Distribution(POINT, NOISY)
    result = verified("representative", POINT, distribution=data, n=10, epsilon=epsilon)
    assert (sides(result), result.verdict) == ([(0, 0)], "holds")


def test_every_representative_sample_is_examined(monkeypatch):
    """If ERM always failed, the chance shown would be that of an ε/2-representative sample."""
    monkeypatch.setattr(Risks, "erm_fails", lambda *_: lambda vectors: vectors.any(axis=1))
    m, epsilon, data = 10, F(2, 5), oig.Distribution(STEPS, SKEWED)
    chance = 1 - chance_of(SKEWED, m, strays(predictors(STEPS), SKEWED, epsilon / 2))
    result = verified("representative", STEPS, distribution=data, n=m, epsilon=epsilon)
    assert (sides(result), result.verdict) == ([(chance, 0)], "fails")


@pytest.mark.parametrize(
    ("epsilon", "delta", "ones"),
    [
        (F(1, 5), F(2, 5), F(81, 100)),
        (F(1, 5), F(2, 5), F(4, 5)),  # an excess of exactly 3ε
        (F(1, 8), F(3, 5), F(9, 10)),
        (F(1, 4), F(1, 3), F(11, 20)),
    ],
)
def test_lemma21(epsilon, delta, ones):
    """The two hypotheses are the predictors, and the better is repeated until the mean is ε."""
    weights = {("x1", 0): 1 - ones, ("x1", 1): ones}
    k = max(2, math.ceil((2 * ones - 1) / epsilon))
    t = math.ceil(math.log(k / delta) / epsilon**2)
    data = oig.Distribution(POINT, weights)
    result = verified("lemma21", POINT, distribution=data, epsilon=epsilon, delta=delta)
    assert sides(result) == [
        (chance_of(weights, t, erm_fails(POINT, weights, 3 * epsilon)), 2 * delta)
    ]
    assert result.checks[0].note.startswith(f"m = {t},")
    assert result.vacuous == (2 * delta >= 1)
