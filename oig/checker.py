"""Re-check an oig certificate or lookup table, with the standard library alone.

    python checker.py [--no-limit] FILE

Exit status: 0 valid, 1 invalid, 2 not checked (unreadable, too costly, or no way to report).

It shares no code with the solver, and believes nothing in the file but the task, which it prints.
Read it from the top:

1. Reading. Every value has its type, and every object has its keys, once each.
2. The task. A class, a setting and a loss; and what a prediction pays.
3. The graph. It is rebuilt from the task and the sample.
4. The bounds. An orientation bounds the optimum from above, and a witness from below.
5. Certificates. Their claims follow from those bounds.
6. Tables. Their error is recomputed on every labelled sample.
7. The verdict.

All arithmetic is exact. Calls of `budget` prove nothing: they only stop a check that costs far more
than the size of its file, and can be skipped in reading.
"""

from __future__ import annotations

import gc
import json
import math
import re
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from itertools import groupby, repeat
from operator import add, itemgetter
from pathlib import Path
from struct import Struct
from typing import Any, NamedTuple, TextIO

VERSION = 1
VALID, INVALID, NOT_CHECKED = 0, 1, 2  # exit statuses

Json = dict[str, Any]  # a part of the verdict


class Invalid(Exception):
    """The file does not prove what it says."""


class TooCostly(Exception):
    """The check was given up. This says nothing for or against the file."""


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


# A step is about one addition of small integers, or one byte of memory.
FREE_STEPS = 300_000_000  # some seconds
STEPS_PER_BYTE = 500  # ordinary files take under a tenth of this
VISIT = 40  # the steps of handling one member of an edge, or one example of a sample


class Budget:
    """The steps that a check may still take. Work is paid for before it is done.

    A few kinds of work can outgrow the file: an agnostic graph over many labels, every hypothesis
    against every sample, and long numbers. The budget keeps them linear in its size.
    """

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int, bits: int = 0) -> None:
        """Pay for steps on numbers of this length, which are stored, multiplied and divided."""
        words = bits // 64  # each takes 8 bytes, and a step multiplies about 16 pairs of them
        self.steps -= steps * (1 + 8 * words + words * words // 16)
        if self.steps < 0:
            raise TooCostly("it asks for far more work than its size; --no-limit checks it anyway")


# 1. Reading

QUOTED = 60  # the characters of a value that a reason repeats
SHORT_NUMBER = 100  # digits that are not worth paying for
BITS_PER_DIGIT = 4
FRACTION = re.compile(r"-?[0-9]+(/0*[1-9][0-9]*)?")


def parse(data: bytes, budget: Budget) -> object:
    """The JSON value. An object becomes a tuple of pairs, so that a repeated key is not lost."""

    @cache
    def integer(digits: str) -> int:
        if len(digits) > SHORT_NUMBER:
            budget.spend(1, BITS_PER_DIGIT * len(digits))
        return int(digits)

    try:
        return json.loads(data, object_pairs_hook=tuple, parse_int=integer)
    except ValueError as error:
        raise Invalid(f"the file is malformed: {error}") from None
    except RecursionError:
        raise TooCostly("it is nested too deeply") from None


def quote(value: str | int | Fraction) -> str:
    """A value for a reason: short, and free of control characters."""
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= QUOTED else f"{text[:QUOTED]}..."


def read_mapping(value: object, what: str) -> dict[str, object]:
    """An object in which no key occurs twice."""
    if not isinstance(value, tuple):
        raise Invalid(f"{what} must be an object")
    mapping = dict(value)
    if len(mapping) < len(value):
        key, _ = Counter(key for key, _ in value).most_common(1)[0]
        raise Invalid(f"{what} repeats the key {quote(key)}")
    return mapping


def require_keys(fields: Mapping[str, object], keys: set[str], what: str) -> None:
    """The object has these keys and no other, so it says nothing that goes unchecked."""
    if fields.keys() == keys:
        return
    if unknown := fields.keys() - keys:
        raise Invalid(f"{what} has the unknown key {quote(min(unknown))}")
    raise Invalid(f"{what} lacks the key {quote(min(keys - fields.keys()))}")


def read_list(value: object, what: str, length: int | None = None) -> list[object]:
    if not isinstance(value, list):
        raise Invalid(f"{what} must be a list")
    if length is not None and len(value) != length:
        raise Invalid(f"{what} must have length {length}, not {len(value)}")
    return value


def read_text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise Invalid(f"{what} must be a string")
    return value


def read_flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise Invalid(f"{what} must be true or false")
    return value


def read_integer(value: object, what: str, least: int) -> int:
    if type(value) is not int or value < least:  # to isinstance, true is an integer
        raise Invalid(f"{what} must be an integer from {least}")
    return value


def read_fraction(value: object, what: str, budget: Budget) -> Fraction:
    if not isinstance(value, str) or not FRACTION.fullmatch(value):
        raise Invalid(f'{what} must be a fraction in a string, such as "1/2"')
    budget.spend(1, BITS_PER_DIGIT * len(value))
    numerator, _, denominator = value.partition("/")
    return Fraction(int(numerator), int(denominator or 1))


def read_names(value: object, what: str) -> dict[str, int]:
    """Distinct names, each with its index."""
    names = [read_text(name, f"each of {what}") for name in read_list(value, what)]
    indices = {name: index for index, name in enumerate(names)}
    need(0 < len(names) == len(indices), f"{what} must be distinct, and at least one")
    return indices


def look_up(names: Sequence[Any], indices: Mapping[str, int], what: str) -> tuple[int, ...]:
    """The index of each name. Only a string can equal a name, so this also checks their type."""
    try:
        return tuple(map(indices.__getitem__, names))
    except (KeyError, TypeError):
        stranger = next(name for name in names if read_text(name, f"a {what}") not in indices)
        raise Invalid(f"{quote(stranger)} is not a {what}") from None


def common_denominator(denominators: Iterable[int], budget: Budget) -> int:
    """Their least common multiple, which may be far longer than any of them."""
    common = 1
    for denominator in denominators:
        if denominator not in (1, common):
            budget.spend(1, common.bit_length() + denominator.bit_length())
            common = math.lcm(common, denominator)
    return common


def over(denominator: int, fraction: Fraction) -> int:
    """The numerator of a fraction over a multiple of its own denominator."""
    return fraction.numerator * (denominator // fraction.denominator)


# 2. The task

HEAD_KEYS = {"format", "version"}
TASK_KEYS = {"points", "labels", "hypotheses", "agnostic", "loss", "list_size"}
UNDEFINED = "*"

# The spellings that oig reads as numbers. Any other label is text.
NUMBER_WORDS = {"true": "1", "false": "0", "+": "1", "-": "-1"}
DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))(e[+-]?\d+)?")
RATIO = re.compile(r"[+-]?\d{1,400}/\d{1,400}")
DECIMAL = re.compile(r"[+-]?(\d{1,400}\.\d{0,400}|\d{1,800}|\.\d{1,400})(e[+-]?\d{1,3})?")
FLOAT_IN_FULL = re.compile(r".*\.\d{16,}e[+-]\d\d")

