"""The checker against the definitions, on evidence that no solver wrote."""

import math
import random
from fractions import Fraction as F
from itertools import combinations_with_replacement, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import brute
from tests.checker import documents
from tests.test_checker import verdict


class Case:
    """A random task, and random predictions for it."""

    def __init__(self, seed, points):
        self.rng = rng = random.Random(seed)
        self.labels = list(range(rng.choice([1, 2, 2, 3, 3, 4])))
        self.points = rng.randint(1, points)
        self.agnostic = rng.random() < 0.5
        cells = self.labels * 3 + rng.choice([[], ["*"]])
        self.rows = [[rng.choice(self.labels) for _ in range(self.points)]]
        for _ in range(rng.randint(0, 12)):  # neighbours, so that there are edges
            row = list(rng.choice(self.rows))
            row[rng.randrange(self.points)] = rng.choice(cells)
            self.rows.append(row)
        if self.agnostic:
            self.rows[0][0] = rng.choice(cells)
        self.matrix = None
        self.loss = brute.zero_one
        self.list_size = rng.choice([1, 1, 2, 3])
        if rng.random() < 0.5:
            unit = rng.choice([1, 2, F(1, 3), F(2, 5)])
            self.matrix = [
                [unit * rng.randint(0, 3) * (a != b) for b in self.labels] for a in self.labels
            ]
            self.loss = lambda a, b: self.matrix[a][b]
            self.list_size = 1

    def task(self):
        return documents.task(self.rows, self.labels, self.agnostic, self.matrix, self.list_size)

    def credits(self, sample):
        return brute.credits(self.rows, self.labels, sample, self.agnostic, self.loss)

    def prediction(self, sure):
        """The mean of a few sure ones."""
        draws = 1 if sure else self.rng.randint(1, 5)
        chances = dict.fromkeys(self.labels, F(0))
        for _ in range(draws):
            size = self.rng.randint(1, min(self.list_size, len(self.labels)))
            for y in self.rng.sample(self.labels, size):
                chances[y] += F(1, draws)
        return chances

    def pays(self, chances, true):
        if self.matrix is None:
            return 1 - chances[true]
        return sum(chance * self.loss(y, true) for y, chance in chances.items())

    def weighted_bound(self, credit, weights):
        total = -sum(weight * credit[v] for v, weight in weights.items())
        for i, members in brute.edges(credit):
            total += min(
                sum(weights.get(v, 0) * min(self.loss(y, v[i]) for y in picked) for v in members)
                for picked in combinations_with_replacement(self.labels, self.list_size)
            )
        return F(total, sum(weights.values()))


def written(chances):
    return {str(y): str(chance) for y, chance in chances.items()}


@settings(max_examples=400)
@given(st.integers(0, 10**9), st.sampled_from(["fractional", "integral"]))
def test_a_certificate_proves_what_its_evidence_gives(seed, kind):
    case = Case(seed, points=7)
    rng = case.rng
    sample = [*range(case.points), *rng.choices(range(case.points), k=rng.randint(0, 2))]
    rng.shuffle(sample)
    if case.agnostic or rng.random() < 0.3:
        sample = sample[: rng.randint(1, 4)]
    credit = case.credits(sample)
    vertices = sorted(credit)
    edges = brute.edges(credit)

    load = {v: -c for v, c in credit.items()}
    orientation = []
    for i, members in edges:
        chances = case.prediction(sure=kind == "integral")
        orientation.append([i, vertices.index(members[0]), written(chances)])
        for v in members:
            load[v] += case.pays(chances, v[i])
    rng.shuffle(orientation)
    upper = max(load.values())

    heaviest = rng.choice([1, 5])
    subset = rng.sample(vertices, rng.randint(1, len(vertices)))
    weights = {v: rng.randint(1, heaviest) for v in subset}
    lower = case.weighted_bound(credit, weights)
    if heaviest == 1 and case.matrix is None:
        assert lower == brute.density(credit, subset, case.list_size)
    if kind == "integral":
        prices = [30 * case.loss(a, b) for a in case.labels for b in case.labels]
        step = F(math.gcd(*map(int, prices)), 30) or 1
        lower = math.ceil(lower / step) * step

    witness = [[vertices.index(v), weight] for v, weight in weights.items()]
    evidence = documents.solution(
        lower - rng.randint(0, 1), upper + rng.randint(0, 1), witness, orientation
    )
    result = verdict(documents.certificate(case.task(), brute.names(sample), **{kind: evidence}))
    assert result[kind] == documents.claim(lower, upper) | {"evidence": "edges", "unproved": None}
    assert (result["n"], result["vertices"], result["edges"]) == (
        len(sample),
        len(credit),
        len(edges),
    )
    if kind == "integral" and len(edges) <= 4:
        assert lower <= brute.best_integral(credit, case.labels, case.loss, case.list_size) <= upper
    if kind == "fractional" and case.matrix is None and len(credit) <= 9:
        assert lower <= brute.max_density(credit, case.list_size) <= upper


@settings(max_examples=200)
@given(st.integers(0, 10**9), st.integers(1, 4), st.booleans())
def test_a_table_has_its_worst_leave_one_out_error(seed, n, sure):
    case = Case(seed, points=3 if n < 4 else 2)
    examples = list(product(range(case.points), case.labels))
    laws = {}
    errors = []
    for sample in combinations_with_replacement(examples, n):
        points, truth = zip(*sample, strict=True)
        credit = case.credits(points).get(truth)
        if credit is None:
            continue
        total = -credit
        for i, (x, y) in enumerate(sample):
            law = laws.setdefault((sample[:i] + sample[i + 1 :], x), case.prediction(sure))
            total += case.pays(law, y)
        errors.append(F(total, n))

    entries = [
        {
            "train": [[f"x{x + 1}", str(y)] for x, y in case.rng.sample(train, n - 1)],
            "test": f"x{test + 1}",
            "predict": written(law),
        }
        for (train, test), law in laws.items()
    ]
    case.rng.shuffle(entries)
    table = documents.table(case.task(), n, max(errors), entries) | {"deterministic": sure}
    result = verdict(table)
    assert (result["error"], result["n"]) == (str(max(errors)), n)
    assert (result["samples"], result["entries"]) == (len(errors), len(entries))
    entries.pop()
    assert not verdict(table)["valid"]


@pytest.mark.parametrize(("rows", "error"), [(["*"], "-1/2"), (["0", "1"], "1/2")])
def test_an_error_is_never_clamped(rows, error):
    coin = {"train": [], "test": "x1", "predict": {"0": "1/2", "1": "1/2"}}
    assert verdict(documents.table(documents.task(rows, agnostic=True), 1, error, [coin]))["valid"]


def test_an_unproved_claim_is_reported():
    changes = {"integral.status": "claimed", "integral.witness": [[0, 1]]}
    proved = verdict(documents.changed(documents.with_matrix(), changes))["integral"]
    assert proved == documents.claim(0, "1/2") | {"evidence": "edges", "unproved": "1/2"}
