"""The tables of docs/benchmarks.md on what annealing and CP-SAT must find."""

import time
from fractions import Fraction

import oig
from benchmarks.timing import duration, heading, row, timed

SEEDS = (101, 102, 103)
THREE = (0, 1, 2)
# By VC dimension, from the census: oig search --points 5 --where "vc == 2" --maximize density
FIVE_POINTS = {
    "density": ["0", "5/6", "25/16", "55/26", "75/31", "5/2"],
    "agnostic": ["0", "11/8", "2", "37/16", "79/32", "5/2"],
}


def annealing():
    yield heading("search", "target", "found", "seeds", "slowest")
    asked = {"labels": THREE, "where": "natarajan == 2", "claim": "density <= 1"}
    runs, seconds = seeded(6, asked, SEEDS)
    assert all(found.verdict == "fails" for found in runs)
    rows = max(len(found.example) for found in runs)
    title = "6 points, 3 labels, Natarajan 2: `density <= 1`"
    yield row(title, "fails", f"fails, on {rows} rows", len(runs), duration(seconds))

    asked = {"where": "vc == 2", "maximize": "density"}
    yield reaches("8 points, VC 2: `density`", Fraction(64, 37), 8, asked, SEEDS)
    asked = {"labels": THREE, "where": "natarajan == 1", "maximize": "density"}
    yield reaches("4 points, 3 labels, Natarajan 1: `density`", 1, 4, asked, SEEDS)

    for value, maxima in FIVE_POINTS.items():
        for vc, target in enumerate(map(Fraction, maxima)):
            asked = {"where": f"vc == {vc}", "maximize": value}
            yield reaches(f"5 points, VC {vc}: `{value}`", target, 5, asked, SEEDS[:1])


def reaches(title, target, points, asked, seeds):
    runs, seconds = seeded(points, asked, seeds)
    least = min(found.best for found in runs)
    assert least >= target, f"{title}: {least} is short of {target}"
    return row(title, target, least, len(runs), duration(seconds))


def seeded(points, asked, seeds):
    """Each seed's result, and the longest time."""
    runs = []
    slowest = 0.0
    for seed in seeds:
        start = time.perf_counter()
        runs.append(oig.search(points, method="anneal", seed=seed, **asked))
        slowest = max(slowest, time.perf_counter() - start)
    return runs, slowest


def sat():
    yield heading("points", "CP-SAT's answer", "time")
    where = "vc <= 3 and least_teaching >= 5"
    for points in (8, 9, 10, 12):
        seconds, found = timed(
            lambda n=points: oig.search(n, where=where, method="sat", symmetry="cyclic"), 0
        )
        assert (found.example is not None) == (points == 12)
        answer = f"a class of {len(found.example)} rows" if found.example else "none"
        yield row(points, answer, duration(seconds))
