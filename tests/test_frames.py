"""Results in a notebook: frames that are exact and yet plot, and displays that stay small."""

from fractions import Fraction as F
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import oig
from oig.learners import tables

H = oig.load("thresholds:4")
RATES = oig.error_rates(H, range(1, 7))
ERRORS = [F(1, 2), F(1, 3), F(1, 4), F(1, 5), F(3, 20), F(1, 8)]


@pytest.mark.parametrize(
    "plot",
    [
        lambda frame, axes: frame.plot(x="n", y="error", ax=axes),
        lambda frame, axes: frame.plot(ax=axes),
        lambda frame, axes: frame.error.plot(ax=axes, logy=True),
    ],
)
def test_a_frame_plots_as_it_is(plot):
    axes = plot(RATES.to_dataframe(), Figure().subplots())
    assert axes.lines[-1].get_xydata()[:, 1].tolist() == [float(error) for error in ERRORS]


def test_cells_stay_fractions():
    frame = RATES.to_dataframe()
    assert frame["error"][1] == F(1, 3)
    assert frame.error.tolist() == ERRORS
    assert frame.error.astype(float).tolist() == [float(error) for error in ERRORS]
    assert frame.to_csv().splitlines()[2].startswith("1,2,1/3,")
    assert "3/20" in str(frame)
    assert frame.describe().loc["max", "error"] == 0.5


def listed(value):
    if isinstance(value, pd.DataFrame):
        return value.to_csv()
    if isinstance(value, pd.Series | np.ndarray):
        return [listed(cell) for cell in value.tolist()]
    return None if pd.isna(value) else str(value)


@pytest.mark.parametrize(
    "use",
    [
        lambda f: f.error.max(),
        lambda f: f.error.sum(),
        lambda f: f.error.to_numpy(),
        lambda f: f.error.cumsum(),
        lambda f: f.error.diff(),
        lambda f: f.error * f.n * 10**30,
        lambda f: 1 / f.error - f.error,
        lambda f: abs(-f.error) * 0.5,
        lambda f: f[f.error <= F(1, 4)],
        lambda f: f.error.map(lambda error: error.denominator),
        lambda f: f.error.value_counts().sort_index(),
        lambda f: f.sort_values("error"),
        lambda f: f.round(2),
        lambda f: f.reindex(range(8)).error.fillna(0),
        lambda f: f.groupby(f.n % 2).error.sum(),
        lambda f: f.groupby(f.n % 2).error.idxmin(),
        lambda f: pd.concat([f, f]).drop_duplicates("error"),
        lambda f: f.merge(f, on="error"),
        lambda f: f[["n", "error"]].max(),
        lambda f: f.T,
    ],
)
def test_a_frame_computes_as_one_of_objects_does(use):
    assert listed(use(RATES.to_dataframe())) == listed(use(pd.DataFrame(RATES.records())))


def rows_of(shown):
    table = ElementTree.fromstring(shown._repr_html_())
    return [[cell.text for cell in row] for row in table.iter("tr")]


def test_a_large_table_displays_only_its_head(monkeypatch):
    table = oig.lookup_table(oig.erm(H), 4)
    head = [[str(cell) for cell in record.values()] for record in table.records()[:30]]
    named = []
    pairs_of = tables.pairs_of
    monkeypatch.setattr(tables, "pairs_of", lambda *given: named.append(given) or pairs_of(*given))
    assert rows_of(table) == [["train", "test", "P(0)", "P(1)"], *head, ["…"]]
    assert len(named) < 10 < len(table.laws)


def test_a_predictor_displays_its_labels_or_its_laws():
    marked = oig.HypothesisClass([["<b>", "a"]], ["<i>", "x"])
    fixed = oig.erm(marked).predictor([])
    assert rows_of(fixed) == [["point", "prediction"], ["<i>", "<b>"], ["x", "a"]]
    mixed = oig.Predictor(oig.erm(H).task, np.array([[1, 2]] * 4), 3)
    assert rows_of(mixed)[:2] == [["point", "P(0)", "P(1)"], ["x1", "1/3", "2/3"]]
    assert len(rows_of(oig.erm(oig.load("thresholds:100")).predictor([]))) == 32
