import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import oig
from oig import files
from oig.cli import cli
from oig_solvers.limits import extra

OIG = [sys.executable, "-m", "oig"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("solve cube:60", "GiB"),
        ("solve parities:999999999999", "GiB"),
        ("solve thresholds:200 --agnostic", "GiB"),
        ("solve intervals:29 --agnostic", "GiB"),
        ("solve hexagon --agnostic --sample x1:20", "GiB"),
        ("solve thresholds:30 --agnostic --certificate c.json", "certificate"),
        ("rate thresholds:4 --n 1..1000000", "sample sizes"),
        ("rate thresholds:8 --agnostic --n 1..900", "smaller n"),
        ("export thresholds:20 --agnostic --n 9 -o t.json", "entries"),
        ("export thresholds:20 --n 12 -o t.json", "entries"),
        ("solve deep.json", "nested"),
        ("check deep.json", "nested"),
        ("search --points 5 --claim 9**9**9", "power"),
        ("verify --all-classes 6", "points"),
        ("orient huge.graph", "vertices"),
        ("orient huge.mtx", "vertices"),
        ("draw cube:12 -o p.svg", "picture"),
        ("pac thresholds:4 --agnostic --epsilon 0.0001 --delta 0.1", "GiB"),
    ],
)
def test_refused_under_a_memory_cap(tmp_path, arguments, reason):
    (tmp_path / "deep.json").write_text("[" * 200_000)
    (tmp_path / "huge.graph").write_text(f"{10**12} 1\n2\n1\n")
    (tmp_path / "huge.mtx").write_text(
        f"%%MatrixMarket matrix coordinate pattern general\n{10**12} {10**12} 1\n1 2\n"
    )
    done = subprocess.run(
        [*OIG, *arguments.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
        check=False,
    )
    assert done.returncode == 2
    assert reason in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve nope", "thresholds:m"),
        ("solve absent.csv", "No such file"),
        ("solve ball:3", "ball:m,d"),
        ("solve thresholds:0", "at least one"),
        ("solve thresholds:3 --sample x4", "x1, x2, x3"),
        ("solve thresholds:3 --sample x1:0", "copies"),
        ("solve thresholds:3 --labels a,b", "unknown label"),
        ("solve thresholds:3 --engine cube", "agnostic"),
        ("solve thresholds:3 --loss hinge", "squared"),
        ("solve rows:0,1,2 --loss squared --engine push", "0-1"),
        ("solve rows:0,1,2 --loss squared --list-size 2", "0-1"),
        ("solve rows:0*,*1", "defined"),
        ("solve thresholds:3 --certificate no/c.json", "no folder"),
        ("export thresholds:3 --n 2 -o t.xls", ".csv"),
        ("export thresholds:3 --n 2 --agnostic --deterministic -o t.json", "1/2"),
        ("rate thresholds:3 --n 0..2", "from 1"),
        ("verify lemma99 --class cube:2", "lemma19"),
        ("verify lemma20 --class hexagon", "two labels"),
        ("pac thresholds:3 --epsilon 2 --delta 0.1", "between 0 and 1"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, cause):
    assert cause in run(arguments, status=2)


def test_arguments_too_long_for_a_file_name(run):
    rows = ",".join(oig.load("thresholds:30").words())
    assert run(f"solve rows:{rows} --certificate c.json --json")["error"] == "1/31"
    assert "too long" in run("solve", "x" * 300, status=2)


def test_plain_output_echoes_the_input_and_never_overclaims(run):
    Path("c.txt").write_text("000\n011\n011\n")
    text = run("solve c.txt --agnostic --sample x1,x2:2")
    assert all(
        part in text for part in ("2 hypotheses on 3 points", "1 repeated row", "not a learner")
    )
    assert "deterministic learner" not in text


def test_a_time_limit_gives_bounds_and_status_three(run):
    found = run(
        "solve rows:0012,2101,1120,0222 --agnostic --loss squared --time-limit 0 "
        "--certificate c.json --json",
        status=3,
    )
    assert (found["integral"]["status"], found["integral"]["value"]) == ("bounded", None)
    assert run("check c.json --json")["integral"]["status"] == "bounded"


def test_no_command_overwrites_its_input(run):
    Path("c.csv").write_text("0,0\n1,1\n")
    Path("link.csv").symlink_to("c.csv")
    for arguments in [
        "export c.csv --n 1 -o c.csv",
        "solve c.csv --certificate link.csv",
        "orient c.csv -o ./c.csv",
        "export stumps:c.csv --n 1 -o c.csv",
    ]:
        assert "not overwriting" in run(arguments, status=2)
    assert Path("c.csv").read_text() == "0,0\n1,1\n"


def test_a_failed_or_killed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "old").write_text("old")
    with pytest.raises(ZeroDivisionError):
        files.write_json(path, {"items": (1 / x for x in (1, 0))})
    assert [p.name for p in tmp_path.iterdir()] == ["old"]
    script = f"import os, oig.files as f\nwith f.writing({str(path)!r}) as out:\n"
    script += " out.write('new'); out.flush(); os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    assert path.read_text() == "old"


def test_long_work_shows_progress_and_ctrl_c_stops_it():
    process = subprocess.Popen(
        [*OIG, "rate", "random:21,60,1", "--n", "11"], stderr=subprocess.PIPE, text=True
    )
    assert "sizes" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == -signal.SIGINT


def test_small_work_imports_nothing_heavy():
    script = "import sys; from oig.cli import cli\n"
    script += "cli.main(['solve', 'thresholds:8'], standalone_mode=False)"
    probe = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n" + script
    loaded = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numba", "networkx", "scipy", "matplotlib", "ortools"} & set(loaded)


def test_kernels_compile_where_nothing_is_writable(tmp_path):
    # With a list of locators that finds no directory, numba acts as on a read-only install.
    environment = os.environ | {
        "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator",
        "HOME": "/nonexistent",
    }
    done = subprocess.run(
        [*OIG, "solve", "ball:20,3"],
        env=environment,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "3820/1351" in done.stdout


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(oig.InputError, match=r'pip install "\.\[plot\]"'):
        extra("not_installed", "plot")


def test_every_command_has_examples_and_json(run):
    for name in cli.list_commands(None):
        text = run(f"{name} --help")
        assert f"oig {name} " in text.split("Example")[1]
        assert "--json" in text
    assert oig.__version__ in run("--version")
