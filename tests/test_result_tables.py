"""Results as LaTeX, Markdown and CSV: nothing looks surer than it is, and names stay text."""

import csv
import re
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oig
from oig.tables.formulas import latex_formula
from oig.tables.sheet import at_least, at_most, bracket, value

H = oig.load("thresholds:2")
AWKWARD = ["=SUM(A1)", "\\input{x}&%_#$", "a|b<i>[c](d)"]


@pytest.fixture
def written(tmp_path):
    def write(result, suffix):
        path = tmp_path / f"result{suffix}"
        oig.write_results(result, path)
        return records(path) if suffix == ".csv" else path.read_text()

    return write


def records(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def assert_balanced(tex):
    depth = 0
    for mark in re.findall(r"\\.|[{}]", tex):
        depth += {"{": 1, "}": -1}.get(mark, 0)
        assert depth >= 0
    assert depth == 0


@pytest.mark.parametrize(
    ("command", "column", "expected"),
    [
        ("rate thresholds:4 --n 1..3", "error", ["1/2", "1/3", "1/4"]),
        ("minimax thresholds:2 --examples 1..2", "transductive", ["1/3", "1/6"]),
        ("info intervals:4 --only vc,density", "value", ["2", "16/11"]),
        ("verify sauer --class intervals:4", "right", ["11"]),
        ("search --points 2 --maximize size/3 --top 2", "value", ["4/3", "1"]),
        ("pac thresholds:2 --epsilon 0.5,0.4 --delta 0.5 --plan-only", "epsilon", ["1/2", "2/5"]),
        ("risk thresholds:2 --target 11 --learner erm --examples 3", "chance", ["7/8", "1/8"]),
    ],
)
def test_each_command_writes_each_format(run, command, column, expected):
    assert "end it in .tex, .csv, .md" in run(f"{command} -o t.pdf", status=2).splitlines()[0]
    for suffix in (".csv", ".md", ".tex"):
        assert f"Wrote t{suffix}" in run(f"{command} -o t{suffix}")
    assert [record[column] for record in records("t.csv")] == expected
    table = [line for line in Path("t.md").read_text().splitlines() if line.startswith("|")]
    assert len(table) == 2 + len(expected)
    tex = Path("t.tex").read_text()
    assert f"% From: oig {command.split()[0]} " in tex
    body = "\n".join(line for line in tex.splitlines() if not line.startswith("%"))
    assert body.isascii()
    assert_balanced(body)
    width = len(re.search(r"\{@\{\}(l+)@", body)[1])
    assert [line.count("&") + 1 for line in body.splitlines() if "&" in line] == [width] * (
        1 + len(expected)
    )


def test_minimax_keeps_o_for_a_single_learner(run):
    run("minimax thresholds:2 --examples 1 -o learner.csv --table bounds.csv")
    assert "train" in records("learner.csv")[0]
    (bounds,) = records("bounds.csv")
    assert F(bounds["lower"]) <= F(1, 6) <= F(bounds["upper"])
    assert "one of them" in run("minimax thresholds:2 -o a.tex --table b.tex", status=2)


def test_a_minimax_learner_in_latex_opens_with_its_bracket(run):
    run("minimax thresholds:2 --examples 1 -o learner.tex")
    tex = Path("learner.tex").read_text()
    lower, upper = re.match(r"% With 1 example, the expected risk.* \[(.*), (.*)\]", tex).groups()
    assert F(lower) <= F(1, 6) <= F(upper) < F(lower) * F("1.01")
    assert "training examples & test point" in tex


def test_a_run_that_is_cut_short(run):
    Path("t.md").write_text("older")
    run("rate intervals:6 --n 1..6 --time-limit 0 -o t.md", status=3)
    assert Path("t.md").read_text() == "older"
    run("minimax thresholds:3 --examples 2..4 --time-limit 0 -o t.md", status=3)
    assert "The time ran out" in Path("t.md").read_text()


@given(st.fractions(), st.integers(-40, 40))
def test_bounds_are_rounded_outwards_and_the_rest_is_exact_or_marked(x, exponent):
    x *= F(7) ** exponent

    def read(text):
        return F(text.lstrip("≤≥ ").replace(",", ""))

    low, high = bracket(x, x).text.strip("[]").split(", ")
    assert read(low) <= x <= read(high)
    assert read(at_least(x).text) <= x <= read(at_most(x).text)
    assert value(x).text.startswith("≈") or read(value(x).text) == x


def test_a_claimed_rate_is_only_an_upper_bound(written):
    rates = oig.error_rates(H, [2])
    assert r"$2$ & $\frac{1}{3}$ &" in written(rates, ".tex")
    claimed = replace(rates, rates=[replace(rates[0], status="claimed")])
    assert "| 2 | ≤ 1/3 | ≤ 0.333334 | claimed |" in written(claimed, ".md")
    assert written(claimed, ".csv")[0]["status"] == "claimed"


def test_an_open_sample_complexity_is_a_range(written):
    found = oig.pac_complexity(oig.load("constants:1"), 0.5, 0.1)
    assert "| [3, 9] |" in written(replace(found, lower=3, upper=9), ".md")
    assert "| ≥ 3 |" in written(replace(found, lower=3, upper=None), ".md")


def test_simulations_and_bounds_do_not_pass_for_exact_sides(written):
    @oig.statement("simulated")
    def simulated(vc):
        return oig.Comparison("P ≤ δ", F(1, 2), "≤", F(1, 4), consistent=False)

    found = oig.verify(["simulated", "expected-below-transductive", "sauer"], H)
    assert [each["sides"] for each in written(found, ".csv")] == ["estimate", "bound", "exact"]
    assert "| fails | P ≤ δ | ≈ 0.5 | 1/4 |" in written(found, ".md")


def test_a_sampled_search_proves_nothing(written):
    options = {"labels": [0, 1, 2, 3], "samples": 3}
    text = written(oig.search(3, claim="size > 0", **options), ".md")
    assert "| unrefuted | none found |" in text
    assert "Not exhaustive" in written(oig.search(3, maximize="size", **options), ".tex")


def test_roots_stay_roots(written):
    assert r"$\sqrt{\frac{4}{3}}$" in written(oig.search(2, maximize="sqrt(size / 3)"), ".tex")
    assert "| ≈ 1.386 |" in written(oig.search(2, maximize="log(size)"), ".md")


def test_trials_are_marked_as_simulated_and_unguaranteed(written):
    trials = oig.pac_experiment(H, 0.5, 0.5, learner="erm", trials=2)
    assert "NO guarantee" in written(trials, ".tex")
    assert "| Algorithm 1 | ≈ " in written(trials, ".md")
    assert written(trials, ".csv")[0]["guaranteed"] == "False"


def test_names_stay_text(written):
    rates = oig.error_rates(oig.HypothesisClass(["000", "100", "110", "111"], AWKWARD), [3])
    assert written(rates, ".csv")[0]["sample"] == "'" + ",".join(AWKWARD)
    assert r"\texttt{\char92}input\{x\}\&\%\_\#\$" in written(rates, ".tex")
    assert r"a\|b\<i\>\[c]\(d)" in written(rates, ".md")


def test_a_line_break_cannot_end_a_comment(written):
    tex = written(oig.search(1, where="(size >\n0)"), ".tex")
    assert all(line.startswith("%") for line in tex[: tex.index("\\noindent")].splitlines())


def test_a_long_table_is_split_and_loses_no_row(written):
    tex = written(oig.error_rates(oig.load("constants:1"), range(1, 71)), ".tex")
    assert tex.count(r"\begin{tabular}") == 3
    assert re.findall(r"^\$(\d+)\$ &", tex, re.M) == [str(n) for n in range(1, 71)]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_wide_table_fits_an_article(run):
    run("pac thresholds:2 --epsilon 0.5 --delta 0.5 --trials 2 -o t.tex")
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{t}\end{document}"
    )
    subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], check=True)
    assert b"Overfull" not in Path("paper.log").read_bytes()


