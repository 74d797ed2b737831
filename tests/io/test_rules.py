import importlib
import inspect
import pkgutil

import pytest

from oig.io import rules
from oig.io.rules import AMBIGUOUS, NO, YES, Answer, columns, edges, headers, layout


def rows(text):
    return [line.split(",") for line in text.split()]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("a,b,c 0,0,1 0,1,1", YES),
        ("x1,x2 cat,dog dog,dog", YES),
        ("words 001 011", YES),
        ("0,0,0 0,0,1 0,1,1", NO),
        ("cat,dog dog,cat", NO),
        ("1,2,3 0,0,1 0,1,1", AMBIGUOUS),
        ("left,right cat,dog dog,dog", AMBIGUOUS),
        ("0,0.5,1 0,0,1 0,1,1", AMBIGUOUS),
        ("123 001 011", AMBIGUOUS),
    ],
)
def test_the_header_of_a_class(text, answer):
    assert headers.class_has_header(rows(text), None, None, separated=True) is answer


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("name,a f,0 g,1", YES),
        ("f,0,0 g,0,1 h,1,1", YES),
        ("a,b,c 2,0,0 3,0,1 4,1,1", NO),
        ("0,0 0,1 1,1", NO),
        ("id,b 0,1 0,0", AMBIGUOUS),
        ("1,0,0 2,0,1 3,1,1", AMBIGUOUS),
    ],
)
def test_the_names_of_a_class(text, answer):
    assert columns.class_has_names(rows(text), None, None) is answer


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
        and (function.__annotations__["return"] is Answer or name.startswith("find_"))
    ]
    assert layout.is_title in found
    assert [rule.__name__ for rule in found if not rule.__doc__] == []