Word = tuple[int, ...]  # a label's index in each place; the index k stands for the undefined label


class Loss(NamedTuple):
    """The price of each prediction for each true label, as a whole number of 1 / `scale`.

    `matrix` is None for the 0-1 loss. Its last row is for the undefined label, which pays the most
    that any prediction would. No price is longer than `bits`.
    """

    matrix: list[list[int]] | None
    scale: int
    bits: int

    def of(self, predicted: int, true: int) -> int:
        if self.matrix is None:
            return int(predicted != true)
        return self.matrix[predicted][true]


class Task(NamedTuple):
    """What is to be learned. The hypotheses are distinct and sorted."""

    points: dict[str, int]
    labels: dict[str, int]
    hypotheses: list[Word]
    agnostic: bool
    loss: Loss
    list_size: int

    @property
    def k(self) -> int:
        return len(self.labels)


class Prediction(NamedTuple):
    """The label y is predicted, or listed, with probability `shares[y] / denominator`."""

    shares: dict[int, int]
    denominator: int

    def pays(self, loss: Loss, true: int) -> int:
        """The expected loss against the true label, times the denominator."""
        if loss.matrix is None:
            return self.denominator - self.shares.get(true, 0)
        return sum(share * loss.matrix[y][true] for y, share in self.shares.items())


def meaning(label: str) -> str:
    """One spelling for all the ways to write a label: 1, 1.0, +1, 2/2 and true all give 1."""
    label = label.strip()
    text = label
    if len(text) > 2 and text[0] == text[-1] == "'":
        text = text[1:-1].strip()
    text = text.lower().replace("\N{MINUS SIGN}", "-")
    text = NUMBER_WORDS.get(text, text)
    if DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if not (RATIO.fullmatch(text) or DECIMAL.fullmatch(text)):
        return label
    if FLOAT_IN_FULL.fullmatch(text):
        text = repr(float(text))
    try:
        return str(Fraction(text))
    except (ValueError, ZeroDivisionError):
        return label


