"""Re-check an oig certificate, orientation, lookup table or game, with the standard library alone.

    python checker.py [--no-limit] FILE

Exit status: 0 valid, 1 invalid, 2 not checked (unreadable, too costly, or no way to report).

It shares no code with the solver, and believes nothing in the file but the task or the graph, which
it describes. Read it from the top:

1. Reading. Every value has its type, and every object has its keys, once each.
2. The task. A class, a setting and a loss; and what a prediction pays.
3. The graph. It is rebuilt from the task and the sample.
4. The bounds. An orientation bounds the optimum from above, and a witness from below.
5. The states. They give both bounds on an agnostic graph that is too large to build.
6. Levels. One orientation, with weights on the edges, proves a whole dense decomposition.
7. Certificates. Their claims follow from those bounds.
8. Ordinary graphs. The file holds the graph itself, which takes the place of the task.
9. Tables. Their error is recomputed on every labelled sample.
10. Whole learners. They draw functions, which may have to be hypotheses.
11. Priors. One bounds every learner's worst case from below.
12. Cells. They bound one learner's worst case over all distributions from above.
13. Games. Their claims follow from priors and cells.
14. The verdict.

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
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cache, cached_property, partial, reduce
from itertools import chain, compress, count, groupby, islice, pairwise, product, repeat
from operator import add, eq, itemgetter, mul, ne, or_, sub
from pathlib import Path
from struct import Struct
from typing import Any, NamedTuple, TextIO, TypeVar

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
PRODUCT = 12  # the steps of one product of short numbers, among many in a list
LAYER_BYTES = 2**29  # that one layer of states, or the numbers of a game, may take
SUMS_PER_STEP = 5  # in a game, which rightly asks for many: a cell takes a few bytes to write
ADDED_BITS = 1024  # of two long numbers, that count as one sum
FACTOR_BITS = 32  # of a factor, for which a product takes as long as one more sum
NUMBER_BYTES = 64  # of a number that is kept, apart from its digits


class Budget:
    """The steps that a check may still take. Work is paid for before it is done.

    A few kinds of work can outgrow the file: an agnostic graph over many labels, the states of a
    class, every hypothesis against every sample, every coefficient on every cell, and long numbers.
    The budget keeps them linear in its size.
    """

    def __init__(self, steps: int, layer_bytes: int) -> None:
        self.steps = steps
        self.layer_bytes = layer_bytes

    def spend(self, steps: int, bits: int = 0) -> None:
        """Pay for steps on numbers of this length, which are stored, multiplied and divided."""
        words = bits // 64  # each takes 8 bytes, and a step multiplies about 16 pairs of them
        self.steps -= steps * (1 + 8 * words + words * words // 16)
        if self.steps < 0:
            raise TooCostly("it asks for far more work than its size; --no-limit checks it anyway")

    def multiply(self, products: int, bits: int, other_bits: int) -> None:
        """Pay for products of numbers of these lengths, which are added up and not stored."""
        words = bits // 64
        other_words = other_bits // 64
        self.spend(products * (PRODUCT + 2 * (words + other_words) + words * other_words // 16))

    def add(self, sums: int, bits: int, factor_bits: int = 0) -> None:
        """Pay for sums of multiples, which are not stored."""
        each = (1 + bits // ADDED_BITS) * (1 + factor_bits // FACTOR_BITS)
        self.spend(1 + sums * each // SUMS_PER_STEP)

    def keep(self, numbers: int, bits: int) -> None:
        """Find room for so many numbers of this length at once."""
        if numbers * (NUMBER_BYTES + bits // 8) > self.layer_bytes:
            raise TooCostly("its numbers take too much memory; --no-limit checks it anyway")

    def hold(self, size: int) -> None:
        """Find room for one layer of states, of this many bytes. A long file earns no more room."""
        if size > self.layer_bytes:
            raise TooCostly("its states are too many; --no-limit checks it anyway")


# 1. Reading

QUOTED = 60  # the characters of a value that a reason repeats
SHORT_NUMBER = 100  # digits that are not worth paying for
BITS_PER_DIGIT = 4
DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
FRACTION = re.compile(r"-?[0-9]+(/0*[1-9][0-9]*)?")


def parse(data: bytes, budget: Budget) -> object:
    """The JSON value. An object becomes a tuple of pairs, so that a repeated key is not lost."""

    def integer(digits: str) -> int:
        if len(digits) > SHORT_NUMBER:
            budget.spend(1, BITS_PER_DIGIT * len(digits))
        return int(digits)

    # `integer` is slow, so it is used only if needed. In UTF-16, zero bytes part the digits.
    may_be_long = b"0" * SHORT_NUMBER in data.translate(DIGITS_AS_ZERO, delete=b"\0")
    try:
        return json.loads(data, object_pairs_hook=tuple, parse_int=integer if may_be_long else int)
    except ValueError as error:
        raise Invalid(f"the file is malformed: {error}") from None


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


def read_integers(
    value: object, what: str, least: int | None, length: int | None = None
) -> list[int]:
    """A list of integers, from `least` on if that is given."""
    numbers: list[Any] = read_list(value, what, length)
    need(set(map(type, numbers)) <= {int}, f"{what} must be integers")
    need(least is None or min(numbers, default=least) >= least, f"{what} must be at least {least}")
    return numbers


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


def length(fraction: Fraction) -> int:
    """Its bits."""
    return fraction.numerator.bit_length() + fraction.denominator.bit_length()


# 2. The task

HEAD_KEYS = {"format", "version"}
TASK_KEYS = {"points", "labels", "hypotheses", "agnostic", "loss", "list_size"}
UNDEFINED = "*"
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"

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


def word_reader(
    what: str, width: int, labels: dict[str, int], version: int
) -> Callable[[object], Word]:
    """A word is a list of labels or, from version 2, a string of their indices as digits."""
    undefined = {UNDEFINED: len(labels)}
    cells = labels | undefined
    digits = dict(zip(DIGITS, range(len(labels)), strict=False)) | undefined

    def read(row: object) -> Word:
        if version == 1 or not isinstance(row, str):
            return look_up(read_list(row, what, width), cells, "label")
        need(len(labels) <= len(DIGITS), f"with so many labels {what} must be a list")
        if len(row) != width:
            raise Invalid(f"{what} must have length {width}, not {len(row)}")
        return look_up(row, digits, "label's digit")

    return read


def read_task(file: Mapping[str, object], version: int, budget: Budget) -> Task:
    """A class with at least one hypothesis, each of which labels every point, and its rules."""
    points = read_names(file["points"], "the points")
    labels = read_labels(file["labels"])
    read = word_reader("a hypothesis", len(points), labels, version)
    hypotheses = distinct(map(read, read_list(file["hypotheses"], "the hypotheses")))
    need(hypotheses, "there is no hypothesis")
    agnostic = read_flag(file["agnostic"], "agnostic")
    loss = read_loss(file["loss"], len(labels), budget)
    list_size = read_integer(file["list_size"], "list_size", 1)
    need(list_size == 1 or loss.matrix is None, "lists go with the 0-1 loss only")
    return Task(points, labels, hypotheses, agnostic, loss, list_size)


def read_chances(written: Iterable[object], budget: Budget) -> tuple[list[int], int]:
    """Probabilities, as whole shares of their least common denominator."""
    chances = [read_fraction(chance, "a probability", budget) for chance in written]
    one = common_denominator((chance.denominator for chance in chances), budget)
    budget.spend(len(chances), one.bit_length())
    shares = [over(one, chance) for chance in chances]
    need(all(0 <= share <= one for share in shares), "a probability is outside [0, 1]")
    return shares, one


def read_prediction(value: object, task: Task, budget: Budget) -> Prediction:
    """A distribution on labels or, with lists, the chances that a random list holds each label.

    Any chances in [0, 1] that add up to at most the list size are those of some random list.
    """
    written = read_mapping(value, "a prediction")
    labels = look_up(list(written), task.labels, "label")
    shares, one = read_chances(written.values(), budget)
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


def describe(task: Task) -> Json:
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
    }


# 3. The graph

INDEX_BYTES = 4  # of an index that is packed into bytes
WRONG_EDGES = "the oriented edges are not the graph's edges"


class Edge(NamedTuple):
    """A maximal set of two or more vertices that agree outside one slot.

    The members ascend, and `labels` are theirs in that slot. Each pays as many times as it has
    `copies`, which is once unless the vertices are multisets.
    """

    slot: int
    members: Sequence[int]
    labels: Sequence[int]
    copies: Sequence[int]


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
    edges = []
    for place, members in lines(words):
        if copies[points[place]] == 1:
            labels = [words[v][place] for v in members]
            edges.append(Edge(slot_of[points[place]], members, labels, [1] * len(members)))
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


class Block(NamedTuple):
    """Consecutive slots with one point, on which only the number of each label is told apart."""

    point: int
    copies: int


def multisets(k: int, size: int, least: int = 0) -> Iterator[dict[int, int]]:
    """The multisets of labels from `least` on, as each label's copies. Spelled out, they ascend."""
    if size == 0:
        yield {}
        return
    for y in range(least, k):
        yield {y: size}
        if y + 1 < k:
            for copies in range(size - 1, 0, -1):
                for rest in multisets(k, size - copies, y + 1):
                    yield {y: copies} | rest


def count_multisets(k: int, size: int) -> int:
    return math.comb(size + k - 1, size)


