"""Games and their bounds, straight from the definitions: ordered samples, and no shortcut."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

from tests.checker import documents


def counted(examples):
    return [[f"x{x + 1}", y, copies] for (x, y), copies in sorted(Counter(examples).items())]


def normalised(counts):
    total = sum(counts.values())
    return {key: Fraction(count, total) for key, count in counts.items()}


def sequences(distributions):
    """One example from each distribution, in order, with the chance of that sequence."""
    for drawn in product(*(each.items() for each in distributions)):
        yield [example for example, _ in drawn], math.prod(chance for _, chance in drawn)


def leaves(corners, nodes):
    node = next(nodes)
    if node is None:
        return [corners]
    i, j = node
    middle = normalised(Counter(corners[i]) + Counter(corners[j]))
    first = leaves([middle if at == j else each for at, each in enumerate(corners)], nodes)
    second = leaves([middle if at == i else each for at, each in enumerate(corners)], nodes)
    return first + second


def random_tree(rng, corners, halvings):
    if halvings == 0 or corners == 1:
        return [None]
    left = rng.randrange(halvings)
    children = random_tree(rng, corners, left) + random_tree(rng, corners, halvings - 1 - left)
    return [rng.sample(range(corners), 2), *children]


@dataclass
class Game:
    """A learner maps each sorted tuple of examples to the chances of its functions."""

    rows: list
    objective: str = "risk"
    among: str = "all"
    agnostic: bool = False
    labels: str = "01"
    loss: list = None
    list_size: int = 1
    deterministic: bool = False
    epsilon: Fraction = None
    delta: Fraction = None

    def price(self, predicted, true):
        """A prediction is one label or, with lists, a tuple of them."""
        if self.loss is None:
            return Fraction(true not in predicted)
        if predicted == "*":
            return max(self.price(label, true) for label in self.labels)
        return Fraction(self.loss[int(predicted)][int(true)])

    def risk(self, function, weights):
        return sum(weight * self.price(function[x], y) for (x, y), weight in weights.items())

    def best(self, weights):
        return min(self.risk(row, weights) for row in self.rows)

    def payoff(self, function, distribution):
        excess = self.risk(function, distribution) - self.best(distribution)
        return excess if self.epsilon is None else int(excess > self.epsilon)

    def support(self, row):
        if self.agnostic:
            return list(product(range(len(row)), self.labels))
        return [(x, y) for x, y in enumerate(row) if y != "*"]

    def samples(self, size):
        each = (combinations_with_replacement(self.support(row), size) for row in self.rows)
        return sorted(set().union(*each))

    def allowed(self, train):
        if self.among in ("all", "given"):
            predictions = list(combinations(self.labels, self.list_size))
            if self.list_size == 1:
                predictions = self.labels
            return list(product(predictions, repeat=len(self.rows[0])))
        rows = self.rows
        if self.among == "erm":
            rows = [r for r in rows if self.risk(r, Counter(train)) == self.best(Counter(train))]
        return sorted({tuple(row.replace("*", "0")) for row in rows})

    def random_learner(self, rng, m):
        learner = {}
        for train in self.samples(m):
            chosen = rng.choices(self.allowed(train), k=1 if self.deterministic else 2)
            learner[train] = normalised({function: rng.randint(1, 3) for function in chosen})
        return learner

    def random_prior(self, rng, m):
        prior = []
        for _ in range(4):
            support = rng.choice([self.support(row) for row in self.rows if self.support(row)])
            size = m + 1 if self.objective == "leave-one-out" else rng.randint(1, 7)
            prior.append((rng.randint(1, 5), rng.choices(support, k=size)))
        return prior

    def random_trees(self, rng, halvings=3):
        if self.objective == "leave-one-out":
            return None
        if self.agnostic and self.objective == "failure":
            return {None: random_tree(rng, len(self.support(self.rows[0])), halvings)}
        supports = {row: self.support(row) for row in self.rows}
        return {row: random_tree(rng, len(s), halvings) for row, s in supports.items() if s}

    def bayes(self, learner, prior, m):
        costs = defaultdict(Counter)
        for weight, examples in prior:
            share = Fraction(weight, sum(weight for weight, _ in prior))
            distribution = normalised(Counter(examples))
            if self.objective == "leave-one-out":
                for slot, (x, y) in enumerate(examples):
                    train = tuple(sorted(examples[:slot] + examples[slot + 1 :]))
                    for f in self.allowed(train):
                        excess = self.price(f[x], y) - self.best(distribution)
                        costs[train][f] += share * excess / (m + 1)
                continue
            for drawn, chance in sequences([distribution] * m):
                train = tuple(sorted(drawn))
                for f in self.allowed(train):
                    costs[train][f] += share * chance * self.payoff(f, distribution)
        if self.among == "given":
            return sum(p * costs[t][f] for t in costs for f, p in learner[t].items())
        value = sum(min(cost.values()) for cost in costs.values())
        if self.deterministic and self.objective == "leave-one-out":
            prices = [self.price(a, b) for a in self.labels for b in self.labels]
            scale = math.lcm(*(price.denominator for price in prices))
            step = Fraction(math.gcd(*(int(price * scale) for price in prices)), scale * (m + 1))
            return math.ceil(value / step) * step
        return value

    def score(self, learner, distribution, m):
        return sum(
            chance * share * self.payoff(f, distribution)
            for drawn, chance in sequences([distribution] * m)
            for f, share in learner[tuple(sorted(drawn))].items()
        )

    def error(self, learner, sample):
        total = sum(
            share * self.price(f[x], y)
            for slot, (x, y) in enumerate(sample)
            for f, share in learner[tuple(sorted(sample[:slot] + sample[slot + 1 :]))].items()
        )
        return (total - self.best(Counter(sample))) / len(sample)

    def upper(self, learner, trees, m):
        """A Bernstein coefficient is a mean, when each example comes from a corner of its own."""
        if trees is None:
            return max(self.error(learner, sample) for sample in self.samples(m + 1))
        coefficients = []
        for row, tree in trees.items():
            root = [{example: 1} for example in self.support(row or self.rows[0])]
            for cell in leaves(root, iter(tree)):
                coefficients += self.coefficients(learner, row, cell, m)
        return max(coefficients)

    def coefficients(self, learner, row, cell, m):
        def mixture(corners):
            chances = Counter()
            for drawn, chance in sequences(corners):
                for f, share in learner[tuple(sorted(drawn))].items():
                    chances[f] += chance * share
            return chances

        places = range(len(cell))
        trainings = combinations_with_replacement(places, m)
        mixtures = {train: mixture([cell[at] for at in train]) for train in trainings}
        used = set().union(*mixtures.values())
        if self.objective == "failure":
            failing = [f for f in used if any(self.payoff(f, corner) for corner in cell)]
            return [sum(chances[f] for f in failing) for chances in mixtures.values()]
        excess = [{f: self.risk(f, each) - self.risk(row, each) for f in used} for each in cell]
        return [
            Fraction(1, m + 1)
            * sum(
                chance * excess[test][f]
                for slot, test in enumerate(chosen)
                for f, chance in mixtures[chosen[:slot] + chosen[slot + 1 :]].items()
            )
            for chosen in combinations_with_replacement(places, m + 1)
        ]

    def entry(self, train, mixture, whole):
        if whole:
            functions = [["".join(f), str(chance)] for f, chance in mixture.items()]
            return {"train": counted(train), "functions": functions}
        laws = [
            {y: str(sum(p for f, p in mixture.items() if y in f[x])) for y in self.labels}
            for x in range(len(self.rows[0]))
        ]
        return {"train": counted(train), "predict": laws}

    def result(self, m, learner, prior, trees, bounds=None):
        whole = self.objective == "failure" or self.among in ("proper", "erm")
        lower, upper = bounds or (self.bayes(learner, prior, m), self.upper(learner, trees, m))
        return {
            "examples": m,
            "lower": str(lower),
            "upper": str(upper),
            "claimed": None,
            "learner": [self.entry(train, mixture, whole) for train, mixture in learner.items()],
            "prior": [[weight, counted(examples)] for weight, examples in prior],
            "cells": trees and [{"hypothesis": row, "tree": tree} for row, tree in trees.items()],
        }

    def head(self):
        task = documents.task(self.rows, self.labels, self.agnostic, self.loss, self.list_size)
        rules = {"among": self.among, "deterministic": self.deterministic}
        return task | {"hypotheses": list(self.rows)} | rules

    def document(self, *results):
        return self.head() | {
            "format": "oig-game",
            "objective": self.objective,
            "epsilon": None if self.epsilon is None else str(self.epsilon),
            "delta": None if self.delta is None else str(self.delta),
            "results": list(results),
        }

    def table(self, learner, n):
        return self.head() | {
            "format": "oig-table",
            "version": 2,
            "n": n,
            "learner": "any",
            "error": str(self.upper(learner, None, n - 1)),
            "entries": [self.entry(train, mixture, True) for train, mixture in learner.items()],
        }
