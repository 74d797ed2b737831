"""The definitions, taken literally. Nothing here uses the library's graphs or engines."""

import random
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, product

from hypothesis import strategies as st


def zero_one(predicted, true):
    return int(predicted != true)


def credits(rows, labels, sample, agnostic, loss=zero_one):
    """Each vertex of the graph on `sample`, a list of columns, with its credit."""
    restricted = {tuple(row[x] for x in sample) for row in rows}
    if not agnostic:
        return {row: 0 for row in restricted if "*" not in row}

    def cost(a, b):
        return (
            max(1 if loss is zero_one else 0, *(loss(y, b) for y in labels))
            if a == "*"
            else loss(a, b)
        )

    words = product(labels, repeat=len(sample))
    return {v: min(sum(map(cost, row, v, strict=True)) for row in restricted) for v in words}


def edges(vertices):
    lines = defaultdict(list)
    for v in sorted(vertices):
        for i in range(len(v)):
            lines[i, v[:i] + v[i + 1 :]].append(v)
    return [(i, members) for (i, _), members in lines.items() if len(members) > 1]


def density(credit, subset, list_size=1):
    inside = sum(max(len(members) - list_size, 0) for _, members in edges(subset))
    return Fraction(inside - sum(credit[v] for v in subset), len(subset))


def subsets(items):
    return (c for size in range(1, len(items) + 1) for c in combinations(items, size))


def max_density(credit, list_size=1):
    bit = {v: 1 << i for i, v in enumerate(credit)}
    masks = [sum(bit[v] for v in members) for _, members in edges(credit)]
    cost = [0]
    for c in credit.values():
        cost += [total + c for total in cost]
    pairs = {
        (sum(max((u & e).bit_count() - list_size, 0) for e in masks) - cost[u], u.bit_count())
        for u in range(1, len(cost))
    }
    return max(Fraction(*pair) for pair in pairs)


def best_integral(credit, labels, loss=zero_one, list_size=1):
    """The least largest load over every deterministic learner."""
    lines, best = edges(credit), []
    choices = list(combinations(labels, min(list_size, len(labels))))
    for learner in product(choices, repeat=len(lines)):
        load = {v: -c for v, c in credit.items()}
        for (i, members), picked in zip(lines, learner, strict=True):
            for v in members:
                load[v] += min(loss(y, v[i]) for y in picked)
        best.append(max(load.values()))
    return min(best)


def random_rows(seed, points, labels, most=8):
    rng = random.Random(seed)
    return [[rng.choice(labels) for _ in range(points)] for _ in range(rng.randint(2, most))]


@st.composite
def instances(draw, agnostic, stars=False):
    """Rows, labels and a sample whose graph is small enough for `max_density`."""
    k = draw(st.integers(2, 4))
    points = draw(st.integers(1, 4))
    cell = st.sampled_from([*range(k), *["*"] * stars])
    rows = draw(st.lists(st.lists(cell, min_size=points, max_size=points), min_size=1, max_size=10))
    slots = {2: 3, 3: 2, 4: 1}[k] if agnostic else 5
    sample = draw(st.lists(st.integers(0, points - 1), min_size=1, max_size=slots))
    return rows, list(range(k)), sorted(sample if draw(st.booleans()) else set(sample))


def names(sample):
    return [f"x{x + 1}" for x in sample]
