import os
import site
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_runs_beside_a_users_solvers_module(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        assert {"oig/py.typed", "oig_solvers/py.typed"} <= set(archive.namelist())
        assert {"oig/lean/Definitions.lean", "oig/lean/Soundness.lean"} <= set(archive.namelist())
        archive.extractall(tmp_path / "installed")
    (tmp_path / "solvers.py").write_text("raise SystemExit('shadowed')")
    # Without the site module, the editable install of this checkout is out of sight.
    paths = os.pathsep.join([str(tmp_path / "installed"), *site.getsitepackages()])
    command = [sys.executable, "-S", "-m", "oig", "solve", "intervals:8"]
    done = subprocess.run(
        command, cwd=tmp_path, env={"PYTHONPATH": paths}, capture_output=True, text=True, check=True
    )
    assert "64/37" in done.stdout