def test_formulas():
    assert latex_formula("Φ≤16·√(n·VC)") == r"\Phi \le 16\cdot \sqrt{n\cdot \mbox{VC}}"
    assert latex_formula("(1-ε)^(n-1)") == r"(1-\varepsilon ){}^{n-1}"


@given(st.text("ab_^√()\\{}%$&#²′ \n漢1"))
def test_any_claim_is_balanced_and_runs_no_command(claim):
    tex = latex_formula(claim)
    assert_balanced(tex)
    assert set(re.findall(r"\\([a-z]+)", tex)) <= {"sqrt", "surd", "mbox", "texttt", "char"}
    assert not re.search(r"(?<!\\)[%&#\n]", tex)


def test_levels_and_refusals(written):
    levels = written(oig.decompose([[0, 1], [2, 3], [3, 4]]), ".csv")
    assert [each["density"] for each in levels] == ["2/3", "1/2"]
    with pytest.raises(oig.InputError, match="no table of"):
        written(H, ".tex")


def test_verify_gives_a_line_a_statement_and_details_for_failures(run):
    command = "verify lemma19 density-ds lemma7 --class rows:00,01 --labels 0,1,2"
    text = run(command, status=1)
    assert text.count("  method ") == 1
    assert "counterexample" in text
    assert re.fullmatch(r"3 statements: 2 hold.*, 1 FAILS\.", text.splitlines()[-1])
    assert run(f"{command} --details", status=1).count("  method ") == 3


def test_a_csv_says_what_its_numbers_are(run):
    def column(name):
        with Path("t.csv").open(encoding="utf-8") as file:
            return [row[name] for row in csv.DictReader(file)]

    run("pac thresholds:3 --epsilon 0.3 --delta 0.2 --trials 3 -o t.csv")
    assert column("guaranteed") == ["True", "False", "False", "False"]
    run("minimax thresholds:1 --examples 1..2 --epsilon 1/5 -o t.csv")
    assert column("bounds_on") == ["P(risk > 1/5)"] * 2
    run("rate cube:1 --agnostic --n 1 -o t.csv")
    assert column("error_is") == ["excess error"]
    run("search --points 2 --where vc==7 --claim density<0 -o t.csv")
    assert column("vacuous") == ["True"]