def read_labels(value: object) -> dict[str, int]:
    """Labels that differ in meaning, so that no edge is lost to a second spelling of one."""
    labels = read_names(value, "the labels")
    spelling: dict[str, str] = {}
    for label in labels:
        first = spelling.setdefault(meaning(label), label)
        if first != label:
            raise Invalid(f"the labels {quote(first)} and {quote(label)} are the same")
    need(UNDEFINED not in spelling, f"{UNDEFINED} is not a label")
    return labels


def read_loss(value: object, k: int, budget: Budget) -> Loss:
    """The 0-1 loss, or a k by k matrix that is never negative and is 0 on its diagonal."""
    if value is None:
        return Loss(matrix=None, scale=1, bits=0)
    rows = [
        [read_fraction(cell, "a loss", budget) for cell in read_list(row, "a row of the loss", k)]
        for row in read_list(value, "the loss", k)
    ]
    scale = common_denominator((cell.denominator for row in rows for cell in row), budget)
    budget.spend(k * k, scale.bit_length())
    matrix = [[over(scale, cell) for cell in row] for row in rows]
    for y, row in enumerate(matrix):
        need(min(row) >= 0, "a loss is negative")
        need(row[y] == 0, "the loss of the true label is not 0")
    worst = [max(column) for column in zip(*matrix, strict=True)]
    return Loss([*matrix, worst], scale, max(worst).bit_length())


def distinct(words: Iterable[Word]) -> list[Word]:
    """Each word once, in lexicographic order."""
    return [word for word, _ in groupby(sorted(words))]


def read_task(file: Mapping[str, object], budget: Budget) -> Task:
    """A class with at least one hypothesis, each of which labels every point, and its rules."""
    points = read_names(file["points"], "the points")
    labels = read_labels(file["labels"])
    cells = labels | {UNDEFINED: len(labels)}
    hypotheses = distinct(
        look_up(read_list(row, "a hypothesis", len(points)), cells, "label")
        for row in read_list(file["hypotheses"], "the hypotheses")
    )
    need(hypotheses, "there is no hypothesis")
    agnostic = read_flag(file["agnostic"], "agnostic")
    loss = read_loss(file["loss"], len(labels), budget)
    list_size = read_integer(file["list_size"], "list_size", 1)
    need(list_size == 1 or loss.matrix is None, "lists go with the 0-1 loss only")
    return Task(points, labels, hypotheses, agnostic, loss, list_size)


def read_prediction(value: object, task: Task, budget: Budget) -> Prediction:
    """A distribution on labels or, with lists, the chances that a random list holds each label.

    Any chances in [0, 1] that add up to at most the list size are those of some random list.
    """
    written = read_mapping(value, "a prediction")
    labels = look_up(list(written), task.labels, "label")
    chances = [read_fraction(chance, "a probability", budget) for chance in written.values()]
    one = common_denominator((chance.denominator for chance in chances), budget)
    budget.spend(len(chances), one.bit_length())
    shares = [over(one, chance) for chance in chances]
    need(all(0 <= share <= one for share in shares), "a probability is outside [0, 1]")
    if task.list_size == 1:
        need(sum(shares) == one, "probabilities do not add up to 1")
    else:
        most = min(task.list_size, task.k)  # no list is longer than the labels
        need(sum(shares) <= one * most, "probabilities add up to too much")
    return Prediction({y: share for y, share in zip(labels, shares, strict=True) if share}, one)


def prediction_reader(task: Task, budget: Budget) -> Callable[[object], Prediction]:
    """`read_prediction`, which reads only once what a file repeats on many edges."""
    known: dict[object, Prediction] = {}

    def read(value: object) -> Prediction:
        try:
            return known[value]
        except (KeyError, TypeError):  # a value that holds a list cannot be a key
            prediction = read_prediction(value, task, budget)
        known[value] = prediction
        return prediction

    return read


def describe(task: Task, n: int) -> Json:
    """The task as it was read. The verdict holds for this task and no other."""
    matrix = None
    if task.loss.matrix is not None:
        rows = task.loss.matrix[: task.k]
        matrix = [[str(Fraction(price, task.loss.scale)) for price in row] for row in rows]
    return {
        "hypotheses": len(task.hypotheses),
        "points": len(task.points),
        "labels": list(task.labels),
        "partial": any(task.k in hypothesis for hypothesis in task.hypotheses),
        "agnostic": task.agnostic,
        "loss": matrix,
        "list_size": task.list_size,
        "n": n,
    }


