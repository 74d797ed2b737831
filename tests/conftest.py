import json
from contextlib import nullcontext

import pytest
from click.testing import CliRunner
from hypothesis import settings

from oig.cli import cli, common
from oig.measures.declaration import MEASURES
from oig.theorems.statements import STATEMENTS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_users_measures_and_statements():
    yield
    for registry in (MEASURES, STATEMENTS):
        for name in [name for name, each in registry.items() if not each.is_built_in]:
            del registry[name]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in an empty folder; check its exit status; return its JSON or its text."""
    monkeypatch.chdir(tmp_path)
    # Whether a line of progress appears depends on how busy the machine is.
    monkeypatch.setattr(common, "progress_display", nullcontext)

    def invoke(*words, status=0, stdin=None):
        arguments = [*words[0].split(), *map(str, words[1:])]
        result = CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return invoke
