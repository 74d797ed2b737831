"""Checkpoints of earlier format versions, brought up to the present one."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

Document = dict[str, Any]
"""A JSON object, as the file held it."""

# Version 1 took `and` and `or` for truth values even inside arithmetic, and got some powers wrong.
_MISREAD = re.compile(r"\^|\*\*|\(.*\b(and|or)\b", re.DOTALL)
_MISREAD_AS_A_VALUE = re.compile(r"\b(and|or)\b")
_TRUTH_VALUES = {"True": True, "False": False}
# In version 3: the points and labels of the grown censuses, and the default number of samples.
_GROWN = {(1, 3), (1, 4), (1, 5), (2, 3), (2, 4), (2, 5), (3, 3)}
_SAMPLES = 200


def _checkpoint_from_1(document: Document) -> None:
    """Version 2 names its fields, tells a sample from a proof, and drops misread expressions."""
    command, *job = document["job"]
    shards = document["shards"]
    if command == "verify":
        document["shards"] = {number: _verify_part(shard) for number, shard in shards.items()}
    elif command == "search" and _was_misread(job[0]):
        document["shards"] = {}
    elif command == "search":
        document["shards"] = {number: _search_part(shard) for number, shard in shards.items()}


def _was_misread(questions: list[str | None]) -> bool:
    where, claim, maximize = (question or "" for question in questions)
    if any(_MISREAD.search(text) for text in (where, claim, maximize)):
        return True
    return _MISREAD_AS_A_VALUE.search(maximize) is not None


def _search_part(shard: Document) -> Document:
    visited, visited_labelled, passed, passed_labelled, failures = shard["counts"]
    return {
        "visited": {"classes": visited, "labelled": visited_labelled},
        "passed": {"classes": passed, "labelled": passed_labelled},
        "failures": failures,
        "find": None if shard["found"] is None else _find(shard["found"]),
    }


def _find(found: Document) -> Document:
    negated_low, size = found["rank"]
    quantities = found["quantities"]
    return {
        "value": _with_low_end(found.get("best", "0"), -Fraction(negated_low)),
        "size": int(size),
        "instance": {"rows": found["rows"], "arguments": found["arguments"]},
        "measures": {name: _TRUTH_VALUES.get(text, text) for name, text in quantities.items()},
    }


def _with_low_end(number: str, low: Fraction) -> str:
    """Version 1 rounded an enclosure, and kept beside it the low end by which shards compete."""
    if not number.startswith("["):
        return number
    _, high = number.strip("[]").split(", ")
    return f"[{low}, {high}]"


def _verify_part(shard: Document) -> Document:
    return {
        "visited": {"classes": shard["classes"], "labelled": shard["labelled"]},
        "judgements": {name: _judgement(found) for name, found in shard["found"].items()},
        "skipped": shard["skipped"],
    }


def _judgement(found: Document) -> Document:
    methods = found["methods"]
    is_simulated = any("simulated" in method for method in methods)
    is_sampled = any("sampled" in method for method in methods)
    tightest = {
        claim: {"rank": _rank(rank), "check": _check(check, is_simulated)}
        for claim, (rank, check) in found["checks"].items()
    }
    return {
        "instances": found["instances"],
        "failures": found["failures"],
        "methods": methods,
        "sampled": is_simulated or is_sampled,
        "tightest": tightest,
        "ratio": None if found["ratio"] is None else _ratio(found["ratio"]),
    }


def _rank(rank: list[str]) -> Document:
    survives, failing_size, vacuous, is_one_row, slack, size = map(Fraction, rank)
    return {
        "survives": bool(survives),
        "failing_size": int(failing_size),
        "vacuous": bool(vacuous),
        "is_one_row": bool(is_one_row),
        "slack": repr(float(slack)),
        "size": int(size),
    }


def _check(check: Document, is_simulated: bool) -> Document:
    kept = ("claim", "vacuous", "reading", "note", "rows", "arguments")
    return {key: check[key] for key in kept} | {
        "holds": check["holds"] and not is_simulated,
        "fails": not check["holds"],
        "left_value": check["left"],
        "right_value": check["right"],
        "slack_value": check["slack"],
        "agnostic": "Φ" in check["claim"],
    }


def _ratio(ratio: Document) -> Document:
    value = _with_low_end(ratio["value"], Fraction(ratio["low"]))
    return {"value": value, "arguments": ratio["arguments"]}


def _checkpoint_from_2(document: Document) -> None:
    """Version 3 has small multiclass censuses up to symmetry. Their old shards are of no use."""
    job = document["job"]
    if job[0] in ("search", "verify") and _is_now_grown(job[2]):
        job[2]["within"] = "all"
        document["shards"] = {}


def _is_now_grown(request: Document) -> bool:
    shape = (request["points"], len(request["labels"]))
    return bool(request["up_to_symmetry"]) and request["samples"] == _SAMPLES and shape in _GROWN


CHECKPOINT_STEPS: dict[int, Callable[[Document], None]] = {
    1: _checkpoint_from_1,
    2: _checkpoint_from_2,
}
"""For each old version, what changes a checkpoint into one of the next."""