# 3. The graph

INDEX_BYTES = 4  # of an index that is packed into bytes


class Edge(NamedTuple):
    """A maximal set of two or more vertices that agree outside one slot.

    The members ascend, and `labels` are theirs in that slot.
    """

    slot: int
    members: Sequence[int]
    labels: Sequence[int]


class Graph(NamedTuple):
    """Vertices are labellings of the slots, numbered in lexicographic order. Each has a credit."""

    credits: list[int]
    edges: list[Edge]

    @property
    def size(self) -> int:
        """The vertices and the members of all edges, counted together."""
        return len(self.credits) + sum([len(edge.members) for edge in self.edges])


def restrict(task: Task, points: Sequence[int]) -> list[Word]:
    """The distinct labellings that the hypotheses give to these points, in lexicographic order."""
    return distinct(tuple([hypothesis[x] for x in points]) for hypothesis in task.hypotheses)


def realizable_graph(task: Task, sample: Sequence[int]) -> Graph:
    """The graph on the labellings that some hypothesis gives, with no credit.

    Later copies of a point repeat the label of its first. So they change neither the vertices nor
    their order, and no edge runs along a repeated point. One place for each point is enough.
    """
    copies = Counter(sample)  # in the order of first copies
    points = list(copies)
    words = [word for word in restrict(task, points) if task.k not in word]
    need(words, "no hypothesis is defined on the sample")
    slot_of = {point: slot for slot, point in enumerate(sample)}
    edges = [
        Edge(slot_of[points[place]], members, [words[v][place] for v in members])
        for place, members in lines(words)
        if copies[points[place]] == 1
    ]
    return Graph([0] * len(words), edges)


def lines(words: Sequence[Word]) -> Iterator[tuple[int, list[int]]]:
    """Each maximal set of two or more of these distinct words that agree outside one place.

    Halve the places. Words that differ in one place agree on all of one half. So group them by
    each half in turn, and search the other half within each group. The groups are found by a
    dictionary, which compares its keys in full.
    """
    places = len(words[0])
    pack = Struct(f"={places}I").pack
    packed = [pack(*word) for word in words]  # unlike tuples, bytes cannot be chosen to collide

    def groups(members: list[int], start: int, stop: int) -> Iterable[list[int]]:
        span = slice(INDEX_BYTES * start, INDEX_BYTES * stop)
        alike = defaultdict(list)
        for v in members:
            alike[packed[v][span]].append(v)
        return alike.values()

    # Each item is two or more words that agree outside the places from start up to stop.
    todo = [(list(range(len(words))), 0, places)] if len(words) > 1 else []
    while todo:
        members, start, stop = todo.pop()
        if stop - start == 1:
            yield start, members
            continue
        middle = (start + stop) // 2
        for group in groups(members, start, middle):
            if len(group) > 1:
                todo.append((group, middle, stop))
        for group in groups(members, middle, stop):
            if len(group) > 1:
                todo.append((group, start, middle))


def agnostic_graph(task: Task, sample: Sequence[int], oriented: int, budget: Budget) -> Graph:
    """The graph on all labellings, each credited with the least loss of a hypothesis on it.

    The vertex v is the labelling whose digits in base k spell v. Nothing is built unless the
    graph has as many edges as the file has `oriented`.
    """
    n = len(sample)
    k = task.k
    if k == 1:  # one vertex and no edge, however many slots there are
        copies = Counter(sample).items()
        losses = (sum(c * task.loss.of(h[x], 0) for x, c in copies) for h in task.hypotheses)
        return Graph([min(losses)], [])

    few_slots = n <= oriented.bit_length()  # follows from the count, and keeps its power small
    need(few_slots and oriented == n * k ** (n - 1), "the oriented edges are not the graph's edges")
    budget.spend(VISIT * n * k**n)
    credits = least_losses(task, restrict(task, sample), 0, budget)
    edges = []
    labels = range(k)
    for slot in range(n):
        stride = k ** (n - 1 - slot)
        for block in range(0, k**n, k * stride):
            for first in range(block, block + stride):
                edges.append(Edge(slot, range(first, first + k * stride, stride), labels))
    return Graph(credits, edges)


