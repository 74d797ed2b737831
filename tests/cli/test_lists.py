"""Lists between commas, which all quote as CSV does."""

import csv
import io
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oig
from oig.arguments import join_commas, split_commas


@given(st.lists(st.text('a," \n'), min_size=1))
def test_lists_read_back_from_csv_and_from_our_own_writing(items):
    line = io.StringIO()
    csv.writer(line).writerow(items)
    assert split_commas(line.getvalue().removesuffix("\r\n")) == items
    assert split_commas(join_commas(items)) == items


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ('a, "b,c"', ["a", "b,c"]),
        ('"a,b":3,"c"=1', ["a,b:3", "c=1"]),
        ('5",6"', ['5"', '6"']),
        ('",a', ['"', "a"]),
    ],
)
def test_only_a_closed_quote_at_an_item_s_start_is_quoting(text, items):
    assert split_commas(text) == items


def test_labels_and_columns_may_hold_commas(run):
    Path("h.csv").write_text('"x,1",y,z\nno,no,no\n"yes, often",no,no\n')
    text = run("solve h.csv --header", "--labels", 'no,"yes, often"', "--columns", '"x,1",y')
    assert 'on 2 points ("x,1", y), labels no, "yes, often"' in text


@pytest.mark.parametrize("points", [1, 2])
def test_a_found_class_with_such_labels_can_be_solved(run, points):
    found = oig.search(points, labels=["a,b", "c"], maximize="size")
    text = run("solve", *shlex.split(found.arguments))
    assert f"{2**points} hypotheses on {points} point" in text
    assert 'labels "a,b", c' in text
