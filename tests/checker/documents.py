"""Small certificates and tables, written without the solver."""

import json
import string

from tests.test_checker import STORED


def task(rows, labels="01", agnostic=False, loss=None, list_size=1):
    return {
        "version": 1,
        "points": [f"x{x + 1}" for x in range(len(rows[0]))],
        "labels": [str(label) for label in labels],
        "hypotheses": [[str(label) for label in row] for row in rows],
        "agnostic": agnostic,
        "loss": loss and [[str(price) for price in row] for row in loss],
        "list_size": list_size,
    }


def claim(lower, upper):
    met = lower == upper
    return {
        "value": str(upper) if met else None,
        "lower": str(lower),
        "upper": str(upper),
        "status": "certified" if met else "bounded",
    }


def solution(lower, upper, witness, orientation):
    return claim(lower, upper) | {"engine": "none", "witness": witness, "orientation": orientation}


def certificate(task, sample, **solutions):
    return {"format": "oig-certificate", **task, "sample": sample, **solutions}


def second_version(document, **evidence):
    """A certificate with its rows as strings, and with this evidence or else its edges."""
    digits = dict(zip(document["labels"], string.digits + string.ascii_lowercase, strict=False))
    rows = ["".join(digits.get(label, "*") for label in row) for row in document["hypotheses"]]
    solutions = {
        kind: document[kind] | {"evidence": evidence.get(kind, "edges")}
        for kind in ("fractional", "integral")
        if kind in document
    }
    return document | {"version": 2, "hypotheses": rows, **solutions}


def rounding(lower, upper):
    status = "formula" if lower == upper else "bounded"
    return solution(lower, upper, None, None) | {"status": status, "evidence": "rounding"}


def table(task, n, error, entries):
    claims = {"learner": "any", "deterministic": False, "error": str(error)}
    return {"format": "oig-table", **task, "n": n, **claims, "entries": entries}


def one_edge():
    """Two hypotheses that differ at x2. The optima are 1/2 and 1."""
    return certificate(
        task(["00", "01"]),
        ["x1", "x2"],
        fractional=solution("1/2", "1/2", [[0, 1], [1, 1]], [[1, 0, {"0": "1/2", "1": "1/2"}]]),
        integral=solution(1, 1, [[0, 1], [1, 1]], [[1, 0, {"1": "1"}]]),
    )


def no_edge(labels):
    """One hypothesis on one point, over these labels."""
    return certificate(task([labels[:1]], labels), ["x1"], fractional=solution(0, 0, [[0, 1]], []))


def with_matrix():
    return json.loads((STORED / "certificate-1.json").read_text())


def stored_table():
    return json.loads((STORED / "table-1.json").read_text())


def changed(document, changes):
    """The document with a new value at each path, such as `integral.witness.0`."""
    for path, value in changes.items():
        node = document
        *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
        for step in way:
            node = node[step]
        node[last] = value
    return document