def least_losses(task: Task, words: list[Word], slot: int, budget: Budget) -> list[int]:
    """For each labelling of the slots from `slot` on, the least loss of these words on it.

    The words are sorted, and agree before `slot`. Split them by their label a there. The least
    loss on (y, rest) is the least, over a, of loss(a, y) plus that part's least loss on the rest.
    """
    if slot == len(words[0]):
        return [0]
    parts = {
        a: least_losses(task, list(part), slot + 1, budget)
        for a, part in groupby(words, itemgetter(slot))
    }
    rests = task.k ** (len(words[0]) - 1 - slot)
    least: list[int] = []
    if task.loss.matrix is None:  # either a is y, or it costs 1 and the best part will do
        budget.spend(rests * (len(parts) + task.k))
        wrong = [1 + min(losses) for losses in zip(*parts.values(), strict=True)]
        for y in range(task.k):
            least += map(min, wrong, parts.get(y, wrong))
        return least
    budget.spend(rests * len(parts) * task.k, task.loss.bits)
    for y in range(task.k):
        totals = [map(add, part, repeat(task.loss.of(a, y))) for a, part in parts.items()]
        least += map(min, zip(*totals, strict=True))
    return least


# 4. The bounds
#
# An orientation gives each edge a prediction. A vertex's load is what it pays on all its edges,
# less its credit. The optimum is the least, over orientations, of the largest load.


def upper_bound(
    loss: Loss, graph: Graph, orientation: Sequence[Prediction], budget: Budget
) -> Fraction:
    """The largest load of this orientation. The optimum is no larger, by its definition."""
    one = common_denominator([prediction.denominator for prediction in orientation], budget)
    terms = 1 if loss.matrix is None else max((len(p.shares) for p in orientation), default=0)
    budget.spend(terms * graph.size, one.bit_length() + loss.bits)
    loads = [-credit * one for credit in graph.credits]
    for edge, prediction in zip(graph.edges, orientation, strict=True):
        factor = one // prediction.denominator
        for i, v in enumerate(edge.members):
            loads[v] += factor * prediction.pays(loss, edge.labels[i])
    return Fraction(max(loads), one * loss.scale)


def lower_bound(task: Task, graph: Graph, weights: Mapping[int, int], budget: Budget) -> Fraction:
    """The least weighted mean of the loads, over all orientations. The optimum is no smaller.

    A largest load is at least a mean of loads. The mean is a sum over edges, so it is least when
    each edge takes its cheapest prediction, and no random prediction beats the best sure one.
    """
    matrix = task.loss.matrix
    bits = max(weights.values()).bit_length() + task.loss.bits
    budget.spend(graph.size, bits)
    total = -sum(weight * graph.credits[v] for v, weight in weights.items())
    for edge in graph.edges:
        if matrix is None:  # the best list holds the heaviest members, and the others pay
            ascending = sorted([weights[v] for v in edge.members if v in weights])
            total += sum(ascending[: -task.list_size])
        else:
            members = zip(edge.members, edge.labels, strict=True)
            weighted = [(weights[v], y) for v, y in members if v in weights]
            budget.spend(task.k * (1 + len(weighted)), bits)
            total += min(sum(w * row[y] for w, y in weighted) for row in matrix[: task.k])
    return Fraction(total, sum(weights.values()) * task.loss.scale)


def round_up(loss: Loss, bound: Fraction) -> Fraction:
    """A lower bound on the integral optimum, from one on the fractional optimum.

    With sure predictions a load is made of whole losses, so their common divisor divides it.
    """
    divisor = 1
    if loss.matrix is not None:
        divisor = math.gcd(*(price for row in loss.matrix for price in row)) or 1
    step = Fraction(divisor, loss.scale)
    return math.ceil(bound / step) * step


# 5. Certificates

KINDS = ("fractional", "integral")
SOLUTION_KEYS = {"value", "lower", "upper", "status", "engine", "witness", "orientation"}


class Claim(NamedTuple):
    """What a file says of one optimum."""

    lower: Fraction
    upper: Fraction
    status: str


def read_claim(solution: Mapping[str, object], kind: str, budget: Budget) -> Claim:
    """A claim that agrees with itself: it has a value, and is not bounded, if its bounds meet."""
    read_text(solution["engine"], "the engine")
    status = read_text(solution["status"], "the status")
    lower = read_fraction(solution["lower"], "a lower bound", budget)
    upper = read_fraction(solution["upper"], "an upper bound", budget)
    value = None
    if solution["value"] is not None:
        value = read_fraction(solution["value"], "a value", budget)
    met = lower == upper
    need(value == (upper if met else None), f"the {kind} value is not that of its bounds")
    need(status in (("certified", "claimed") if met else ("bounded",)), "the status is wrong")
    return Claim(lower, upper, status)


