"""Re-check an oig certificate or lookup table, with the standard library alone.

    python checker.py FILE

It shares no code with the solver. From a certificate it takes the class and the sample, rebuilds
the graph, and recomputes the upper bound from the orientation and the lower bound from the witness.
A table is scored on every labelled sample. Exit status: 0 valid, 1 invalid, 2 unreadable.
"""

import gc
import json
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

Word = tuple[int, ...]  # labels as indices; the index past the last label is the undefined one


class Invalid(Exception):
    """The file does not prove what it says."""


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


@lru_cache(maxsize=1 << 16)
def exact(text: str) -> Fraction:
    need(re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text), f"{text!r} is not a fraction")
    return Fraction(text)


def whole(value: Any, low: int, high: float = math.inf) -> int:
    need(type(value) is int and low <= value < high, f"{value!r} is not an integer in range")
    return int(value)


def numbered(names: Any) -> dict[str, int]:
    need(type(names) is list and all(type(name) is str for name in names), "names are strings")
    need(0 < len(names) == len(set(names)), "names must be distinct, and at least one")
    return {name: i for i, name in enumerate(names)}


class Task:
    """The class and the rules. Losses are integers, in multiples of 1 / `scale`."""

    def __init__(self, file: dict[str, Any]) -> None:
        self.points, self.labels = numbered(file["points"]), numbered(file["labels"])
        self.k, self.agnostic = len(self.labels), file["agnostic"]
        need(type(self.agnostic) is bool and "*" not in self.labels, "the setting is malformed")
        code = self.labels | {"*": self.k}
        self.rows = [tuple(code[label] for label in row) for row in file["hypotheses"]]
        need({len(row) for row in self.rows} == {len(self.points)}, "the class is not a table")
        self.list_size, self.scale = whole(file["list_size"], 1), 1
        self.matrix: list[list[int]] | None = None
        if file["loss"] is not None:
            matrix = [[exact(loss) for loss in row] for row in file["loss"]]
            need([len(row) for row in matrix] == [self.k] * self.k, "the loss is not square")
            need(all(min(row) == row[a] == 0 for a, row in enumerate(matrix)), "it is not a loss")
            need(self.list_size == 1, "lists go with the 0-1 loss only")
            self.scale = math.lcm(*(loss.denominator for row in matrix for loss in row))
            self.matrix = [[int(loss * self.scale) for loss in row] for row in matrix]
            self.matrix.append([max(column) for column in zip(*self.matrix, strict=True)])

    def loss(self, predicted: int, true: int) -> int:
        return int(predicted != true) if self.matrix is None else self.matrix[predicted][true]

    def law(self, predict: dict[str, str], q: int) -> dict[int, int]:
        """A prediction's probabilities, times their common denominator q."""
        ratios = ((self.labels[y], exact(p)) for y, p in predict.items())
        law = {y: p.numerator * (q // p.denominator) for y, p in ratios}
        need(all(0 <= share <= q for share in law.values()), "a probability is outside [0, 1]")
        total = sum(law.values())
        need(total <= q * self.list_size, "probabilities add up to too much")
        need(total == q or self.list_size > 1, "probabilities do not add up to 1")
        return law

    def paid(self, law: dict[int, int], q: int, true: int) -> int:
        if self.matrix is None:
            return q - law.get(true, 0)
        return sum(share * self.matrix[y][true] for y, share in law.items())


def denominator(predictions: Iterator[dict[str, str]]) -> int:
    return math.lcm(*{exact(p).denominator for law in predictions for p in law.values()})


def build(task: Task, sample: list[int], listed: int) -> tuple[list[int], dict[Any, Any]]:
    """The vertices' credits, in lexicographic order, and the edges by slot and first member."""
    n, k = len(sample), task.k
    credits = {tuple(row[x] for x in sample): 0 for row in task.rows}
    if task.agnostic:
        need(k == 1 or (n < 64 and n * k ** (n - 1) == listed), "the graph has other edges")
        for i in range(n):  # free one slot after another, keeping the least loss
            freed: dict[Word, int] = {}
            for word, credit in credits.items():
                for y in range(k):
                    other, cost = (*word[:i], y, *word[i + 1 :]), credit + task.loss(word[i], y)
                    freed[other] = min(cost, freed.get(other, cost))
            credits = freed
    words = sorted(word for word in credits if k not in word)
    need(words, "no hypothesis is defined on the sample")
    # Two vertices share an edge if their numbers in base k are equal once one slot is zeroed.
    places, numbers, lines = [k ** (n - 1 - i) for i in range(n)], {}, defaultdict(list)
    for v, word in enumerate(words):
        nonzero = [(i, y) for i, y in enumerate(word) if y]
        numbers[number := sum(y * places[i] for i, y in nonzero)] = v
        for i, y in nonzero:
            lines[i, number - y * places[i]].append((v, y))
    for (_, zeroed), members in lines.items():
        if zeroed in numbers:
            members.insert(0, (numbers[zeroed], 0))
    edges = {(i, members[0][0]): members for (i, _), members in lines.items() if len(members) > 1}
    return [credits[word] for word in words], edges


def bounds(task: Task, credits: list[int], edges: Any, part: Any, integral: bool) -> list[Fraction]:
    """What the witness proves from below, and the orientation from above."""
    oriented = {(whole(i, 0), whole(v, 0)): predict for i, v, predict in part["orientation"]}
    need(len(oriented) == len(part["orientation"]), "an edge is oriented twice")
    need(oriented.keys() == edges.keys(), "the oriented edges are not the graph's edges")
    q = denominator(iter(oriented.values()))
    need(q == 1 or not integral, "the integral orientation is randomized")
    weights = {whole(v, 0, len(credits)): whole(weight, 1) for v, weight in part["witness"]}
    need(0 < len(weights) == len(part["witness"]), "the witness is empty or repeats a vertex")

    load = [-credit * q for credit in credits]
    least = -sum(weight * credits[v] for v, weight in weights.items())
    for edge, members in edges.items():
        law = task.law(oriented[edge], q)
        for v, y in members:
            load[v] += task.paid(law, q, y)
        weighted = [(weights[v], y) for v, y in members if v in weights]
        if task.matrix is None:  # the best list holds the heaviest members
            least += sum(weight for weight, _ in sorted(weighted)[: -task.list_size])
        else:
            least += min(sum(w * task.loss(a, y) for w, y in weighted) for a in range(task.k))
    lower = Fraction(least, sum(weights.values()))
    if integral:  # every load is then a multiple of the losses' greatest common divisor
        step = math.gcd(*(loss for row in task.matrix or [[1]] for loss in row)) or 1
        lower = Fraction(math.ceil(lower / step) * step)
    return [lower / task.scale, Fraction(max(load), q * task.scale)]


def check_certificate(file: dict[str, Any]) -> dict[str, Any]:
    task, kinds = Task(file), [kind for kind in ("fractional", "integral") if kind in file]
    sample = [task.points[point] for point in file["sample"]]
    need(sample and kinds, "there is no sample, or no solution")
    credits, edges = build(task, sample, len(file[kinds[0]]["orientation"]))
    report: dict[str, Any] = {"n": len(sample), "vertices": len(credits), "edges": len(edges)}
    for kind in kinds:
        part = file[kind]
        lower, upper = bounds(task, credits, edges, part, kind == "integral")
        said_lower, said_upper, status = exact(part["lower"]), exact(part["upper"]), part["status"]
        need(upper <= said_upper, f"the {kind} orientation gives {upper}, not {said_upper}")
        need(said_lower <= upper, f"the {kind} orientation beats the lower bound {said_lower}")
        unproved = status == "claimed" and kind == "integral" and said_lower == said_upper
        need(not unproved or task.matrix, "under the 0-1 loss every optimum has a witness")
        need(unproved or lower >= said_lower, f"the {kind} witness gives {lower}, not {said_lower}")
        met = said_lower == said_upper
        need(unproved or status == ("certified" if met else "bounded"), "the status is wrong")
        value = None if part["value"] is None else exact(part["value"])
        need(value == (said_upper if met else None), f"the {kind} value is not that of its bounds")
        report[kind] = {
            "value": str(upper) if lower == upper else None,
            "lower": str(lower),
            "upper": str(upper),
            "status": "certified" if lower == upper else "bounded",
            "unproved": str(said_lower) if lower < said_lower else None,
        }
    return report


def check_table(file: dict[str, Any]) -> dict[str, Any]:
    task, n, entries = Task(file), whole(file["n"], 1), file["entries"]
    q, laws = denominator(entry["predict"] for entry in entries), {}
    for entry in entries:
        train = tuple(sorted((task.points[x], task.labels[y]) for x, y in entry["train"]))
        need(len(train) == n - 1, f"an entry does not have {n - 1} training examples")
        laws[train, task.points[entry["test"]]] = task.law(entry["predict"], q)
    need(0 < len(laws) == len(entries), "the table is empty or repeats an entry")
    need(q == 1 or not file["deterministic"], "the deterministic table is randomized")

    # Walk through the sorted multisets, with each hypothesis's loss so far.
    examples = [(x, y) for x in range(len(task.points)) for y in range(task.k)]
    loss = task.loss if task.agnostic else lambda predicted, true: int(predicted != true)
    costs = [[loss(row[x], y) for row in task.rows] for x, y in examples]
    worst, samples = None, 0
    todo: list[tuple[Any, int, list[int]]] = [((), 0, [0] * len(task.rows))]
    while todo:
        sample, start, losses = todo.pop()
        if len(sample) < n:
            for i in range(start, len(examples)):
                more = [a + b for a, b in zip(losses, costs[i], strict=True)]
                if task.agnostic or 0 in more:
                    todo.append(((*sample, examples[i]), i, more))
            continue
        total = -min(losses) * q
        for (x, y), copies in Counter(sample).items():
            i = sample.index((x, y))
            law = laws.get((sample[:i] + sample[i + 1 :], x))
            need(law is not None, "an entry is missing")
            total += copies * task.paid(law or {}, q, y)
        worst, samples = total if worst is None else max(worst, total), samples + 1
    need(worst is not None, "there is no sample to score")
    error = Fraction(worst or 0, n * q * task.scale)
    need(error == exact(file["error"]), f"the entries give the error {error}, not {file['error']}")
    return {"n": n, "entries": len(laws), "samples": samples, "error": str(error)}


def check(data: bytes) -> dict[str, Any]:
    """`valid`, with either the `reason` why not or what was proved."""
    checks = {"oig-certificate": check_certificate, "oig-table": check_table}
    sys.set_int_max_str_digits(0)
    gc.disable()  # nothing here is cyclic, and collecting would double the time
    try:
        file = json.loads(data)
        form = file.get("format") if isinstance(file, dict) else None
        need(form in checks, "this is neither a certificate nor a table")
        need(whole(file["version"], 1) == 1, "this format version needs a later checker")
        return {"valid": True, "format": file["format"], **checks[file["format"]](file)}
    except Invalid as error:
        return {"valid": False, "reason": str(error)}
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        return {"valid": False, "reason": f"the file is malformed: {error!r}"}
    finally:
        gc.enable()


if __name__ == "__main__":
    try:
        (path,) = sys.argv[1:]
        verdict = check(Path(path).read_bytes())
    except (OSError, RecursionError, ValueError) as problem:
        print(f"usage: python checker.py FILE ({problem})", file=sys.stderr)
        sys.exit(2)
    print(json.dumps(verdict, indent=1))
    sys.exit(0 if verdict["valid"] else 1)
