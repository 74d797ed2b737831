"""Files as people save them. tests/inputs/expected.csv says what each must give."""

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from oig.cli import cli

INPUTS = Path(__file__).parents[1] / "inputs"
ROWS = list(csv.DictReader((INPUTS / "expected.csv").read_text().splitlines()))
ALLOWED_STATUS = {"read": {0}, "ask": {2}, "either": {0, 2}}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_a_file_is_read_right_or_not_at_all(row):
    words = [word.format(INPUTS / row["file"]) for word in row["command"].split()]
    result = CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False)
    assert result.exit_code in ALLOWED_STATUS[row["outcome"]], result.output
    if result.exit_code:
        assert Path(row["file"]).name in result.output
        return
    found = json.loads(result.stdout)
    found["fractional"] = found["fractional"]["value"]
    for key in ("vertices", "edges", "fractional"):
        assert row[key] in ("", str(found[key]))