def read_orientation(value: object, task: Task, graph: Graph, budget: Budget) -> list[Prediction]:
    """One prediction for each edge, in the graph's order. A slot and a least member name it."""
    read = prediction_reader(task, budget)
    index_of = {(edge.slot, edge.members[0]): index for index, edge in enumerate(graph.edges)}
    found: dict[int, Prediction] = {}
    for item in read_list(value, "an orientation"):
        slot, first, prediction = read_list(item, "an oriented edge", 3)
        index = index_of.get((read_integer(slot, "a slot", 0), read_integer(first, "a vertex", 0)))
        if index is None:
            raise Invalid("the oriented edges are not the graph's edges")
        need(index not in found, "an edge is oriented twice")
        found[index] = read(prediction)
    need(len(found) == len(graph.edges), "the oriented edges are not the graph's edges")
    return [found[index] for index in range(len(found))]


def read_witness(value: object, graph: Graph) -> dict[int, int]:
    """Positive weights on one or more distinct vertices."""
    weights: dict[int, int] = {}
    for item in read_list(value, "a witness"):
        written, weight = read_list(item, "a weighted vertex", 2)
        vertex = read_integer(written, "a vertex", 0)
        need(vertex < len(graph.credits), "the witness has a vertex that the graph lacks")
        need(vertex not in weights, "the witness repeats a vertex")
        weights[vertex] = read_integer(weight, "a weight", 1)
    need(weights, "the witness is empty")
    return weights


def check_solution(
    solution: Mapping[str, object], kind: str, task: Task, graph: Graph, budget: Budget
) -> Json:
    """The bounds that the evidence proves, provided that they imply those that the file claims.

    One claim may go unproved, and is then reported as such: the integral optimum under a loss
    matrix, for which there need be no witness.
    """
    claim = read_claim(solution, kind, budget)
    orientation = read_orientation(solution["orientation"], task, graph, budget)
    weights = read_witness(solution["witness"], graph)

    upper = upper_bound(task.loss, graph, orientation, budget)
    lower = lower_bound(task, graph, weights, budget)
    if kind == "integral":
        sure = all(prediction.denominator == 1 for prediction in orientation)
        need(sure, "the integral orientation is randomized")
        lower = round_up(task.loss, lower)

    if upper > claim.upper:
        raise Invalid(f"the {kind} orientation gives {quote(upper)}, not {quote(claim.upper)}")
    if upper < claim.lower:
        raise Invalid(f"the {kind} orientation beats the lower bound {quote(claim.lower)}")
    if claim.status == "claimed":
        need(kind == "integral", "the status is wrong: every fractional optimum has a witness")
        need(task.loss.matrix, "under the 0-1 loss every optimum has a witness")
    elif lower < claim.lower:
        raise Invalid(f"the {kind} witness gives {quote(lower)}, not {quote(claim.lower)}")
    return {
        "value": str(upper) if lower == upper else None,
        "lower": str(lower),
        "upper": str(upper),
        "status": "certified" if lower == upper else "bounded",
        "unproved": str(claim.lower) if lower < claim.lower else None,
    }


def check_certificate(file: Mapping[str, object], budget: Budget) -> Json:
    """Bounds on the optima of the task's graph on the sample."""
    solutions = {kind: read_mapping(file[kind], kind) for kind in KINDS if kind in file}
    require_keys(file, {*HEAD_KEYS, *TASK_KEYS, "sample", *solutions}, "the certificate")
    need(solutions, "there is no solution")
    for kind, solution in solutions.items():
        require_keys(solution, SOLUTION_KEYS, kind)
    task = read_task(file, budget)
    slots = read_list(file["sample"], "the sample")
    sample = look_up(slots, task.points, "point")
    need(sample, "the sample is empty")

    if task.agnostic:
        listed = [read_list(each["orientation"], "an orientation") for each in solutions.values()]
        graph = agnostic_graph(task, sample, len(listed[0]), budget)
    else:
        graph = realizable_graph(task, sample)

    proved = {
        "task": describe(task, len(sample)) | {"sample": dict(Counter(slots))},
        "n": len(sample),
        "vertices": len(graph.credits),
        "edges": len(graph.edges),
    }
    for kind, solution in solutions.items():
        proved[kind] = check_solution(solution, kind, task, graph, budget)
    return proved


# 6. Tables

TABLE_KEYS = {"n", "learner", "deterministic", "error", "entries"}
ENTRY_KEYS = {"train", "test", "predict"}
EXAMPLE = Struct(">II")  # a point and a label, as bytes that sort as the pair does

Sample = tuple[tuple[int, int, int], ...]  # each point and label that occur, sorted, with copies
Entries = dict[tuple[bytes, int], Prediction]  # by the sorted training examples and the test point