def agnostic_graph(task: Task, blocks: Sequence[Block], oriented: int, budget: Budget) -> Graph:
    """A vertex gives each block a multiset of labels. Its credit is a hypothesis's least loss.

    Where every slot is a block, this is the graph on all labellings. With longer blocks it is the
    quotient of that graph, and its bounds hold for that graph too. Let each edge of labellings
    predict as its multiset does: then a labelling has the load of its multiset. Spread a weight
    evenly over the labellings of its multiset: then the edges with one training multiset are all
    alike, and together hold each member's weight once for each copy of the held-out example.

    Nothing is built unless the graph has as many edges as the file has `oriented`.
    """
    k = task.k
    if k == 1:  # one vertex and no edge, however many slots there are
        copies: Counter[int] = Counter()
        for block in blocks:
            copies[block.point] += block.copies
        losses = (
            sum(c * task.loss.of(h[x], 0) for x, c in copies.items()) for h in task.hypotheses
        )
        return Graph([min(losses)], [])

    # There are at least 2 ** doublings edges. Asking this first keeps the exact count short.
    doublings = max(len(blocks), *(min(block.copies, k) for block in blocks)) - 1
    need(doublings < oriented.bit_length(), WRONG_EDGES)
    sizes = [count_multisets(k, block.copies) for block in blocks]
    trainings = [count_multisets(k, block.copies - 1) for block in blocks]
    vertices = math.prod(sizes)
    along = [vertices // size * each for size, each in zip(sizes, trainings, strict=True)]
    need(oriented == sum(along), WRONG_EDGES)
    budget.spend(VISIT * k * (oriented + 5 * sum(trainings)))

    choices = [list(multisets(k, block.copies)) for block in blocks]
    words = restrict(task, [block.point for block in blocks])
    credits = least_losses(task, words, choices, budget)
    edges: list[Edge] = []
    slot = 0
    stride = vertices  # between vertices that differ by one choice in this block alone
    for block, choice in zip(blocks, choices, strict=True):
        stride //= len(choice)
        for ranks, held in lines_of_multisets(k, choice):
            for start in range(0, vertices, len(choice) * stride):
                firsts = [start + rank * stride for rank in ranks]
                members = zip(*[range(first, first + stride) for first in firsts], strict=True)
                edges += map(Edge, repeat(slot), members, repeat(range(k)), repeat(held))
        slot += block.copies
    return Graph(credits, edges)


def lines_of_multisets(
    k: int, choice: Sequence[Mapping[int, int]]
) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """For each training multiset: its rank once each label is added, and that label's copies.

    Adding y keeps multisets in order. So the i-th of those that hold y comes from the i-th
    training multiset.
    """
    ranks: list[list[int]] = [[] for _ in range(k)]
    copies: list[list[int]] = [[] for _ in range(k)]
    for rank, multiset in enumerate(choice):
        for y, held in multiset.items():
            ranks[y].append(rank)
            copies[y].append(held)
    return zip(zip(*ranks, strict=True), zip(*copies, strict=True), strict=True)


def least_losses(
    task: Task, words: list[Word], choices: Sequence[Sequence[Mapping[int, int]]], budget: Budget
) -> list[int]:
    """For each way to choose a multiset for each of the last blocks, the words' least loss on it.

    The words are sorted, and agree before those blocks. Split them by their label a in the first.
    The least loss is the least, over a, of the loss of a there plus that part's on the rest.
    """
    if not choices:
        return [0]
    parts = {
        a: least_losses(task, list(part), choices[1:], budget)
        for a, part in groupby(words, itemgetter(-len(choices)))
    }
    rests = math.prod(map(len, choices[1:]))
    examples = sum(map(len, choices[0]))
    least: list[int] = []
    if task.loss.matrix is None:  # either a is in the multiset, or the best part will do
        budget.spend(rests * (len(parts) + examples))
        best = least_of(parts.values())
        for multiset in choices[0]:
            size = sum(multiset.values())
            totals = [plus(parts[a], size - multiset[a]) for a in multiset if a in parts]
            least += least_of([plus(best, size), *totals])
        return least
    budget.spend(VISIT * len(parts) * examples)
    budget.spend(rests * len(parts) * examples, task.loss.bits)
    for multiset in choices[0]:
        prices = [sum(c * task.loss.of(a, y) for y, c in multiset.items()) for a in parts]
        least += least_of(map(plus, parts.values(), prices))
    return least


def plus(numbers: Sequence[int], added: int) -> Sequence[int]:
    return [number + added for number in numbers] if added else numbers


def least_of(lists: Iterable[Sequence[int]]) -> Sequence[int]:
    """The least number in each place. Calls of `min` would be far slower."""
    least, *others = lists
    for other in others:
        least = [this if this < that else that for this, that in zip(least, other, strict=True)]
    return least


# 4. The bounds
#
# An orientation gives each edge a prediction. A vertex's load is what it pays on all its edges,
# less its credit. The optimum is the least, over orientations, of the largest load.


class Bounds(NamedTuple):
    lower: Fraction
    upper: Fraction


def upper_bound(
    loss: Loss, graph: Graph, orientation: Sequence[Prediction], budget: Budget
) -> Fraction:
    """The largest load of this orientation. The optimum is no larger, by its definition."""
    one = common_denominator([prediction.denominator for prediction in orientation], budget)
    terms = 1 if loss.matrix is None else max((len(p.shares) for p in orientation), default=0)
    budget.spend(terms * graph.size, one.bit_length() + loss.bits)
    loads = [-credit * one for credit in graph.credits]
    for (_, members, labels, copies), prediction in zip(graph.edges, orientation, strict=True):
        factor = one // prediction.denominator
        for i, v in enumerate(members):
            loads[v] += factor * copies[i] * prediction.pays(loss, labels[i])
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
    for _, members, labels, copies in graph.edges:
        held = [weights.get(v, 0) * copies[i] for i, v in enumerate(members)]
        if matrix is None:  # the best list holds the heaviest members, and the others pay
            total += sum(sorted(held)[: -task.list_size])
        else:
            weighted = [(w, y) for w, y in zip(held, labels, strict=True) if w]
            budget.spend(task.k * (1 + len(weighted)), bits)
            total += min(sum(w * row[y] for w, y in weighted) for row in matrix[: task.k])
    return Fraction(total, sum(weights.values()) * task.loss.scale)


def grain(loss: Loss) -> Fraction:
    """With sure predictions a load is made of whole losses, so their common divisor divides it."""
    divisor = 1
    if loss.matrix is not None:
        divisor = math.gcd(*(price for row in loss.matrix for price in row)) or 1
    return Fraction(divisor, loss.scale)


def round_up(loss: Loss, bound: Fraction) -> Fraction:
    """A lower bound on the integral optimum, from one on the fractional optimum."""
    step = grain(loss)
    return math.ceil(bound / step) * step


def after_rounding(task: Task, bound: Fraction) -> Fraction:
    """An upper bound on the integral optimum, from one on the fractional optimum.

    Under the 0-1 loss an orientation is a flow from the edges to their members. A whole bound on
    the loads makes all capacities whole, and then some whole flow meets them too.

    Under a matrix, let t be the largest sum of one prediction's losses over all true labels. Call
    an option, which is an edge with a prediction, undecided if its chance is neither 0 nor 1. Move
    the undecided chances until one more is decided, and meanwhile hold a vertex's load fixed only
    if raising them all to 1 would add more than t to it. To all loads together that would add at
    most t * (undecided options - undecided edges). So the held vertices and the undecided edges
    are fewer than the undecided options, and some move keeps all their equations. In the end every
    prediction is sure, and no load has risen by more than t.
    """
    if task.loss.matrix is None:
        return Fraction(math.ceil(bound))
    t = Fraction(max(map(sum, task.loss.matrix[: task.k])), task.loss.scale)
    step = grain(task.loss)
    return math.floor((bound + t) / step) * step


# 5. The states
#
# This section is for the agnostic setting under the 0-1 loss. Read a labelling block by block.
# Beginnings of hypotheses that have the same completions are one node. A node's cost is the fewest
# mistakes that any of its beginnings has made so far. Take the least cost off them all: what is
# left is the state, and what is taken off adds up, over the blocks, to the labelling's credit.
# The credit still to come depends only on the state and on the labels still to come.

STATE_STEPS = 24  # of following one branch from one state, which is then kept
ARC_STEPS = 4  # of following one arc on the way
STATE_BYTES = 100  # of one state, apart from its costs
COST_BYTES = 16  # of one cost, which stands in a state and in a node's list
EQUAL = {(0, 0), (1, 1), (2, 2)}  # the pairs in two columns, over two labels and the undefined one
OPPOSITE = {(0, 1), (1, 0), (2, 2)}

Arcs = list[list[tuple[int, int]]]  # for each node, the earlier nodes and labels that lead to it


class Branch(NamedTuple):
    """What one multiset on a block does to each state: the credit taken off, and the next state."""

    credits: Sequence[int]
    targets: Sequence[int]

    def follow(self, values: Sequence[int], worth: int) -> list[int]:
        """For each state, the value of the next, plus `worth` for each unit of credit."""
        pairs = zip(self.credits, self.targets, strict=True)
        return [values[target] + credit * worth for credit, target in pairs]


Layer = list[Branch]  # one for each multiset on a block, in order


def diagram(words: list[Word], budget: Budget) -> Iterator[Arcs]:
    """The arcs that each place adds. The words are distinct and sorted.

    A node is kept as the words that share one of its beginnings. Split each by the next label, and
    merge the parts with the same completions. Only parts of one size need to be compared.
    """
    places = len(words[0])
    nodes = [words]
    for place in range(places):
        arcs = []
        parts = []
        for node, members in enumerate(nodes):
            for label, part in groupby(members, itemgetter(place)):
                arcs.append((node, label))
                parts.append(list(part))
        sizes = Counter(map(len, parts))
        compared = [part if sizes[len(part)] > 1 else [] for part in parts]
        budget.spend(5 * VISIT * len(parts) + sum(map(len, compared)) * (places - place))
        completions = [[word[place + 1 :] for word in part] for part in compared]
        key = list(zip(map(len, parts), completions, strict=True)).__getitem__
        merged = [list(alike) for _, alike in groupby(sorted(range(len(parts)), key=key), key)]
        nodes = [parts[alike[0]] for alike in merged]
        yield [[arcs[i] for i in alike] for alike in merged]


def layers_of_states(task: Task, blocks: Sequence[Block], budget: Budget) -> list[Layer]:
    """Every state that some labelling reaches, block by block. The first and the last are alone.

    A cost is cut down to the number of slots to come. That changes no credit, since the node that
    costs 0 will end with no more mistakes than that.
    """
    budget.spend(8 * len(task.hypotheses) * len(blocks))
    words = restrict(task, [block.point for block in blocks])
    to_come = sum(block.copies for block in blocks)
    costs: list[Sequence[int]] = [[0]]  # of each node, in each state
    layers = []
    for block, arcs in zip(blocks, diagram(words, budget), strict=True):
        pay_for_states(count_multisets(task.k, block.copies), len(costs[0]), arcs, budget)
        to_come -= block.copies
        number: dict[tuple[int, ...], int] = defaultdict(count().__next__)  # of each new state
        layer = []
        for multiset in multisets(task.k, block.copies):
            reached = [
                least_of([plus(costs[u], block.copies - multiset.get(a, 0)) for u, a in into])
                for into in arcs
            ]
            credits = least_of(reached)
            left = [cut_down(map(sub, each, credits), to_come) for each in reached]
            layer.append(Branch(credits, list(map(number.__getitem__, zip(*left, strict=True)))))
        layers.append(layer)
        costs = list(zip(*number, strict=True))
    return layers


def cut_down(costs: Iterable[int], most: int) -> list[int]:
    return [cost if cost < most else most for cost in costs]


def pay_for_states(branches: int, states: int, arcs: Arcs, budget: Budget) -> None:
    """Each branch takes each state along every arc, and may make a new state of it."""
    width = sum(map(len, arcs))
    budget.hold(branches * states * (STATE_BYTES + COST_BYTES * width))
    budget.spend(branches * (5 * VISIT * width + states * (STATE_STEPS + ARC_STEPS * width)))


def pay_for_values(layer: Layer, lists: int, bits: int, factor_bits: int, budget: Budget) -> None:
    """Each branch multiplies a value of each state by a factor, and some lists of them are kept."""
    states = len(layer[0].targets)
    budget.hold(lists * states * (VISIT + (bits + factor_bits) // 8))
    budget.multiply(len(layer) * states, bits, factor_bits)


def best_learner(task: Task, layers: Sequence[Layer], budget: Budget) -> Fraction:
    """The largest load of a learner that looks only at earlier slots, which is an orientation.

    Each block is one slot. A state's value is the most that mistakes less credit can still add up
    to. Let g(y) be the next state's value less the credit, if the label is y. To hold the value to
    v, predict y with chance max(0, 1 + g(y) - v). These chances are at most 1, and add up to at
    most the list size L, if for each r the r largest g have (their sum + max(r - L, 0)) / r <= v.
    """
    multiple = common_denominator(range(1, task.k + 1), budget)
    values = [0]
    one = 1  # their denominator
    for layer in reversed(layers):
        pay_for_values(layer, 2 * task.k, one.bit_length(), multiple.bit_length(), budget)
        gains = zip(*[branch.follow(values, -one) for branch in layer], strict=True)
        ascending = list(zip(*map(sorted, gains), strict=True))
        sums = [0] * len(ascending[0])
        candidates = []
        for r, largest in enumerate(reversed(ascending), 1):
            sums = list(map(add, sums, largest))
            missed = max(r - task.list_size, 0) * one
            factor = multiple // r
            candidates.append([(total + missed) * factor for total in sums])
        values = list(map(max, zip(*candidates, strict=True)))
        one *= multiple
    return Fraction(values[0], one)


def product_density(
    task: Task, layers: Sequence[Layer], subsets: Sequence[Sequence[int]], budget: Budget
) -> Fraction:
    """`lower_bound` for equal weights on the labellings that keep to a subset in each slot.

    Each block is one slot. An edge along it that meets the product holds its whole subset, of
    which all but the list size pay. From these shares take the mean credit.
    """
    totals = [0]  # for each state, of the credit to come over all completions in the product
    completions = 1
    for layer, subset in zip(reversed(layers), reversed(subsets), strict=True):
        pay_for_values(layer, len(subset) + 1, completions.bit_length(), 0, budget)
        credits = [layer[y].follow(totals, completions) for y in subset]
        totals = list(map(sum, zip(*credits, strict=True)))
        completions *= len(subset)
    paying = sum(Fraction(max(size - task.list_size, 0), size) for size in map(len, subsets))
    return paying - Fraction(totals[0], completions)


def join_runs(task: Task, blocks: Sequence[Block]) -> list[Block]:
    """With two labels, make one block of consecutive points whose columns are equal or opposite.

    Swapping the labels of a point, in the class and in every labelling, maps the graph onto itself
    and keeps the credits. So an opposite column may count as an equal one.
    """
    runs = [blocks[0]]
    for point, copies in blocks[1:]:
        last = runs[-1]
        pair = itemgetter(last.point, point)
        if any(pairs.issuperset(map(pair, task.hypotheses)) for pairs in (EQUAL, OPPOSITE)):
            runs[-1] = Block(last.point, last.copies + copies)
        else:
            runs.append(Block(point, copies))
    return runs


def two_label_optimum(layers: Sequence[Layer], budget: Budget) -> Fraction:
    """Half the slots, less the mean credit. This is `product_density` for all labellings.

    It is an upper bound too. Let f be the mean credit of the completions of what has been read, and
    predict y with chance 1/2 + (f after the other label - f after y) / 2. The chance of a mistake
    is then 1/2 plus the change in f, so every labelling has this very load. These are chances if
    the two f differ by at most 1, and their difference is a mean of those of neighbouring branches.
    """
    totals = [0]  # for each state, of the credit to come over all completions
    slots = 0
    for layer in reversed(layers):
        copies = len(layer) - 1
        pay_for_values(layer, 4, slots, copies, budget)
        completions = 1 << slots
        sums = [0] * len(layer[0].targets)
        neighbour = None
        ways = 1  # to place the ones among the copies
        for ones, branch in enumerate(layer):
            credits = branch.follow(totals, completions)
            if neighbour is not None:
                gap = max(map(abs, map(sub, credits, neighbour)))
                need(gap <= completions, "neighbouring branches differ by more than 1")
            sums = [total + ways * credit for total, credit in zip(sums, credits, strict=True)]
            neighbour = credits
            ways = ways * (copies - ones) // (ones + 1)
        totals = sums
        slots += copies
    return Fraction(slots, 2) - Fraction(totals[0], 1 << slots)


# 6. Levels
#
# This section is for the 0-1 loss, with one prediction an edge. An edge hands out its weight among
# its members, and each member pays the weight less its own share. The density of a set U is the sum
# over the edges that meet it of weight * (members in U - 1), less the credits in U, over |U|.

LEVEL_KEYS = {"densities", "denominators", "level", "shares"}


@dataclass(frozen=True)
class Hypergraph:
    """Each edge has two or more distinct members. Weights and credits are multiples of `unit`.

    `members` lists those of one edge after another, and each entry of it is called a *place*. With
    millions of edges, passes over such lists are far quicker than a loop over the edges.
    """

    credits: list[int]
    members: list[int]
    sizes: list[int]
    weights: list[int]
    unit: Fraction

    @property
    def has_pairs(self) -> bool:
        return 2 * len(self.sizes) == len(self.members)

    def by_edge(self, by_place: Iterable[int]) -> Iterator[tuple[int, ...]]:
        """A value for each place, grouped by edge."""
        values = iter(by_place)
        if self.has_pairs:
            return zip(values, values, strict=True)
        return (tuple(islice(values, size)) for size in self.sizes)

    def by_place(self, by_edge: Sequence[int]) -> Iterator[int]:
        """A value for each edge, repeated for each of its places."""
        if self.has_pairs:
            return chain.from_iterable(zip(by_edge, by_edge, strict=True))
        return chain.from_iterable(map(repeat, by_edge, self.sizes))

    def at_members(self, by_vertex: Sequence[int]) -> Iterator[int]:
        """A value for each vertex, looked up at each place."""
        return map(by_vertex.__getitem__, self.members)

    @cached_property
    def owed(self) -> list[int]:
        """Each vertex's load if it were no edge's head."""
        owed = [-credit for credit in self.credits]
        for v, weight in zip(self.members, self.by_place(self.weights), strict=True):
            owed[v] += weight
        return owed

    @cached_property
    def bits(self) -> int:
        """Of its largest weight or credit."""
        return max(max(self.weights, default=1), max(map(abs, self.credits))).bit_length()


class Levelled(NamedTuple):
    """An orientation, and a level for each vertex. With no decomposition there is just level 0.

    `shares` has a number for each place. An edge's are over the denominator of the first level that
    it meets, and a vertex's load is over that of its own level.
    """

    level: list[int]
    denominators: list[int]
    shares: list[int]


def first_levels(graph: Hypergraph, level: Sequence[int]) -> list[int]:
    """For each edge, the first level that it meets."""
    if not any(level):
        return [0] * len(graph.sizes)
    return list(map(min, graph.by_edge(graph.at_members(level))))


def loads_of(graph: Hypergraph, oriented: Levelled, budget: Budget) -> list[int]:
    """Each vertex's load, provided that each edge gives all its weight to its first level."""
    level, denominators, shares = oriented
    need(len(shares) == len(graph.members), WRONG_EDGES)
    need(min(shares, default=0) >= 0, "a share is negative")
    budget.spend(len(level) + len(shares), max(denominators).bit_length() + graph.bits)
    firsts = first_levels(graph, level)
    wholes = map(mul, graph.weights, map(denominators.__getitem__, firsts))
    totals = map(sum, graph.by_edge(shares))
    need(all(map(eq, totals, wholes)), "the shares of an edge do not add up to the whole")
    if any(level):
        is_outside = map(ne, graph.at_members(level), graph.by_place(firsts))
        need(not any(compress(shares, is_outside)), "an edge has a head outside its first level")

    loads = [owed * denominators[own] for owed, own in zip(graph.owed, level, strict=True)]
    for v, share in compress(zip(graph.members, shares, strict=True), shares):
        loads[v] -= share
    return loads


def least_mean_load(graph: Hypergraph, witness: Mapping[int, int], budget: Budget) -> Fraction:
    """`lower_bound`, with weights on the edges. For a subset it is the density.

    An edge can do no better than to spare the member that weighs most in the witness.
    """
    bits = max(witness.values()).bit_length() + graph.bits
    budget.spend(len(graph.credits) + len(graph.members), bits)
    held = [witness.get(v, 0) for v in range(len(graph.credits))]
    stakes = list(graph.at_members(held))
    paid = map(sub, map(sum, graph.by_edge(stakes)), map(max, graph.by_edge(stakes)))
    total = sum(map(mul, graph.weights, paid)) - sum(map(mul, held, graph.credits))
    return Fraction(total, sum(held)) * graph.unit


def judge_levels(
    graph: Hypergraph, oriented: Levelled, densities: Sequence[Fraction], budget: Budget
) -> list[Json]:
    """The levels, provided that the densities fall and each is the load of all its vertices.

    No set is denser than its mean load, and it is that dense if each edge that meets it has its
    heads inside. So level 0 is densest, and every densest set lies within it. The edges that meet
    it are paid in full by their other members. With those payments as negative credit, the same
    holds of level 1 among the vertices that are left, and so on.
    """
    need(len(oriented.level) == len(graph.credits), "each vertex must have one level")
    sizes = Counter(oriented.level)
    need(sorted(sizes) == list(range(len(densities))), "the levels are not those of the vertices")
    longest = max(map(length, densities)) + max(oriented.denominators).bit_length()
    budget.spend(VISIT * len(densities), longest + length(graph.unit))
    need(all(a > b for a, b in pairwise(densities)), "the densities of the levels do not fall")
    loads = loads_of(graph, oriented, budget)
    for own, load in set(zip(oriented.level, loads, strict=True)):
        if Fraction(load, oriented.denominators[own]) * graph.unit != densities[own]:
            raise Invalid(f"a vertex of the level {quote(densities[own])} has another load")
    return [{"density": str(each), "size": sizes[own]} for own, each in enumerate(densities)]


def read_levels(value: object, budget: Budget) -> tuple[Levelled, list[Fraction]]:
    """The evidence for a decomposition, and the densities that it is to prove."""
    fields = read_mapping(value, "levels")
    require_keys(fields, LEVEL_KEYS, "levels")
    written = read_list(fields["densities"], "the densities")
    oriented = Levelled(
        level=read_integers(fields["level"], "the levels of the vertices", 0),
        denominators=read_integers(fields["denominators"], "the denominators", 1, len(written)),
        shares=read_integers(fields["shares"], "the shares", 0),
    )
    return oriented, [read_fraction(density, "a density", budget) for density in written]


def levels_of_class(
    value: object, task: Task, graph_with: Callable[[int], Graph], budget: Budget
) -> list[Json]:
    """The edges come by slot, and then by least member. `graph_with` takes an agnostic count."""
    need(task.loss.matrix is None and task.list_size == 1, "levels need the 0-1 loss, and no lists")
    oriented, densities = read_levels(value, budget)
    credits, edges = graph_with(len(oriented.shares) // task.k)
    ordered = [edge.members for edge in sorted(edges, key=lambda e: (e.slot, e.members[0]))]
    members = list(chain.from_iterable(ordered))
    graph = Hypergraph(credits, members, list(map(len, ordered)), [1] * len(ordered), Fraction(1))
    return judge_levels(graph, oriented, densities, budget)


# 7. Certificates

CLAIM_KEYS = {"value", "lower", "upper", "status", "engine"}
SOLUTION_KEYS = CLAIM_KEYS | {"witness", "orientation"}
EVIDENCE = {"fractional": ("edges", "multisets", "states"), "integral": ("edges", "rounding")}


class Solution(NamedTuple):
    """What a file says of one optimum, and the evidence for it, which is not yet read."""

    kind: str
    claimed: Bounds
    status: str
    evidence: str
    orientation: object
    witness: object


def read_evidence(value: object, kind: str, task: Task) -> str:
    """A kind of evidence that can bound this optimum of this task."""
    evidence = read_text(value, "the evidence")
    need(evidence in EVIDENCE[kind], f"{quote(evidence)} is no evidence for the {kind} optimum")
    if evidence in ("multisets", "states"):
        need(task.agnostic, f"{evidence} are evidence in the agnostic setting only")
    if evidence == "states":
        need(task.loss.matrix is None, "states are evidence under the 0-1 loss only")
    return evidence


def status_of(bounds: Bounds, evidence: str) -> str:
    """Rounding rests on a theorem and shows no orientation, so it certifies nothing."""
    if bounds.lower != bounds.upper:
        return "bounded"
    return "formula" if evidence == "rounding" else "certified"


def read_solution(value: object, kind: str, version: int, task: Task, budget: Budget) -> Solution:
    fields = read_mapping(value, kind)
    require_keys(fields, SOLUTION_KEYS if version == 1 else SOLUTION_KEYS | {"evidence"}, kind)
    evidence = read_evidence(fields.get("evidence", "edges"), kind, task)
    return read_claim(fields, kind, evidence, budget)


def read_claim(fields: Mapping[str, object], kind: str, evidence: str, budget: Budget) -> Solution:
    """A claim that agrees with itself: it has a value, and is not bounded, if its bounds meet."""
    read_text(fields["engine"], "the engine")
    status = read_text(fields["status"], "the status")
    lower = read_fraction(fields["lower"], "a lower bound", budget)
    upper = read_fraction(fields["upper"], "an upper bound", budget)
    optimum = None
    if fields["value"] is not None:
        optimum = read_fraction(fields["value"], "a value", budget)
    need(
        optimum == (upper if lower == upper else None),
        f"the {kind} value is not that of its bounds",
    )
    claimed = Bounds(lower, upper)
    due = status_of(claimed, evidence)
    need(status == due or (status, due) == ("claimed", "certified"), "the status is wrong")
    return Solution(kind, claimed, status, evidence, fields["orientation"], fields.get("witness"))


def read_orientation(value: object, task: Task, graph: Graph, budget: Budget) -> list[Prediction]:
    """One prediction for each edge, in the graph's order. A slot and a least member name it."""
    read = prediction_reader(task, budget)
    index_of = {(edge.slot, edge.members[0]): index for index, edge in enumerate(graph.edges)}
    found: dict[int, Prediction] = {}
    for item in read_list(value, "an orientation"):
        slot, first, prediction = read_list(item, "an oriented edge", 3)
        index = index_of.get((read_integer(slot, "a slot", 0), read_integer(first, "a vertex", 0)))
        if index is None:
            raise Invalid(WRONG_EDGES)
        need(index not in found, "an edge is oriented twice")
        found[index] = read(prediction)
    need(len(found) == len(graph.edges), WRONG_EDGES)
    return [found[index] for index in range(len(found))]


def read_witness(value: object, graph: Graph | Hypergraph) -> dict[int, int]:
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


def blocks_of(sample: Sequence[int], evidence: str) -> list[Block]:
    """With multisets the copies of a point are one block. Otherwise each slot is its own."""
    if evidence != "multisets":
        return [Block(point, 1) for point in sample]
    blocks = [Block(point, len(list(copies))) for point, copies in groupby(sample)]
    need(len(blocks) == len(set(sample)), "with multisets a point's copies must be consecutive")
    return blocks


def bounds_by_graph(solution: Solution, task: Task, graph: Graph, budget: Budget) -> Bounds:
    """The orientation lists every edge, and the witness weighs some vertices."""
    orientation = read_orientation(solution.orientation, task, graph, budget)
    weights = read_witness(solution.witness, graph)
    upper = upper_bound(task.loss, graph, orientation, budget)
    lower = lower_bound(task, graph, weights, budget)
    if solution.kind == "integral":
        sure = all(prediction.denominator == 1 for prediction in orientation)
        need(sure, "the integral orientation is randomized")
        lower = round_up(task.loss, lower)
    return Bounds(lower, upper)


def read_subset(value: object, task: Task) -> Sequence[int]:
    subset = look_up(read_list(value, "a subset of the witness"), task.labels, "label")
    need(
        0 < len(subset) == len(set(subset)), "a subset's labels must be distinct, and at least one"
    )
    return subset


def bounds_by_states(
    solution: Solution, task: Task, sample: Sequence[int], budget: Budget
) -> Bounds:
    """The orientation is an order of the points. The witness is a product of subsets, or all."""
    order = look_up(read_list(solution.orientation, "the order"), task.points, "point")
    copies = Counter(sample)
    need(sorted(order) == sorted(copies), "the order must have each point of the sample once")
    if solution.witness is None and task.k == 2 and task.list_size == 1:
        runs = join_runs(task, [Block(point, copies[point]) for point in order])
        optimum = two_label_optimum(layers_of_states(task, runs, budget), budget)
        return Bounds(optimum, optimum)

    rank = {point: place for place, point in enumerate(order)}
    slots = sorted(range(len(sample)), key=lambda slot: rank[sample[slot]])
    subsets: list[Sequence[int]] = [range(task.k)] * len(slots)
    if solution.witness is not None:
        written = read_list(solution.witness, "the witness", len(slots))
        subsets = [read_subset(written[slot], task) for slot in slots]
    layers = layers_of_states(task, [Block(sample[slot], 1) for slot in slots], budget)
    lower = product_density(task, layers, subsets, budget)
    return Bounds(lower, best_learner(task, layers, budget))


def bounds_by_rounding(solution: Solution, task: Task, fractional: Bounds | None) -> Bounds:
    """There is no evidence but the fractional bounds, as they were proved."""
    if fractional is None:
        raise Invalid("there is no fractional solution to round")
    bare = solution.orientation is None and solution.witness is None
    need(bare, "with rounding the orientation and the witness must be null")
    return Bounds(round_up(task.loss, fractional.lower), after_rounding(task, fractional.upper))


def judge(solution: Solution, proved: Bounds, is_flow: bool) -> Json:
    """The bounds that the evidence proves, provided that they imply those that the file claims.

    One claim may go unproved, and is then reported as such: the integral optimum of a problem
    that is no flow. With a loss matrix or with weights, there need be no witness for it.
    """
    kind = solution.kind
    claimed = solution.claimed
    lower, upper = proved
    above = f"the {kind} orientation"
    below = f"the {kind} witness"
    if solution.evidence == "rounding":
        above = below = "rounding"

    if upper > claimed.upper:
        raise Invalid(f"{above} gives {quote(upper)}, not {quote(claimed.upper)}")
    if upper < claimed.lower:
        raise Invalid(f"{above} beats the lower bound {quote(claimed.lower)}")
    if solution.status == "claimed":
        need(kind == "integral", "the status is wrong: every fractional optimum has a witness")
        need(not is_flow, "under the 0-1 loss every optimum has a witness")
    elif lower < claimed.lower:
        raise Invalid(f"{below} gives {quote(lower)}, not {quote(claimed.lower)}")
    return {
        "value": str(upper) if lower == upper else None,
        "lower": str(lower),
        "upper": str(upper),
        "status": status_of(proved, solution.evidence),
        "evidence": solution.evidence,
        "unproved": str(claimed.lower) if lower < claimed.lower else None,
    }


def extent(task: Task, n: int, realizable: Graph | None, budget: Budget) -> Json:
    """The size of the graph on the slots, whatever the evidence was about."""
    if realizable is not None:
        return {"vertices": len(realizable.credits), "edges": len(realizable.edges)}
    if task.k == 1:
        return {"vertices": 1, "edges": 0}
    budget.spend(1, n * (task.k - 1).bit_length())
    return {"vertices": task.k**n, "edges": n * task.k ** (n - 1)}


def check_certificate(file: Mapping[str, object], version: int, budget: Budget) -> Json:
    """Bounds on the optima of the task's graph on the sample."""
    kinds = [kind for kind in EVIDENCE if kind in file]  # the fractional one comes first
    levels = {"levels"} & file.keys() if version >= 3 else set()
    require_keys(file, {*HEAD_KEYS, *TASK_KEYS, "sample", *kinds, *levels}, "the certificate")
    need(kinds or levels, "there is no solution")
    task = read_task(file, version, budget)
    solutions = [read_solution(file[kind], kind, version, task, budget) for kind in kinds]
    slots = read_list(file["sample"], "the sample")
    sample = look_up(slots, task.points, "point")
    need(sample, "the sample is empty")
    realizable = None if task.agnostic else realizable_graph(task, sample)

    @cache  # both optima may use one graph
    def graph_for(evidence: str, oriented: int) -> Graph:
        return realizable or agnostic_graph(task, blocks_of(sample, evidence), oriented, budget)

    proved: dict[str, Bounds] = {}
    verdicts: Json = {}
    for solution in solutions:
        if solution.evidence == "states":
            bounds = bounds_by_states(solution, task, sample, budget)
        elif solution.evidence == "rounding":
            bounds = bounds_by_rounding(solution, task, proved.get("fractional"))
        else:
            oriented = len(read_list(solution.orientation, "an orientation"))
            bounds = bounds_by_graph(solution, task, graph_for(solution.evidence, oriented), budget)
        proved[solution.kind] = bounds
        verdicts[solution.kind] = judge(solution, bounds, task.loss.matrix is None)
    if levels:
        on_slots = partial(graph_for, "edges")
        verdicts["levels"] = levels_of_class(file["levels"], task, on_slots, budget)
    return {
        "task": describe(task) | {"n": len(sample), "sample": dict(Counter(slots))},
        "n": len(sample),
        **extent(task, len(sample), realizable, budget),
        **verdicts,
    }


# 8. Ordinary graphs
#
# A graph's certificate numbers the vertices. An orientation file names them, and its rows are at
# once the edges and their directions.

GRAPH_KEYS = {"vertices", "weights", "unit"}
ARC_KEYS = {"subset", "orientation"}
LATER_ARC_KEYS = GRAPH_KEYS | {"credits", "fractional", "hyperedges"}  # from version 2
EDGES_SHOWN = 3
TOO_OLD = "version 1 leaves out credits, so write the file again if its graph had any"

Chance = tuple[int, int]  # a numerator and a denominator


def number_vertices(names: Sequence[object]) -> dict[str, int]:
    """Each vertex's number, by the `repr` of its name, which may be any JSON value."""
    numbers = {repr(name): v for v, name in enumerate(names)}
    need(0 < len(names) == len(numbers), "the vertices must be distinct, and at least one")
    return numbers


def read_hypergraph(
    file: Mapping[str, object], vertices: int, members: list[int], sizes: list[int], budget: Budget
) -> Hypergraph:
    """These edges, with the file's weights and credits if it has any."""
    need(max(members, default=0) < vertices, "an edge has a member that is no vertex")
    need(min(sizes, default=2) >= 2, "an edge must have two or more members")
    need(sum(sizes) == len(members), "the sizes of the edges do not add up to their members")
    credits = [0] * vertices
    if file.get("credits") is not None:
        credits = read_integers(file["credits"], "the credits", None, vertices)
    weights = [1] * len(sizes)
    if file.get("weights") is not None:
        weights = read_integers(file["weights"], "the weights", 1, len(sizes))
    unit = read_fraction(file.get("unit", "1"), "the unit", budget)
    need(unit > 0, "the unit must be positive")
    graph = Hypergraph(credits, members, sizes, weights, unit)
    different = sum(map(len, map(set, graph.by_edge(members))))
    need(different == len(members), "an edge has the same member twice")
    return graph


def describe_graph(graph: Hypergraph, names: Sequence[object]) -> Json:
    """The graph as it was read. The verdict holds for this graph and no other."""
    is_weighted = graph.unit != 1 or max(graph.weights, default=1) > 1
    first_edges = islice(graph.by_edge(graph.members), EDGES_SHOWN)
    return {
        "vertices": len(names),
        "edges": len(graph.sizes),
        "graph": {
            "largest_edge": max(graph.sizes, default=0),
            "total_weight": str(sum(graph.weights) * graph.unit) if is_weighted else None,
            "credits": any(graph.credits),
            "first_edges": [[names[v] for v in edge] for edge in first_edges],
        },
    }


def judge_on_graph(solution: Solution, graph: Hypergraph, proved: Bounds) -> Json:
    """`judge`, given that an integral orientation's loads are whole units."""
    lower, upper = proved
    if solution.kind == "integral":
        lower = math.ceil(lower / graph.unit) * graph.unit
    return judge(solution, Bounds(lower, upper), max(graph.weights, default=1) == 1)


def largest_load(graph: Hypergraph, oriented: Levelled, kind: str, budget: Budget) -> Fraction:
    """Of an orientation with just one level. An integral one gives each edge a single head."""
    loads = loads_of(graph, oriented, budget)
    heads = len(oriented.shares) - oriented.shares.count(0)
    need(kind != "integral" or heads == len(graph.sizes), "the integral orientation is randomized")
    return Fraction(max(loads), oriented.denominators[0]) * graph.unit


def check_on_graph(value: object, kind: str, graph: Hypergraph, budget: Budget) -> Json:
    """One optimum in a graph's certificate."""
    fields = read_mapping(value, kind)
    require_keys(fields, SOLUTION_KEYS, kind)
    solution = read_claim(fields, kind, "edges", budget)
    orientation = read_mapping(solution.orientation, "an orientation")
    require_keys(orientation, {"denominator", "shares"}, "an orientation")
    oriented = Levelled(
        level=[0] * len(graph.credits),
        denominators=[read_integer(orientation["denominator"], "the denominator", 1)],
        shares=read_integers(orientation["shares"], "the shares", None),
    )
    lower = least_mean_load(graph, read_witness(solution.witness, graph), budget)
    upper = largest_load(graph, oriented, kind, budget)
    return judge_on_graph(solution, graph, Bounds(lower, upper))


def check_graph_certificate(file: Mapping[str, object], version: int, budget: Budget) -> Json:
    """Bounds on the optima of the file's graph, and its levels. Without sizes, edges are pairs."""
    kinds = [kind for kind in EVIDENCE if kind in file]
    levels = {"levels"} & file.keys()
    keys = {*HEAD_KEYS, *GRAPH_KEYS, "members", "sizes", *kinds, *levels}
    require_keys(file, keys, "the certificate")
    need(kinds or levels, "there is no solution")
    names = read_list(file["vertices"], "the vertices")
    members = read_integers(file["members"], "the members", 0)
    sizes = [2] * (len(members) // 2)
    if file["sizes"] is not None:
        sizes = read_integers(file["sizes"], "the sizes", None)
    graph = read_hypergraph(file, len(number_vertices(names)), members, sizes, budget)

    verdict = describe_graph(graph, names)
    for kind in kinds:
        verdict[kind] = check_on_graph(file[kind], kind, graph, budget)
    if levels:
        verdict["levels"] = judge_levels(graph, *read_levels(file["levels"], budget), budget)
    return verdict


def read_vertices(names: Iterable[object], numbers: Mapping[str, int]) -> list[int]:
    try:
        return list(map(numbers.__getitem__, map(repr, names)))
    except KeyError as error:
        raise Invalid(f"{quote(error.args[0])} is not among the vertices") from None


def read_distinct_chances(written: Sequence[Any], budget: Budget) -> dict[str, Chance]:
    """The value of each that occurs."""
    need(set(map(type, written)) <= {str}, "a probability must be a string")
    fractions = {text: read_fraction(text, "a probability", budget) for text in set(written)}
    return {text: chance.as_integer_ratio() for text, chance in fractions.items()}


def read_rows(
    file: Mapping[str, object], numbers: Mapping[str, int], budget: Budget
) -> tuple[list[int], list[int], list[Chance]]:
    """The members, the sizes of the edges, and each member's chance to be the head.

    A row is a tail, a head and, if fractional, the chance of that direction. With hyperedges it is
    an edge's number, a member and that member's chance, and the rows of an edge are consecutive.
    """
    has_hyperedges = read_flag(file["hyperedges"], "hyperedges")
    width = 3 if has_hyperedges or file["fractional"] else 2
    rows: list[Any] = read_list(file["orientation"], "the rows")
    is_table = set(map(type, rows)) <= {list} and set(map(len, rows)) <= {width}
    need(is_table, f"each row must be a list of length {width}")
    written = list(map(itemgetter(2), rows)) if width == 3 else ["1"] * len(rows)
    chance_of = read_distinct_chances(written, budget)
    if has_hyperedges:
        edges = read_integers(list(map(itemgetter(0), rows)), "the numbers of the edges", 1)
        need(edges == sorted(edges), "the edges must come in the order of their numbers")
        sizes = [len(list(group)) for _, group in groupby(edges)]
        members = read_vertices(map(itemgetter(1), rows), numbers)
        return members, sizes, [chance_of[text] for text in written]

    members = read_vertices(chain.from_iterable(map(itemgetter(0, 1), rows)), numbers)
    of_both_ends = {text: ((q - p, q), (p, q)) for text, (p, q) in chance_of.items()}
    return members, [2] * len(rows), [chance for text in written for chance in of_both_ends[text]]


def as_shares(graph: Hypergraph, chances: Sequence[Chance], budget: Budget) -> Levelled:
    """The same orientation in whole shares, over the least denominator that will do."""

    def places() -> Iterator[tuple[Chance, int]]:
        return zip(chances, graph.by_place(graph.weights), strict=True)

    kinds = set(places())  # far fewer than the places
    longest = max((max(abs(p), q) for (p, q), _ in kinds), default=1).bit_length()
    budget.spend(len(kinds), graph.bits + longest)
    common = common_denominator({q // math.gcd(q, weight) for (_, q), weight in kinds}, budget)
    budget.spend(len(kinds), graph.bits + longest + common.bit_length())
    share_of = {((p, q), weight): p * weight * common // q for (p, q), weight in kinds}
    return Levelled([0] * len(graph.credits), [common], list(map(share_of.__getitem__, places())))


def check_arcs(file: Mapping[str, object], budget: Budget) -> Json:
    """One optimum of the graph that the rows spell out."""
    kind = "fractional" if read_flag(file["fractional"], "fractional") else "integral"
    solution = read_claim(file, kind, "edges", budget)
    names = read_list(file["vertices"], "the vertices")
    numbers = number_vertices(names)
    members, sizes, chances = read_rows(file, numbers, budget)
    graph = read_hypergraph(file, len(names), members, sizes, budget)
    subset = read_vertices(read_list(file["subset"], "the subset"), numbers)
    need(0 < len(subset) == len(set(subset)), "the subset must be distinct, and at least one")

    verdict = describe_graph(graph, names)
    lower = least_mean_load(graph, dict.fromkeys(subset, 1), budget)
    oriented = as_shares(graph, chances, budget)
    upper = largest_load(graph, oriented, kind, budget)
    verdict[kind] = judge_on_graph(solution, graph, Bounds(lower, upper))
    return verdict


def check_orientation(file: Mapping[str, object], version: int, budget: Budget) -> Json:
    """Version 1 has only pairs, and its vertices are those that its rows and its subset name."""
    keys = HEAD_KEYS | CLAIM_KEYS | ARC_KEYS
    if version > 1:
        require_keys(file, keys | LATER_ARC_KEYS, "the orientation")
        return check_arcs(file, budget)

    require_keys(file, keys, "the orientation")
    rows = [read_list(row, "a row") for row in read_list(file["orientation"], "the rows")]
    named = [name for row in rows for name in row[:2]] + read_list(file["subset"], "the subset")
    implied = {
        "vertices": list({repr(name): name for name in named}.values()),
        "fractional": any(len(row) == 3 for row in rows),
        "hyperedges": False,
    }
    try:
        return check_arcs({**file, **implied}, budget)
    except Invalid as error:
        raise Invalid(f"{error}; {TOO_OLD}") from None


# 9. Tables

TABLE_KEYS = {"n", "learner", "deterministic", "error", "entries"}
ENTRY_KEYS = {"train", "test", "predict"}
EXAMPLE = Struct(">II")  # a point and a label, as bytes that sort as the pair does

Example = tuple[int, int]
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
                if x + 1 == len(task.points):  # nothing is left to share the room with
                    continue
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
            fewest = room if index + 1 == len(examples) else 1  # the last must fill the room
            for copies in range(room, fewest - 1, -1):
                budget.spend(VISIT + size, task.loss.bits)
                longer = (*sample, (x, y, copies))
                added = prices[index] if copies == 1 else [copies * p for p in prices[index]]
                more = list(map(add, losses, added))
                if copies == room:
                    yield longer, min(more)
                else:
                    yield from extend(longer, room - copies, index + 1, more)

    return extend((), n, 0, [0] * size)


def labelled_samples(task: Task, n: int, budget: Budget) -> Iterable[tuple[Sample, int]]:
    """Each multiset of n examples that the setting allows, with the best hypothesis's loss."""
    if n == 0:
        return [((), 0)]
    samples = agnostic_samples if task.agnostic else realizable_samples
    return samples(task, n, budget)


def spelled(sample: Sample) -> bytes:
    return b"".join([EXAMPLE.pack(x, y) * copies for x, y, copies in sample])


def without_each(sample: Sample) -> Iterator[bytes]:
    """For each of its examples, the training multiset that is left when one copy is held out."""
    whole = spelled(sample)
    position = 0
    for _, _, copies in sample:
        yield whole[:position] + whole[position + EXAMPLE.size :]
        position += copies * EXAMPLE.size


def leave_one_out(loss: Loss, entries: Entries, sample: Sample, budget: Budget) -> tuple[int, int]:
    """The learner's total loss when each example is held out in turn, and its denominator."""
    predictions = []
    size = 0
    for (x, _, copies), train in zip(sample, without_each(sample), strict=True):
        prediction = entries.get((train, x))
        if prediction is None:
            raise Invalid("an entry is missing")
        predictions.append(prediction)
        size += copies

    one = common_denominator([prediction.denominator for prediction in predictions], budget)
    terms = 1 if loss.matrix is None else len(loss.matrix)
    budget.spend(VISIT * len(sample) + EXAMPLE.size * size)
    budget.spend(terms * len(sample), one.bit_length() + loss.bits)
    total = 0
    for (_, y, copies), prediction in zip(sample, predictions, strict=True):
        total += copies * prediction.pays(loss, y) * (one // prediction.denominator)
    return total, one


def worst_error(task: Task, n: int, entries: Entries, budget: Budget) -> tuple[Fraction, int]:
    """The learner's largest error on a sample of n, and the number of samples.

    On a sample, the error is the leave-one-out loss less that of the best hypothesis, over n.
    The walk ends at the first missing entry, so it visits no more samples than the table serves.
    """
    scored = 0
    worst = 0  # over worst_denominator, which is quicker than a Fraction
    worst_denominator = 1
    for sample, best in labelled_samples(task, n, budget):
        total, denominator = leave_one_out(task.loss, entries, sample, budget)
        excess = total - best * denominator
        budget.spend(1, worst.bit_length() + worst_denominator.bit_length())
        if scored == 0 or excess * worst_denominator > worst * denominator:
            worst = excess
            worst_denominator = denominator
        scored += 1
    need(scored, "there is no sample to score")
    return Fraction(worst, worst_denominator * n * task.loss.scale), scored


def judge_table(
    file: Mapping[str, object], task: Task, n: int, entries: Entries, budget: Budget
) -> Json:
    """The learner's worst-case error is the one claimed. A better learner may well exist."""
    read_text(file["learner"], "the learner")
    claimed = read_fraction(file["error"], "the error", budget)
    error, scored = worst_error(task, n, entries, budget)
    if error != claimed:
        raise Invalid(f"the entries give the error {quote(error)}, not {quote(claimed)}")
    return {
        "task": describe(task) | {"n": n},
        "n": n,
        "entries": len(entries),
        "samples": scored,
        "error": str(error),
        "optimality_checked": False,
    }


def check_table(file: Mapping[str, object], version: int, budget: Budget) -> Json:
    """In version 1 an entry is one prediction, at one test point."""
    if version > 1:
        return check_table_of_functions(file, budget)
    require_keys(file, HEAD_KEYS | TASK_KEYS | TABLE_KEYS, "the table")
    task = read_task(file, version, budget)
    n = read_integer(file["n"], "n", 1)
    entries = read_entries(file["entries"], task, n, budget)
    if read_flag(file["deterministic"], "deterministic"):
        sure = all(prediction.denominator == 1 for prediction in entries.values())
        need(sure, "the deterministic table is randomized")
    return judge_table(file, task, n, entries, budget)


# 10. Whole learners
#
# Here a learner has one entry for each training multiset. It may be held to drawing a hypothesis,
# or one of least loss on that multiset.

ALL, PROPER, ERM, GIVEN = "all", "proper", "erm", "given"
COMPACT_ROWS = 2  # the first version of a certificate in which a row may be a string


class Play(NamedTuple):
    """What a learner does with one training multiset.

    It has a prediction at each point. If it draws whole functions, it draws f with probability
    `mixture[f] / denominator`. Otherwise the mixture is empty.
    """

    train: Sample
    predictions: list[Prediction]
    mixture: dict[Word, int]
    denominator: int


Learner = dict[bytes, Play]  # by the sorted training examples


class Scorer:
    """The total loss of each of some words, on examples with weights."""

    def __init__(self, words: list[Word], loss: Loss, budget: Budget) -> None:
        self.words = words
        self.loss = loss
        self.budget = budget
        self.known: dict[Example, list[int]] = {}

    def prices(self, x: int, y: int) -> list[int]:
        if (x, y) not in self.known:
            self.budget.spend(5 * VISIT + 8 * len(self.words))  # the bytes of the list
            self.known[x, y] = [self.loss.of(word[x], y) for word in self.words]
        return self.known[x, y]

    def losses(self, weighted: Sample) -> list[int]:
        bits = max((weight.bit_length() for _, _, weight in weighted), default=0)
        self.budget.keep(len(self.words), bits + self.loss.bits)
        self.budget.add(2 * (1 + len(weighted)) * (VISIT + len(self.words)), bits, self.loss.bits)
        totals = [0] * len(self.words)
        for x, y, weight in weighted:
            pairs = zip(totals, self.prices(x, y), strict=True)
            totals = [total + weight * price if price else total for total, price in pairs]
        return totals


class Rules:
    """The task, and the learners that compete on it."""

    def __init__(self, task: Task, among: str, deterministic: bool, budget: Budget) -> None:
        self.task = task
        self.among = among
        self.deterministic = deterministic
        self.hypotheses = Scorer(task.hypotheses, task.loss, budget)
        # Where a hypothesis is undefined, its function has the first label.
        completed = [tuple([0 if y == task.k else y for y in h]) for h in task.hypotheses]
        self.functions = Scorer(completed, task.loss, budget)

    def minimizers(self, train: Sample) -> list[bool]:
        """For each hypothesis, whether its loss on these examples is least."""
        losses = self.hypotheses.losses(train)
        least = min(losses)
        return [loss == least for loss in losses]

    def cheapest(self, costs: list[int], train: Sample) -> int:
        """The least cost of an allowed function. For an ERM there is a cost for each hypothesis."""
        return min(compress(costs, self.minimizers(train)) if self.among == ERM else costs)


def read_choice(value: object, what: str, choices: Sequence[str]) -> str:
    choice = read_text(value, what)
    need(choice in choices, f"{what} must be one of {', '.join(choices)}, not {quote(choice)}")
    return choice


def read_rules(file: Mapping[str, object], kinds: Sequence[str], budget: Budget) -> Rules:
    task = read_task(file, COMPACT_ROWS, budget)
    among = read_choice(file["among"], "among", kinds)
    need(task.list_size == 1 or among in (ALL, GIVEN), "a list learner is never proper")
    return Rules(task, among, read_flag(file["deterministic"], "deterministic"), budget)


def read_counts(value: object, what: str, task: Task) -> Sample:
    """Distinct examples, each with a positive count."""
    triples = [read_list(item, "a counted example", 3) for item in read_list(value, what)]
    points = look_up([point for point, _, _ in triples], task.points, "point")
    labels = look_up([label for _, label, _ in triples], task.labels, "label")
    counts = [read_integer(copies, "a count", 1) for _, _, copies in triples]
    need(len(set(map(EXAMPLE.pack, points, labels))) == len(triples), f"{what} repeats an example")
    return tuple(sorted(zip(points, labels, counts, strict=True)))


def size_of(sample: Sample) -> int:
    return sum([copies for _, _, copies in sample])


def read_mixture(
    value: object, train: Sample, task: Task, read: Callable[[object], Word], budget: Budget
) -> Play:
    """A distribution on functions, and the prediction at each point that follows from it."""
    pairs = [read_list(item, "a drawn function", 2) for item in read_list(value, "the functions")]
    functions = [read(word) for word, _ in pairs]
    need(all(task.k not in function for function in functions), "a function is undefined somewhere")
    need(len(distinct(functions)) == len(functions), "an entry repeats a function")
    shares, one = read_chances([chance for _, chance in pairs], budget)
    need(sum(shares) == one, "probabilities do not add up to 1")
    mixture = {f: share for f, share in zip(functions, shares, strict=True) if share}

    budget.spend(len(mixture) * len(task.points), one.bit_length())
    laws: list[dict[int, int]] = [{} for _ in task.points]
    for function, share in mixture.items():
        for law, y in zip(laws, function, strict=True):
            law[y] = law.get(y, 0) + share
    return Play(train, [Prediction(law, one) for law in laws], mixture, one)


def read_learner(value: object, rules: Rules, m: int, whole: bool, budget: Budget) -> Learner:
    """A learner from m examples that keeps the rules. If `whole`, it must draw functions."""
    task = rules.task
    read_word = word_reader("a function", len(task.points), task.labels, COMPACT_ROWS)
    read_law = prediction_reader(task, budget)
    learner: Learner = {}
    for item in read_list(value, "the learner's entries"):
        entry = read_mapping(item, "an entry")
        drawing = whole or "functions" in entry
        need(not drawing or "predict" not in entry, "an entry must have functions, and no predict")
        require_keys(entry, {"train", "functions" if drawing else "predict"}, "an entry")
        train = read_counts(entry["train"], "train", task)
        need(size_of(train) == m, f"an entry does not have {quote(m)} training examples")
        budget.spend(EXAMPLE.size * m)
        key = spelled(train)
        need(key not in learner, "the learner repeats an entry")
        if drawing:
            learner[key] = read_mixture(entry["functions"], train, task, read_word, budget)
        else:
            laws = list(map(read_law, read_list(entry["predict"], "predict", len(task.points))))
            one = common_denominator([law.denominator for law in laws], budget)
            learner[key] = Play(train, laws, {}, one)
    require_every_entry(learner, task, m, budget)
    require_allowed(learner, rules)
    return learner


def require_every_entry(learner: Learner, task: Task, m: int, budget: Budget) -> None:
    """The entries are those of the training multisets. The walk ends at the first that has none."""
    need(learner, "an entry is missing")
    found = 0
    for train, _ in labelled_samples(task, m, budget):
        need(spelled(train) in learner, "an entry is missing")
        found += 1
    need(found == len(learner), "no hypothesis fits the training examples of an entry")


def require_allowed(learner: Learner, rules: Rules) -> None:
    if rules.deterministic:
        sure = all(play.denominator == 1 for play in learner.values())
        need(sure, "the deterministic learner is randomized")
    if rules.among not in (PROPER, ERM):
        return
    owners = defaultdict(list)  # of each function: partial hypotheses may share one
    for index, function in enumerate(rules.functions.words):
        owners[function].append(index)
    for play in learner.values():
        need(all(f in owners for f in play.mixture), "a function is not a hypothesis")
        if rules.among == ERM:
            least = rules.minimizers(play.train)
            minimal = all(any(least[index] for index in owners[f]) for f in play.mixture)
            need(minimal, "a function is not a hypothesis of least loss on its training examples")


def entries_of(learner: Learner) -> Entries:
    """Its predictions, which are all that a leave-one-out error or an expected risk depends on."""
    return {
        (train, x): prediction
        for train, play in learner.items()
        for x, prediction in enumerate(play.predictions)
    }


def check_table_of_functions(file: Mapping[str, object], budget: Budget) -> Json:
    """From version 2 a table draws whole functions, and says among which."""
    require_keys(file, {*HEAD_KEYS, *TASK_KEYS, *TABLE_KEYS, "among"}, "the table")
    rules = read_rules(file, (ALL, PROPER, ERM), budget)
    n = read_integer(file["n"], "n", 1)
    learner = read_learner(file["entries"], rules, n - 1, True, budget)
    verdict = judge_table(file, rules.task, n, entries_of(learner), budget)
    return verdict | {"entries": len(learner), "among": rules.among}


# 11. Priors
#
# A learner gets m examples, and an adversary picks a labelled sample of m + 1, or a distribution.
# The learner's worst case is at least its mean over a prior. That mean is a sum over training
# multisets, so it is least when each takes its cheapest option, and mixing options gains nothing.

LEAVE_ONE_OUT, RISK, FAILURE = "leave-one-out", "risk", "failure"

Prior = list[tuple[int, Sample]]  # weights on samples, or on distributions by their counts
Test = TypeVar("Test")  # what a learner is tried on, once it is trained
Stakes = dict[bytes, dict[Test, int]]  # for each training multiset, the weight of each test with it


def read_prior(value: object, task: Task, budget: Budget) -> Prior:
    """Positive weights on one or more scenarios that the setting allows."""
    prior = []
    for item in read_list(value, "the prior"):
        weight, written = read_list(item, "a weighted scenario", 2)
        scenario = read_counts(written, "a scenario", task)
        need(scenario, "a scenario of the prior is empty")
        if not task.agnostic:
            fitting = task.hypotheses
            for x, y, _ in scenario:
                budget.spend(len(fitting))
                fitting = [hypothesis for hypothesis in fitting if hypothesis[x] == y]
            need(fitting, "no hypothesis fits a scenario of the prior")
        prior.append((read_integer(weight, "a weight", 1), scenario))
    need(prior, "the prior is empty")
    return prior


def held_out(prior: Prior, m: int, budget: Budget) -> tuple[Stakes[Example], int]:
    """Each slot of a sample is the test in turn. The stakes come with their denominator."""
    stakes: Stakes[Example] = defaultdict(lambda: defaultdict(int))
    for weight, sample in prior:
        need(size_of(sample) == m + 1, f"a sample of the prior must have {m + 1} examples")
        budget.spend(len(sample) * EXAMPLE.size * m)
        budget.spend(len(sample), weight.bit_length())
        for (x, y, copies), train in zip(sample, without_each(sample), strict=True):
            stakes[train][x, y] += weight * copies
    return stakes, (m + 1) * sum(weight for weight, _ in prior)


def draws(distribution: Sample, m: int, factor: int) -> Iterator[tuple[bytes, int]]:
    """Each multiset of m examples, with its mass: factor * m! * product of count^copies / copies!.

    Start with m copies of the last example, and trade them for other examples one at a time.
    """
    *others, (last_x, last_y, last_count) = distribution
    last = EXAMPLE.pack(last_x, last_y)

    def extend(train: bytes, room: int, start: int, mass: int) -> Iterator[tuple[bytes, int]]:
        """`mass` is that of `train` with its room filled by the last example."""
        yield train + last * room, mass
        if room == 0:
            return
        for index in range(start, len(others)):
            x, y, count = others[index]
            longer = train
            traded = mass
            for copies in range(1, room + 1):
                longer += EXAMPLE.pack(x, y)
                traded = traded * (count * (room - copies + 1)) // (last_count * copies)
                yield from extend(longer, room - copies, index + 1, traded)

    return extend(b"", m, 0, factor * last_count**m)


def drawn(
    prior: Prior, tests: Sequence[Mapping[Test, int]], m: int, learner: Learner, budget: Budget
) -> tuple[Stakes[Test], int]:
    """A distribution gives m examples, and apart from them one of its tests, by their weights.

    The weights of its tests add up to its counts. The stakes come with their denominator.
    """
    totals = [size_of(distribution) for _, distribution in prior]
    common = common_denominator(totals, budget)
    weights = sum(weight for weight, _ in prior)
    bits = (m + 1) * common.bit_length() + weights.bit_length()
    trainings = [count_multisets(len(distribution), m) for _, distribution in prior]
    reached = sum(map(mul, trainings, map(len, tests)))
    budget.keep(min(reached, len(learner) * len(set().union(*tests))), bits)

    stakes: Stakes[Test] = defaultdict(lambda: defaultdict(int))
    for (weight, distribution), total, tried, terms in zip(
        prior, totals, tests, trainings, strict=True
    ):
        budget.add(4, bits, bits)
        budget.spend(terms * (VISIT + m // 4))
        budget.add(terms * (8 + 3 * len(tried)), bits, total.bit_length())
        for train, mass in draws(distribution, m, weight * (common // total) ** (m + 1)):
            stake = stakes[train]
            for test, share in tried.items():
                stake[test] += mass * share
    return stakes, weights * common ** (m + 1)


def learner_denominator(learner: Learner, budget: Budget) -> int:
    return common_denominator([play.denominator for play in learner.values()], budget)


def cheapest_predictions(task: Task, tests: Sample, budget: Budget) -> int:
    """The least loss on these weighted examples, when each point takes its own label or list."""
    bits = max(weight for _, _, weight in tests).bit_length()
    total = 0
    for _, group in groupby(tests, itemgetter(0)):
        weighted = [(weight, y) for _, y, weight in group]
        if task.loss.matrix is None:  # the best list holds the heaviest labels, and the others pay
            total += sum(sorted(weight for weight, _ in weighted)[: -task.list_size])
        else:
            budget.add(task.k * (VISIT + 2 * len(weighted)), bits, task.loss.bits)
            rows = task.loss.matrix[: task.k]
            total += min(sum(weight * row[y] for weight, y in weighted) for row in rows)
    return total


def least_mean_loss(
    rules: Rules, learner: Learner, stakes: Stakes[Example], denominator: int, budget: Budget
) -> Fraction:
    """The least mean loss on the test example that an allowed learner has."""
    task = rules.task
    one = learner_denominator(learner, budget) if rules.among == GIVEN else 1
    bits = denominator.bit_length() + task.loss.bits
    total = 0
    for train, stake in stakes.items():
        play = learner[train]
        tests = tuple(sorted((x, y, weight) for (x, y), weight in stake.items()))
        if rules.among == ALL:
            total += cheapest_predictions(task, tests, budget)
        elif rules.among == GIVEN:
            budget.add(len(tests) * (VISIT + task.k), bits + one.bit_length(), one.bit_length())
            for x, y, weight in tests:
                prediction = play.predictions[x]
                total += weight * (prediction.pays(task.loss, y) * (one // prediction.denominator))
        else:
            total += rules.cheapest(rules.functions.losses(tests), play.train)
    budget.spend(1, bits + one.bit_length())
    return Fraction(total, denominator * one * task.loss.scale)


def mean_best_loss(rules: Rules, prior: Prior, budget: Budget) -> Fraction:
    """The mean, over the prior, of the loss of each scenario's best hypothesis."""
    common = common_denominator([size_of(scenario) for _, scenario in prior], budget)
    weights = sum(weight for weight, _ in prior)
    budget.spend(len(prior), common.bit_length() + weights.bit_length() + rules.task.loss.bits)
    total = sum(
        weight * min(rules.hypotheses.losses(scenario)) * (common // size_of(scenario))
        for weight, scenario in prior
    )
    return Fraction(total, weights * common * rules.task.loss.scale)


def tolerated(best: int, total: int, loss: Loss, epsilon: Fraction) -> int:
    """The largest loss that does not fail, on counts with this total and this best hypothesis."""
    return best + epsilon.numerator * total * loss.scale // epsilon.denominator


def options(rules: Rules, learner: Learner, budget: Budget) -> Scorer:
    """The functions that some training multiset may take."""
    task = rules.task
    if rules.among in (PROPER, ERM):
        return rules.functions
    if rules.among == GIVEN:
        functions = distinct(f for play in learner.values() for f in play.mixture)
    else:
        width = len(task.points)
        budget.spend(1, width * task.k.bit_length())
        budget.spend(task.k**width * (2 * VISIT + 8 * width))
        functions = list(product(range(task.k), repeat=width))
    return Scorer(functions, task.loss, budget)


def least_mean_failure(
    rules: Rules, epsilon: Fraction, learner: Learner, prior: Prior, m: int, budget: Budget
) -> Fraction:
    """The least mean chance of failing that an allowed learner has.

    A distribution's one test is the set of the options that succeed on it.
    """
    functions = options(rules, learner, budget)
    tests = []
    for _, distribution in prior:
        total = size_of(distribution)
        budget.spend(1, total.bit_length() + rules.task.loss.scale.bit_length() + length(epsilon))
        best = min(rules.hypotheses.losses(distribution))
        most = tolerated(best, total, rules.task.loss, epsilon)
        good = frozenset(f for f, loss in enumerate(functions.losses(distribution)) if loss <= most)
        budget.spend(VISIT * len(good))
        tests.append({good: total})
    stakes, denominator = drawn(prior, tests, m, learner, budget)

    one = learner_denominator(learner, budget) if rules.among == GIVEN else 1
    bits = denominator.bit_length()
    budget.keep(len(functions.words), bits)
    failed = 0
    for train, stake in stakes.items():
        play = learner[train]
        budget.add(len(functions.words) + 2 * sum(map(len, stake)), bits)
        costs = [sum(stake.values())] * len(functions.words)
        for good, weight in stake.items():
            for f in good:
                costs[f] -= weight
        if rules.among == GIVEN:
            budget.add(VISIT * len(play.mixture), bits + one.bit_length(), one.bit_length())
            for function, share in play.mixture.items():
                cost = costs[bisect_left(functions.words, function)]
                failed += cost * (share * (one // play.denominator))
        else:
            failed += rules.cheapest(costs, play.train)
    budget.spend(1, bits + one.bit_length())
    return Fraction(failed, denominator * one)


# 12. Cells
#
# A cell is a simplex of distributions. Write one as a mixture of the cell's corners, with shares p.
# A polynomial of degree d is then the mean of its Bernstein coefficients, one for each multiset of
# d corners, when these are drawn independently by p. So it is at most its largest coefficient.
# Halving an edge cuts a cell into two, and the leaves of a tree of halvings cover its root.

Polynomial = list[int]  # its coefficients, as whole numbers over a denominator that is kept apart
Halving = tuple[int, int]  # the places of the two corners of an edge
Tree = list[Halving | None]  # in preorder, with None for a leaf


class Simplex:
    """The places of the coefficients, for one number of corners and one degree.

    A multiset is its copies of each corner, and those with most copies of corner 0 come first. So
    with s copies of corner 0 taken away, the first of them are the multisets of degree - s.
    """

    def __init__(self, corners: int, degree: int, budget: Budget) -> None:
        self.corners = corners
        self.degree = degree
        self.budget = budget
        self.size = count_multisets(corners, degree)
        budget.spend(self.size * (5 * VISIT + 8 * corners))
        self.multisets = [
            tuple([multiset.get(corner, 0) for corner in range(corners)])
            for multiset in multisets(corners, degree)
        ]
        self.places = {multiset: place for place, multiset in enumerate(self.multisets)}
        self.known: dict[int, tuple[list[int], list[list[tuple[int, int]]]]] = {}

    def moved(self, multiset: tuple[int, ...], copies: int, source: int, target: int) -> int:
        """The place of the multiset, once some copies of one corner are turned into another."""
        changed = list(multiset)
        changed[source] -= copies
        changed[target] += copies
        return self.places[tuple(changed)]

    def along(self, corner: int) -> tuple[list[int], list[list[tuple[int, int]]]]:
        """The two tables that halving an edge needs for each of its corners.

        The first has the place of each multiset of a lower degree, once it gains this corner. The
        second has, for each s, the places of the multisets with s copies of the corner, each with
        its place once it loses them.
        """
        if corner not in self.known:
            self.budget.spend(self.size * (3 * VISIT + 2 * self.corners))
            gained = [self.moved(each, 1, 0, corner) for each in self.multisets if each[0]]
            slices: list[list[tuple[int, int]]] = [[] for _ in range(self.degree + 1)]
            for place, multiset in enumerate(self.multisets):
                copies = multiset[corner]
                slices[copies].append((place, self.moved(multiset, copies, corner, 0)))
            self.known[corner] = gained, slices
        return self.known[corner]

    def halve(self, polynomial: Polynomial, i: int, j: int) -> tuple[Polynomial, Polynomial]:
        """De Casteljau's rule: the coefficients on both halves, times 2 ** degree.

        A coefficient is affine in each of its corners. So with one more copy of the midpoint, it
        is half the sum of those with i and with j. After s rounds, `level` has those with s
        copies of the midpoint, times 2 ** s, by the multiset of their other corners.
        """
        with_i, slices_of_i = self.along(i)
        with_j, slices_of_j = self.along(j)
        first = [0] * self.size
        second = [0] * self.size
        level = polynomial
        for s in range(self.degree + 1):
            shift = self.degree - s
            for place, rest in slices_of_j[s]:
                first[place] = level[rest] << shift
            for place, rest in slices_of_i[s]:
                second[place] = level[rest] << shift
            shorter = len(level) * shift // (shift + self.corners - 1)  # the next level's length
            level = [level[a] + level[b] for a, b in zip(with_i[:shorter], with_j, strict=False)]
        return first, second

    def pay_for_halving(self, polynomials: int, bits: int) -> None:
        sums = self.size * self.degree // self.corners
        each = sums + 4 * self.size + VISIT * self.degree
        self.budget.add(polynomials * each, bits)


def read_tree(value: object, corners: int) -> Tree:
    """A whole tree: each halving has two children, and nothing is left over."""
    tree: Tree = []
    awaited = 1
    for node in read_list(value, "a tree"):
        need(awaited, "a tree goes on after its last leaf")
        if node is None:
            tree.append(None)
            awaited -= 1
        else:
            i, j = (read_integer(end, "a corner", 0) for end in read_list(node, "a halving", 2))
            need(i != j and max(i, j) < corners, "a halving must name two corners of its cell")
            tree.append((i, j))
            awaited += 1
    need(not awaited, "a tree lacks a cell")
    return tree


class Cell(NamedTuple):
    """A node of a tree. Each leaf is bounded by a sum of some numbered polynomials.

    Bit f of `somewhere` says that the polynomial f counts on some leaf of this cell, and of
    `everywhere` that it counts on all. A leaf has no halving and no children.
    """

    somewhere: int
    everywhere: int
    halving: Halving | None = None
    children: tuple[Cell, ...] = ()


def assemble(tree: Tree, counted: list[int]) -> Cell:
    """The root, given the bits of the polynomials that count on each leaf."""
    leaves = reversed(counted)
    cells = []
    for halving in reversed(tree):
        if halving is None:
            bits = next(leaves)
            cells.append(Cell(bits, bits))
        else:
            first = cells.pop()
            second = cells.pop()
            somewhere = first.somewhere | second.somewhere
            everywhere = first.everywhere & second.everywhere
            cells.append(Cell(somewhere, everywhere, halving, (first, second)))
    return cells.pop()


def sum_of(polynomials: Sequence[Polynomial]) -> Polynomial:
    total, *others = polynomials
    for other in others:
        total = list(map(add, total, other))
    return total


def needed(cell: Cell, polynomials: Mapping[int, Polynomial]) -> dict[int, Polynomial]:
    """Drop those that count on no leaf. Add up those that count on all, under one's number."""
    kept = {f: each for f, each in polynomials.items() if (cell.somewhere >> f) & 1}
    settled = [f for f in kept if (cell.everywhere >> f) & 1]
    if settled:
        kept[settled[0]] = sum_of([kept.pop(f) for f in settled])
    return kept


def bound_on_leaves(
    simplex: Simplex, root: Cell, polynomials: Sequence[Polynomial], one: int, claim: Fraction
) -> Fraction:
    """A bound on every leaf's coefficients, over `one`. It meets the claim if they all do.

    The coefficients of a half are means of its parent's, and a polynomial that counts on only some
    leaves is a chance, with no negative coefficient. So the sum of all that count anywhere in a
    cell bounds each of its leaves, and once that meets the claim there is no need to go further.
    """
    budget = simplex.budget
    largest = max((max(map(abs, each)) for each in polynomials), default=0)
    root_bits = max(largest, one).bit_length()
    worst = None
    todo = [(root, dict(enumerate(polynomials)), 0)]
    waiting = len(polynomials)  # in all of todo
    while todo:
        cell, inherited, shift = todo.pop()
        waiting -= len(inherited)
        bits = root_bits + shift
        budget.add(len(inherited) * (VISIT + simplex.size), bits)
        budget.add(4, bits, bits + length(claim))
        parts = needed(cell, inherited)
        top = max(sum_of(list(parts.values()))) if parts else 0
        bound = Fraction(top, one << shift)
        if cell.halving is None or bound <= claim or not parts:
            worst = bound if worst is None else max(worst, bound)
            continue
        waiting += 2 * len(parts)
        budget.keep((waiting + len(parts)) * simplex.size, bits + simplex.degree)
        simplex.pay_for_halving(len(parts), bits + simplex.degree)
        halves = {f: simplex.halve(part, *cell.halving) for f, part in parts.items()}
        for side, child in enumerate(cell.children):
            half = {f: both[side] for f, both in halves.items()}
            todo.append((child, half, shift + simplex.degree))
    return worst or Fraction()


def sample_of(corners: Sequence[Example], multiset: Sequence[int]) -> Sample:
    """The corners of a root are single examples, so a multiset of them is a sample."""
    pairs = zip(corners, multiset, strict=True)
    return tuple([(x, y, copies) for (x, y), copies in pairs if copies])


def excess_risk(
    loss: Loss, entries: Entries, hypothesis: Word, corners: Sequence[Example], simplex: Simplex
) -> tuple[Polynomial, int]:
    """The learner's expected risk less the hypothesis's, with its denominator.

    Draw the m examples and the test together. Given their multiset, each slot is as likely to be
    the test as any other. So that multiset's coefficient is its leave-one-out excess.
    """
    budget = simplex.budget
    samples = [sample_of(corners, multiset) for multiset in simplex.multisets]
    scores = [leave_one_out(loss, entries, sample, budget) for sample in samples]
    one = common_denominator([denominator for _, denominator in scores], budget)
    budget.spend(simplex.size * len(corners))
    budget.spend(simplex.size, one.bit_length() + loss.bits)
    polynomial = []
    for sample, (total, denominator) in zip(samples, scores, strict=True):
        credit = sum([copies * loss.of(hypothesis[x], y) for x, y, copies in sample])
        polynomial.append(total * (one // denominator) - credit * one)
    return polynomial, one * simplex.degree * loss.scale


def chances_of_drawing(
    loss: Loss, learner: Learner, corners: Sequence[Example], simplex: Simplex
) -> tuple[dict[tuple[int, ...], Polynomial], int]:
    """The chance of drawing each function, with their denominator.

    A training multiset's coefficient is the chance in its entry. A function is known by its losses
    at the root's corners, since nothing else decides where it fails.
    """
    budget = simplex.budget
    budget.spend(simplex.size * (VISIT + len(corners) + simplex.degree))
    plays = [learner[spelled(sample_of(corners, multiset))] for multiset in simplex.multisets]
    one = common_denominator([play.denominator for play in plays], budget)
    chances: dict[tuple[int, ...], Polynomial] = {}
    for place, play in enumerate(plays):
        budget.spend(len(play.mixture) * (VISIT + 4 * len(corners)))
        budget.spend(len(play.mixture), one.bit_length() + len(corners) * loss.bits)
        for function, share in play.mixture.items():
            losses = tuple([loss.of(function[x], y) for x, y in corners])
            if losses not in chances:
                budget.spend(8 * (simplex.size + len(corners)))
                chances[losses] = [0] * simplex.size
            chances[losses][place] += share * (one // play.denominator)
    return chances, one


class Corner(NamedTuple):
    """A distribution whose counts add up to 2 ** depth, by the losses that it gives."""

    functions: Sequence[int]
    hypotheses: Sequence[int]
    depth: int


def midpoint(a: Corner, b: Corner) -> Corner:
    depth = max(a.depth, b.depth)

    def mixed(at_a: Sequence[int], at_b: Sequence[int]) -> list[int]:
        pairs = zip(at_a, at_b, strict=True)
        return [(u << (depth - a.depth)) + (v << (depth - b.depth)) for u, v in pairs]

    return Corner(mixed(a.functions, b.functions), mixed(a.hypotheses, b.hypotheses), depth + 1)


def failing_on_leaves(
    tree: Tree, root: Sequence[Corner], loss: Loss, epsilon: Fraction, budget: Budget
) -> list[int]:
    """For each leaf, the bits of the functions that fail at one of its corners.

    An excess risk is the largest of some linear functions, one for each hypothesis. So it is
    convex, and a function that fails at no corner of a cell fails nowhere in it.
    """
    width = len(root[0].functions) + len(root[0].hypotheses)
    root_bits = loss.bits + loss.scale.bit_length() + length(epsilon)

    def judged(corner: Corner) -> tuple[Corner, int]:
        budget.spend(VISIT + width // 4)  # the bytes of the bits, which are kept
        budget.add(VISIT + 8 * width, root_bits + corner.depth + width, root_bits)
        most = tolerated(min(corner.hypotheses), 1 << corner.depth, loss, epsilon)
        return corner, sum([1 << f for f, paid in enumerate(corner.functions) if paid > most])

    failing = []
    todo = [(list(map(judged, root)), 0)]
    for halving in tree:
        cell, depth = todo.pop()
        budget.add(8 * len(cell), width)
        if halving is None:
            failing.append(reduce(or_, [bits for _, bits in cell]))
            continue
        budget.keep((len(cell) + depth) * width, root_bits + depth)
        i, j = halving
        middle = judged(midpoint(cell[i][0], cell[j][0]))
        todo.append(([*cell[:i], middle, *cell[i + 1 :]], depth + 1))
        todo.append(([*cell[:j], middle, *cell[j + 1 :]], depth + 1))
    return failing


def read_cells(
    value: object, task: Task, objective: str, budget: Budget
) -> Iterator[tuple[Word, list[Example], Tree]]:
    """Each root's hypothesis, corners and tree. Between them the roots hold every scenario.

    A realizable distribution lies on the examples of some hypothesis. An agnostic excess risk is
    the largest excess over one hypothesis. Agnostic failure has one root, under the empty word.
    """
    read = word_reader("a cell's hypothesis", len(task.points), task.labels, COMPACT_ROWS)
    trees: dict[Word, object] = {}
    for item in read_list(value, "the cells"):
        cell = read_mapping(item, "a cell")
        require_keys(cell, {"hypothesis", "tree"}, "a cell")
        word = () if cell["hypothesis"] is None else read(cell["hypothesis"])
        need(word not in trees, "the cells repeat a hypothesis")
        trees[word] = cell["tree"]

    if task.agnostic and objective == FAILURE:
        need(list(trees) == [()], "agnostic failure takes one cell, with a null hypothesis")
    else:
        budget.spend(len(task.hypotheses) * len(task.points))
        due = [h for h in task.hypotheses if task.agnostic or min(h) < task.k]
        need(all(h in trees for h in due), "a hypothesis has no cell")
        need(len(trees) == len(due), "a cell belongs to no hypothesis")

    for word, tree in trees.items():
        if task.agnostic:
            budget.spend(2 * VISIT * len(task.points) * task.k)
            corners = list(product(range(len(task.points)), range(task.k)))
        else:
            corners = [(x, y) for x, y in enumerate(word) if y != task.k]
        yield word, corners, read_tree(tree, len(corners))


# 13. Games

GAME_KEYS = {"objective", "among", "deterministic", "epsilon", "delta", "results"}
RESULT_KEYS = {"examples", "lower", "upper", "claimed", "learner", "prior", "cells"}
ROUGH_DIGITS = 12


class Question(NamedTuple):
    """What a game's bounds are on. `epsilon` is given for failure alone."""

    rules: Rules
    objective: str
    epsilon: Fraction | None
    delta: Fraction | None


def read_optional(value: object, what: str, budget: Budget) -> Fraction | None:
    return None if value is None else read_fraction(value, what, budget)


def text_of(value: Fraction | None) -> str | None:
    return None if value is None else str(value)


def roughly(value: Fraction) -> str:
    """A bound for a reason. Its fraction may be far too long to quote."""
    if max(abs(value.numerator), value.denominator) < 10**ROUGH_DIGITS:
        return str(value)
    context = Context(ROUGH_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return f"about {context.divide(value.numerator, value.denominator):g}"


def read_question(file: Mapping[str, object], budget: Budget) -> Question:
    rules = read_rules(file, (ALL, PROPER, ERM, GIVEN), budget)
    objective = read_choice(file["objective"], "the objective", (LEAVE_ONE_OUT, RISK, FAILURE))
    epsilon = read_optional(file["epsilon"], "epsilon", budget)
    delta = read_optional(file["delta"], "delta", budget)
    if objective == FAILURE:
        need(epsilon is not None, "failure needs an epsilon")
        need(rules.task.list_size == 1, "failure needs a list size of 1")
    else:
        need(epsilon is None and delta is None, "epsilon and delta go with failure only")
    return Question(rules, objective, epsilon, delta)


def bayes_value(
    question: Question, learner: Learner, prior: Prior, m: int, budget: Budget
) -> Fraction:
    """The lower bound that the prior proves."""
    rules = question.rules
    if question.epsilon is not None:
        return least_mean_failure(rules, question.epsilon, learner, prior, m, budget)
    if question.objective == RISK:
        tests = [{(x, y): count for x, y, count in distribution} for _, distribution in prior]
        stakes, denominator = drawn(prior, tests, m, learner, budget)
    else:
        stakes, denominator = held_out(prior, m, budget)
    paid = least_mean_loss(rules, learner, stakes, denominator, budget)
    excess = paid - mean_best_loss(rules, prior, budget)
    if question.objective == LEAVE_ONE_OUT and rules.deterministic and rules.among != GIVEN:
        return round_up(rules.task.loss, excess * (m + 1)) / (m + 1)
    return excess


def worst_case(
    question: Question, learner: Learner, cells: object, m: int, claim: Fraction, budget: Budget
) -> Fraction:
    """The upper bound that the learner and its cells prove."""
    rules, objective, epsilon, _ = question
    task = rules.task
    entries = entries_of(learner)
    if objective == LEAVE_ONE_OUT:
        need(cells is None, "with leave-one-out the cells must be null")
        error, _ = worst_error(task, m + 1, entries, budget)
        return error

    @cache  # roots mostly have one shape
    def simplex_on(corners: int) -> Simplex:
        return Simplex(corners, m + 1 if objective == RISK else m, budget)

    bounds = []
    for hypothesis, corners, tree in read_cells(cells, task, objective, budget):
        simplex = simplex_on(len(corners))
        if epsilon is None:
            excess, one = excess_risk(task.loss, entries, hypothesis, corners, simplex)
            polynomials = [excess]
            counted = [1] * tree.count(None)
        else:
            chances, one = chances_of_drawing(task.loss, learner, corners, simplex)
            polynomials = list(chances.values())
            root = [  # on a realizable cell the best hypothesis pays nothing
                Corner(losses, rules.hypotheses.prices(x, y) if task.agnostic else [0], 0)
                for (x, y), losses in zip(corners, zip(*chances, strict=True), strict=True)
            ]
            counted = failing_on_leaves(tree, root, task.loss, epsilon, budget)
        bounds.append(bound_on_leaves(simplex, assemble(tree, counted), polynomials, one, claim))
    return max(bounds)


def check_result(fields: Mapping[str, object], m: int, question: Question, budget: Budget) -> Json:
    """The bounds at m examples, provided that they imply those that the file claims."""
    rules = question.rules
    stated_lower = read_fraction(fields["lower"], "a lower bound", budget)
    stated_upper = read_fraction(fields["upper"], "an upper bound", budget)
    claimed = read_optional(fields["claimed"], "a claimed bound", budget)
    whole = question.objective == FAILURE or rules.among in (PROPER, ERM)
    learner = read_learner(fields["learner"], rules, m, whole, budget)
    prior = read_prior(fields["prior"], rules.task, budget)

    lower = bayes_value(question, learner, prior, m, budget)
    if lower < stated_lower:
        raise Invalid(f"the prior gives {roughly(lower)}, less than {roughly(stated_lower)}")
    upper = worst_case(question, learner, fields["cells"], m, stated_upper, budget)
    if upper > stated_upper:
        raise Invalid(f"the learner gives {roughly(upper)}, more than {roughly(stated_upper)}")
    if claimed is not None:
        need(rules.deterministic, "only a deterministic optimum may have a claimed bound")
        need(claimed > stated_lower, "the claimed bound is not above the lower one")
        need(claimed <= upper, "the learner beats the claimed bound")

    suffices = None
    if question.delta is not None and not lower <= question.delta < upper:
        suffices = upper <= question.delta
    budget.spend(1, length(lower) + length(upper) + length(question.delta or Fraction()))
    return {
        "examples": m,
        "value": str(upper) if lower == upper else None,
        "lower": str(lower),
        "upper": str(upper),
        "unproved": str(claimed) if claimed is not None and claimed > lower else None,
        "suffices": suffices,
    }


def sample_complexity(question: Question, results: Sequence[Json]) -> Json | None:
    """The range of the least m at which the best learner fails with a chance of at most delta.

    A randomized learner may drop one example at random, so that chance never rises with m. For
    other learners the verdict says only what each size shows.
    """
    if question.delta is None or question.rules.among != ALL or question.rules.deterministic:
        return None
    too_few = [result["examples"] for result in results if result["suffices"] is False]
    enough = [result["examples"] for result in results if result["suffices"]]
    return {"lower": max(too_few, default=-1) + 1, "upper": min(enough, default=None)}


def check_game(file: Mapping[str, object], version: int, budget: Budget) -> Json:
    """Bounds on the best worst case among some learners, at each of some numbers of examples."""
    require_keys(file, HEAD_KEYS | TASK_KEYS | GAME_KEYS, "the game")
    question = read_question(file, budget)
    results: dict[int, Json] = {}
    for item in read_list(file["results"], "the results"):
        fields = read_mapping(item, "a result")
        require_keys(fields, RESULT_KEYS, "a result")
        m = read_integer(fields["examples"], "examples", 0)
        need(m not in results, "the results repeat a number of examples")
        try:
            results[m] = check_result(fields, m, question, budget)
        except Invalid as error:
            raise Invalid(f"at m = {quote(m)}, {error}") from None
    need(results, "there is no result")
    ascending = [results[m] for m in sorted(results)]
    return {
        "task": describe(question.rules.task),
        "question": {
            "objective": question.objective,
            "among": question.rules.among,
            "deterministic": question.rules.deterministic,
            "epsilon": text_of(question.epsilon),
            "delta": text_of(question.delta),
        },
        "results": ascending,
        "sample_complexity": sample_complexity(question, ascending),
    }


# 14. The verdict

FORMATS = {  # each with its check and its latest version
    "oig-certificate": (check_certificate, 3),
    "oig-graph-certificate": (check_graph_certificate, 1),
    "oig-orientation": (check_orientation, 2),
    "oig-table": (check_table, 2),
    "oig-game": (check_game, 1),
}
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
    if not isinstance(form, str) or form not in FORMATS:
        raise Invalid("this is neither a certificate, an orientation, a table nor a game")
    version = read_integer(file.get("version"), "the version", 1)
    check_format, latest = FORMATS[form]
    need(version <= latest, "this format version needs a later checker")
    return {"format": form, **check_format(file, version, budget)}


def check(data: bytes, *, limited: bool = True) -> Json:
    """`valid`, with either the `reason` why not, or the `task` and what was proved of it.

    Raises `TooCostly` if the file is nested too deeply or, when `limited`, outruns its budget.
    """
    budget = Budget(sys.maxsize, sys.maxsize)
    if limited:
        budget = Budget(FREE_STEPS + STEPS_PER_BYTE * len(data), LAYER_BYTES)
    with exact_and_quick():
        try:
            return {"valid": True, **check_file(data, budget)}
        except Invalid as error:
            return {"valid": False, "reason": str(error)}
        except RecursionError:
            raise TooCostly("it is nested too deeply") from None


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
