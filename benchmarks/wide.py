"""Every command and its Python twin: small, large, and with about ten times the work of large."""

import contextlib
import shlex
import tempfile
from functools import cache, partial
from pathlib import Path

import networkx as nx
import numpy as np

import oig
from benchmarks.timing import command, duration, heading, row, timed
from oig.pac import guarantees

load = oig.load
EDGES = (20, 200_000, 2_000_000)


def _solve(graph):
    return oig.orient(graph, True), oig.orient(graph)


def _certify(source, path="python.json"):
    graph = oig.realizable_graph(load(source))
    oig.write_certificate(path, graph, *_solve(graph))


def _certify_levels(graph):
    oig.write_certificate("python.json", graph, *_solve(graph), oig.decompose(graph))


def _risk(H, examples):
    return oig.risk_law(oig.optimal_learner(H), oig.Distribution.uniform(H), examples)


def _table(n):
    return oig.lookup_table(oig.optimal_learner(load("intervals:9")), n)


# The command, with {} for each of the three values, and the same job in Python.
JOBS = [
    ("solve ball:{},3", (9, 90, 160), lambda m: _solve(oig.realizable_graph(load(f"ball:{m},3")))),
    (
        "solve thresholds:{}",
        (9, 3000, 9500),
        lambda m: _solve(oig.realizable_graph(load(f"thresholds:{m}"))),
    ),
    (
        "solve random:{},50,7 --agnostic",
        (9, 23, 26),
        lambda m: _solve(oig.agnostic_graph(load(f"random:{m},50,7"))),
    ),
    (
        "solve thresholds:3 --agnostic --sample x1:{0},x2:{0},x3:{0}",
        (9, 100, 180),
        lambda c: _solve(oig.agnostic_graph(load("thresholds:3"), f"x1:{c},x2:{c},x3:{c}")),
    ),
    (
        "solve rows{}.csv",
        (20, 20_000, 200_000),
        lambda r: _solve(oig.realizable_graph(load(f"rows{r}.csv"))),
    ),
    ("solve ball:{0},3 --certificate c{0}.json", (9, 50, 108), lambda m: _certify(f"ball:{m},3")),
    ("check c{}.json", (9, 50, 108), None),
    (
        "graph ball:{0},3 -o g{0}.graph",
        (9, 70, 150),
        lambda m: oig.write_graph(oig.realizable_graph(load(f"ball:{m},3")), "python.graph"),
    ),
    ("orient g{}.graph", (9, 70, 150), lambda m: _solve(oig.read_graph(f"g{m}.graph"))),
    (
        "orient e{0}.edges -o o{0}.csv",
        EDGES,
        lambda m: oig.write_orientation(_solve(oig.read_graph(f"e{m}.edges"))[1], "out.csv"),
    ),
    (
        "orient e{0}.edges --levels --certificate l{0}.json",
        EDGES,
        lambda m: _certify_levels(oig.read_graph(f"e{m}.edges")),
    ),
    ("check l{}.json", EDGES, None),
    (
        "orient w{}.edges --weighted --repeats sum",
        EDGES,
        lambda m: oig.orient(
            oig.read_graph(f"w{m}.edges", weight=True, repeats="sum"), weight=True
        ),
    ),
    (
        "orient e{0}.edges --validate o{0}.csv",
        EDGES,
        lambda m: oig.validate_orientation(oig.read_graph(f"e{m}.edges"), f"o{m}.csv"),
    ),
    (
        "solve intervals:{},2 --levels",
        (6, 30, 54),
        lambda m: oig.decompose(oig.realizable_graph(load(f"intervals:{m},2"))),
    ),
    (
        "solve intervals:{} --certificate proof.lean",
        (3, 8, 16),
        lambda m: _certify(f"intervals:{m}", "python.lean"),
    ),
    ("info random:16,{},7", (9, 300, 3000), lambda r: oig.info(load(f"random:16,{r},7")).entries),
    (
        "verify lemma19 lemma7 --class intervals:{}",
        (4, 14, 17),
        lambda m: oig.verify(["lemma19", "lemma7"], load(f"intervals:{m}")),
    ),
    (
        "search --points {} --where 'vc == 2' --maximize density",
        (3, 4, 5),
        lambda n: oig.search(n, where="vc == 2", maximize="density"),
    ),
    (
        "rate random:{},30,7 --n 1..5",
        (6, 14, 22),
        lambda m: oig.error_rates(load(f"random:{m},30,7"), range(1, 6)),
    ),
    (
        "rate random:6,12,7 --agnostic --n {}",
        (3, 11, 18),
        lambda n: oig.error_rate(load("random:6,12,7"), n, True),
    ),
    (
        "rate intervals:12 --agnostic --n 1..{} -o rates.tex",
        (3, 12, 18),
        lambda n: oig.write_results(
            oig.error_rates(load("intervals:12"), range(1, n + 1), True), "python.tex"
        ),
    ),
    (
        "rate intervals:8 --among proper --n {}",
        (2, 4, 6),
        lambda n: oig.error_rate(load("intervals:8"), n, among="proper"),
    ),
    (
        "rate intervals:8 --among erm --n {}",
        (2, 4, 6),
        lambda n: oig.error_rate(load("intervals:8"), n, among="erm"),
    ),
    (
        "risk thresholds:{} --examples 5",
        (3, 11, 18),
        lambda m: _risk(load(f"thresholds:{m}"), 5),
    ),
    (
        "score intervals:9 --learner erm --n {}",
        (2, 4, 6),
        lambda n: oig.score(load("intervals:9"), "erm", n),
    ),
    (
        "export intervals:9 --n {0} -o t{0}.json",
        (2, 5, 7),
        lambda n: oig.export(_table(n), "python.json"),
    ),
    ("check t{}.json", (2, 5, 7), None),
    (
        "predict t{}.json --at x9 --train {train}",
        (2, 5, 7),
        lambda n: oig.load_table(f"t{n}.json").predict([("x1", 0)] * (n - 1), "x9"),
    ),
    (
        "pac intervals:30 --delta 0.05 --trials 20 --epsilon {}",
        (0.5, 0.02, 0.002),
        lambda e: oig.pac_experiment(load("intervals:30"), e, 0.05, trials=20),
    ),
    (
        "pac intervals:30 --agnostic --delta 0.05 --trials 20 --epsilon {}",
        (0.5, 0.2, 0.063),
        lambda e: oig.pac_experiment(load("intervals:30"), e, 0.05, True, trials=20),
    ),
    (
        "pac halfspaces:p{}.csv --delta 0.1 --epsilon 0.1 --plan-only",
        (9, 60, 130),
        lambda m: oig.proven_rate(oig.halfspaces(f"p{m}.csv")),
    ),
    (
        "draw intervals:{} -o i.svg",
        (2, 6, 20),
        lambda m: oig.draw(oig.realizable_graph(load(f"intervals:{m}")), "i.svg"),
    ),
    (
        "bench uniform --engine push --sizes {}",
        (1000, 300_000, 3_000_000),
        lambda m: oig.benchmark("uniform", ["push"], sizes=[m]),
    ),
]