def read_train(value: object, task: Task, n: int) -> bytes:
    """A multiset of n - 1 examples, in the one spelling that sorting gives it."""
    train = read_list(value, "train")
    if len(train) != n - 1:
        raise Invalid(f"an entry does not have {quote(n - 1)} training examples")
    pairs = [read_list(example, "an example", 2) for example in train]
    points = look_up([point for point, _ in pairs], task.points, "point")
    labels = look_up([label for _, label in pairs], task.labels, "label")
    return b"".join(sorted(map(EXAMPLE.pack, points, labels)))


def read_entries(value: object, task: Task, n: int, budget: Budget) -> Entries:
    """A learner: at most one prediction for each training multiset and test point."""
    read = prediction_reader(task, budget)
    entries: Entries = {}
    written: object = None
    train = None
    for item in read_list(value, "the entries"):
        entry = read_mapping(item, "an entry")
        require_keys(entry, ENTRY_KEYS, "an entry")
        if train is None or entry["train"] != written:  # neighbours mostly share their examples
            written = entry["train"]
            train = read_train(written, task, n)
        (test,) = look_up([entry["test"]], task.points, "point")
        need((train, test) not in entries, "the table repeats an entry")
        entries[train, test] = read(entry["predict"])
    need(entries, "the table is empty")
    return entries


def realizable_samples(task: Task, n: int, budget: Budget) -> Iterator[tuple[Sample, int]]:
    """Each multiset of n examples that some hypothesis fits, with that hypothesis's loss, 0."""

    def extend(
        sample: Sample, room: int, start: int, fitting: list[Word]
    ) -> Iterator[tuple[Sample, int]]:
        """Fill the room with points from `start` on. `fitting` fit the sample so far."""
        for x in range(start, len(task.points)):
            budget.spend(VISIT + len(fitting))
            by_label = defaultdict(list)
            for hypothesis in fitting:
                by_label[hypothesis[x]].append(hypothesis)
            by_label.pop(task.k, None)  # an undefined label fits nothing
            for y, still_fitting in by_label.items():
                yield (*sample, (x, y, room)), 0
                for copies in range(room - 1, 0, -1):
                    longer = (*sample, (x, y, copies))
                    yield from extend(longer, room - copies, x + 1, still_fitting)

    return extend((), n, 0, task.hypotheses)


def agnostic_samples(task: Task, n: int, budget: Budget) -> Iterator[tuple[Sample, int]]:
    """Each multiset of n examples, with the least loss of a hypothesis on it."""
    size = len(task.hypotheses)
    budget.spend(len(task.points) * task.k * (5 * VISIT + 8 * size))  # the bytes of these two lists
    examples = [(x, y) for x in range(len(task.points)) for y in range(task.k)]
    prices = [[task.loss.of(h[x], y) for h in task.hypotheses] for x, y in examples]

    def extend(
        sample: Sample, room: int, start: int, losses: list[int]
    ) -> Iterator[tuple[Sample, int]]:
        """Fill the room with examples from `start` on. `losses` are on the sample so far."""
        for index in range(start, len(examples)):
            x, y = examples[index]
            for copies in range(room, 0, -1):
                budget.spend(VISIT + size, task.loss.bits)
                longer = (*sample, (x, y, copies))
                added = prices[index] if copies == 1 else [copies * p for p in prices[index]]
                more = list(map(add, losses, added))
                if copies == room:
                    yield longer, min(more)
                else:
                    yield from extend(longer, room - copies, index + 1, more)

    return extend((), n, 0, [0] * size)


