"""`help()` on any public name tells what it takes, what it gives and how it fails."""

import inspect
import re
from collections import Counter
from pathlib import Path

import pytest

import oig

ROOT = Path(__file__).parents[1]
PUBLIC = {name: getattr(oig, name) for name in oig.__all__}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}
METHODS = {
    f"{name}.{method}": getattr(kind, method)
    for name, kind in CLASSES.items()
    for method in vars(kind)
    if not method.startswith("_") and hasattr(getattr(kind, method), "__wrapped__")
}


def sections(thing):
    _, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.getdoc(thing) or "", flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("name", FUNCTIONS | METHODS)
def test_a_function_documents_its_parameters_result_errors_and_an_example(name):
    function = (FUNCTIONS | METHODS)[name]
    found, typed = sections(function), inspect.signature(function.__wrapped__)
    lines = re.findall(r"^([\w*, ]+?) : ", found.get("Parameters", ""), re.M)
    documented = {word for line in lines for word in re.findall(r"\w+", line)}
    assert documented == typed.parameters.keys() - {"self", "cls"}
    assert "Returns" in found or typed.return_annotation is None
    assert "Raises" in found or not documented
    assert ">>>" in found["Examples"]


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_documents_itself_with_an_example(name):
    found = sections(CLASSES[name])
    assert issubclass(CLASSES[name], Exception) or found.keys() & {"Parameters", "Attributes"}
    assert ">>>" in found["Examples"]


def test_signatures_can_be_read():
    assert str(inspect.signature(oig.error_rate)).startswith("(hypotheses, n, agnostic=False, *,")
    for name, each in (PUBLIC | METHODS).items():
        if not (inspect.isclass(each) and issubclass(each, Exception)):
            assert not re.search(r"\w: |->", str(inspect.signature(each))), name


def test_no_two_limits_share_a_name():
    sources = [*ROOT.glob("oig/**/*.py"), *ROOT.glob("solvers/**/*.py")]
    limits = Counter(
        name
        for path in sources
        if path.name != "checker.py"
        for name in re.findall(r"^(MAX_\w+) =", path.read_text(), re.M)
    )
    assert [name for name, count in limits.items() if count > 1] == []
