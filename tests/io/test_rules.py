import importlib
import inspect
import pkgutil
from annotationlib import Format, get_annotations

import pytest

from oig.io import rules
from oig.io.rules import AMBIGUOUS, NO, YES, edges, layout


def rows(text):
    return [line.split(",") for line in text.split()]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("source,target a,b b,c", YES),
        ("left,right 1,2 2,3", YES),
        ("a,b b,c", NO),
        ("person,friend ann,bob bob,cy", AMBIGUOUS),
    ],
)
def test_the_header_of_edges(text, answer):
    assert edges.edges_have_header(rows(text), separated=True) is answer


@pytest.mark.parametrize(
    ("lines", "separator"),
    [
        (["0,5;1", "1;0,5"], ";"),
        (["0,1;", "1,1;"], ","),
        (['"a,b" c'], None),
        (["0\t1", "0 1"], None),
    ],
)
def test_separators(lines, separator):
    assert layout.find_separator(lines) == separator


def test_an_answer_is_never_taken_for_a_flag():
    with pytest.raises(TypeError):
        bool(AMBIGUOUS)


def test_every_rule_is_stated():
    modules = (f"{rules.__name__}.{module.name}" for module in pkgutil.iter_modules(rules.__path__))
    found = [
        function
        for module in map(importlib.import_module, modules)
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__
        and (
            get_annotations(function, format=Format.STRING)["return"] == "Answer"
            or name.startswith("find_")
        )
    ]
    assert layout.is_title in found
    assert [rule.__name__ for rule in found if not rule.__doc__] == []