@cache
def _input(kind, size):
    rng = np.random.default_rng(size)
    if kind == "examples":
        return oig.Distribution.uniform(H, "last").draw(size, rng)
    return nx.gnm_random_graph(size // 5, size, 7) if kind == "graph" else rng.random((size, 3))


def _predicts(learner):
    return lambda m: learner().predictor(_input("examples", m), 0)


H = load("intervals:30")
RATE, SMALL = oig.proven_rate(H), oig.Distribution.uniform(load("thresholds:5"))
EXAMPLES = (10, 100_000, 1_000_000)

# What has no command of its own. The learners are for `intervals:30`.
FUNCTIONS = {
    "`from_masks`, N rows": (EXAMPLES, lambda r: oig.HypothesisClass.from_masks(range(r), 30)),
    "`from_sets`, N rows": (
        EXAMPLES,
        lambda r: oig.HypothesisClass.from_sets({i % 31, i % 37, i % 41, i % 43} for i in range(r)),
    ),
    "`stumps`, N points": ((10, 1000, 3000), lambda m: oig.stumps(_input("points", m))),
    "`orient`, networkx, N edges": (
        (50, 100_000, 1_000_000),
        lambda m: oig.orient(_input("graph", m)),
    ),
    "`to_networkx`, `ball:N,3`": (
        (9, 30, 64),
        lambda m: oig.realizable_graph(load(f"ball:{m},3")).to_networkx(),
    ),
    "`densest_subset`, the N-cube": (
        (4, 5, 6),
        lambda n: oig.densest_subset(oig.agnostic_graph(load(f"intervals:{n}"))),
    ),
    "`sample_complexity`, ε = 1/N": (
        (10, 1000, 10_000),
        lambda m: oig.sample_complexity(load("intervals:9"), f"1/{m}"),
    ),
    "`optimal_learner`, N examples": (EXAMPLES, _predicts(lambda: oig.optimal_learner(H))),
    "the same, agnostic": (EXAMPLES, _predicts(lambda: oig.optimal_learner(H, True))),
    "its `predict_proba`, N distinct points": (
        (5, 17, 20),
        lambda n: oig.optimal_learner(H, True).predict_proba([(x, 0) for x in H.points[1:n]], "x1"),
    ),
    "`erm`, N examples": (EXAMPLES, _predicts(lambda: oig.erm(H))),
    "`subsampled` `hedge`, N examples": (
        EXAMPLES,
        _predicts(lambda: oig.subsampled(oig.hedge(H), 9)),
    ),
    "`plan` and `plan_for`, ε = 1/N": (
        (10, 1000, 10_000),
        lambda m: oig.plan_for(oig.plan(f"1/{m}", 0.05, RATE).examples, 0.05, RATE),
    ),
    "`algorithm1`, ε = 1/N": (
        (10, 1000, 10_000),
        lambda m: oig.algorithm1(
            oig.optimal_learner(H), _input("examples", 10**6), f"1/{m}", 0.05, RATE
        ),
    ),
    "`algorithm2`, ε = 1/N": (
        (2, 10, 32),
        lambda m: oig.algorithm2(
            oig.hedge(H), _input("examples", 10**6), f"1/{m}", 0.05, oig.proven_rate(H, True)
        ),
    ),
    "`erm_failure`, N examples": ((5, 35, 64), lambda m: oig.erm_failure(SMALL, m, 0.1)),
}


def _afresh(job, values):
    """Each value's time in Python, with nothing remembered from the warm-up."""

    def run(value):
        guarantees.quick_vc.cache_clear()
        return job(value)

    return ", ".join(duration(timed(partial(run, value), 1, 10)[0]) for value in values)


def functions():
    yield heading("function", "for", "time")
    for name, (values, job) in FUNCTIONS.items():
        yield row(name, ", ".join(map(str, values)), _afresh(job, values))


def wide():
    yield heading("command", "for", "through the command", "in Python")
    rng = np.random.default_rng(7)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for rows in (20, 20_000, 200_000):
            np.savetxt(f"rows{rows}.csv", load(f"random:19,{rows},7").table, "%d", ",")
        for edges in EDGES:
            ends = rng.integers(edges // 4, size=(edges, 2))
            np.savetxt(f"e{edges}.edges", ends, "%d")
            np.savetxt(
                f"w{edges}.edges", np.column_stack([ends, rng.integers(1, 100, edges)]), "%d"
            )
        for points in (9, 60, 130):
            np.savetxt(f"p{points}.csv", rng.random((points, 2)), "%.4f", ",")
        Path("warm.edges").write_text("\n".join(nx.generate_edgelist(nx.wheel_graph(40_000))))
        command(["orient", "warm.edges"], folder=folder)
        for template, values, twin in JOBS:
            train = {v: ",".join(["x1=0"] * min(int(v) - 1, 9)) for v in values}
            commands = (shlex.split(template.format(v, train=train[v])) for v in values)
            shell = (min(command(words, folder=folder)[0] for _ in range(2)) for words in commands)
            yield row(
                f"`oig {template.format('N', train='…')}`",
                ", ".join(map(str, values)),
                ", ".join(map(duration, shell)),
                _afresh(twin, values) if twin else "",
            )