def leave_one_out(loss: Loss, entries: Entries, sample: Sample, budget: Budget) -> tuple[int, int]:
    """The learner's total loss when each example is held out in turn, and its denominator."""
    whole = b"".join([EXAMPLE.pack(x, y) * copies for x, y, copies in sample])
    predictions = []
    position = 0
    for x, _, copies in sample:
        train = whole[:position] + whole[position + EXAMPLE.size :]
        prediction = entries.get((train, x))
        if prediction is None:
            raise Invalid("an entry is missing")
        predictions.append(prediction)
        position += copies * EXAMPLE.size

    one = common_denominator([prediction.denominator for prediction in predictions], budget)
    terms = 1 if loss.matrix is None else len(loss.matrix)
    budget.spend(VISIT * len(sample) + len(whole))
    budget.spend(terms * len(sample), one.bit_length() + loss.bits)
    total = 0
    for (_, y, copies), prediction in zip(sample, predictions, strict=True):
        total += copies * prediction.pays(loss, y) * (one // prediction.denominator)
    return total, one


def check_table(file: Mapping[str, object], budget: Budget) -> Json:
    """The learner's worst-case error is the one claimed. A better learner may well exist.

    On a sample, the error is the leave-one-out loss less that of the best hypothesis, over n.
    The walk ends at the first missing entry, so it visits no more samples than the table serves.
    """
    require_keys(file, HEAD_KEYS | TASK_KEYS | TABLE_KEYS, "the table")
    task = read_task(file, budget)
    n = read_integer(file["n"], "n", 1)
    read_text(file["learner"], "the learner")
    claimed = read_fraction(file["error"], "the error", budget)
    entries = read_entries(file["entries"], task, n, budget)
    if read_flag(file["deterministic"], "deterministic"):
        sure = all(prediction.denominator == 1 for prediction in entries.values())
        need(sure, "the deterministic table is randomized")

    samples = agnostic_samples if task.agnostic else realizable_samples
    scored = 0
    worst = 0  # over worst_denominator, which is quicker than a Fraction
    worst_denominator = 1
    for sample, best in samples(task, n, budget):
        total, denominator = leave_one_out(task.loss, entries, sample, budget)
        excess = total - best * denominator
        budget.spend(1, worst.bit_length() + worst_denominator.bit_length())
        if scored == 0 or excess * worst_denominator > worst * denominator:
            worst = excess
            worst_denominator = denominator
        scored += 1
    need(scored, "there is no sample to score")

    error = Fraction(worst, worst_denominator * n * task.loss.scale)
    if error != claimed:
        raise Invalid(f"the entries give the error {quote(error)}, not {quote(claimed)}")
    return {
        "task": describe(task, n),
        "n": n,
        "entries": len(entries),
        "samples": scored,
        "error": str(error),
        "optimality_checked": False,
    }


# 7. The verdict

CHECKS = {"oig-certificate": check_certificate, "oig-table": check_table}
SETTINGS_LOCK = threading.RLock()  # or one thread would restore the settings of another


@contextmanager
def exact_and_quick() -> Iterator[None]:
    """Allow integers of any length, and pause the collector. Both are put back afterwards."""
    with SETTINGS_LOCK:
        digits = sys.get_int_max_str_digits()
        collecting = gc.isenabled()
        try:
            sys.set_int_max_str_digits(0)
            gc.disable()  # there is next to no cyclic garbage, and looking would double the time
            yield
        finally:
            sys.set_int_max_str_digits(digits)
            if collecting:
                gc.enable()


def check_file(data: bytes, budget: Budget) -> Json:
    """What the file proves, by the check for its format."""
    file = read_mapping(parse(data, budget), "the file")
    form = file.get("format")
    if not isinstance(form, str) or form not in CHECKS:
        raise Invalid("this is neither a certificate nor a table")
    version = read_integer(file.get("version"), "the version", 1)
    need(version == VERSION, "this format version needs a later checker")
    return {"format": form, **CHECKS[form](file, budget)}


def check(data: bytes, *, limited: bool = True) -> Json:
    """`valid`, with either the `reason` why not, or the `task` and what was proved of it.

    Raises `TooCostly` if the file is nested too deeply or, when `limited`, outruns its budget.
    """
    budget = Budget(FREE_STEPS + STEPS_PER_BYTE * len(data) if limited else sys.maxsize)
    with exact_and_quick():
        try:
            return {"valid": True, **check_file(data, budget)}
        except Invalid as error:
            return {"valid": False, "reason": str(error)}


def say(text: str, stream: TextIO) -> None:
    """Write a line in ASCII, past the stream's buffer, so that a failure shows now, not at exit."""
    with open(stream.fileno(), "wb", closefd=False) as file:
        file.write(f"{text}\n".encode("ascii", "backslashreplace"))


def main(arguments: list[str]) -> int:
    """Print the verdict. Python's own status for a crash is 1, so no error may escape."""
    paths = [argument for argument in arguments if argument != "--no-limit"]
    try:
        if len(paths) != 1:
            raise ValueError("usage: python checker.py [--no-limit] FILE")
        verdict = check(Path(paths[0]).read_bytes(), limited=paths == arguments)
        with exact_and_quick():
            say(json.dumps(verdict, indent=1), sys.stdout)
        return VALID if verdict["valid"] else INVALID
    except MemoryError:
        problem = "out of memory"
    except Exception as error:
        problem = str(error)
    with suppress(Exception):
        say(f"not checked: {problem}", sys.stderr)
    return NOT_CHECKED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
