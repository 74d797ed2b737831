import ast
import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import oig
import oig_solvers
from oig.cli import cli
from oig.cli.console import legible
from oig.io import output as files
from oig_solvers.support.errors import extra
from tests.processes import messages, python

OIG = [sys.executable, "-m", "oig"]
SOLVE = "solve thresholds:2"
COUNTEREXAMPLE = "search --points 2 --claim vc==0"
STOPPING = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc or /dev/full")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Run `oig ARGUMENTS` in a real process, with a shell's redirections, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(arguments, stdout=subprocess.PIPE, **environment):
        return subprocess.run(
            f"exec {shlex.join(OIG)} {arguments}",
            shell=True,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding=environment.get("PYTHONIOENCODING", "utf-8"),
            env=os.environ | environment,
            check=False,
        )

    return invoke


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("solve cube:60", "GiB"),
        ("solve parities:999999999999", "GiB"),
        ("solve random:200,50 --agnostic", "GiB"),
        ("solve intervals:29 --agnostic --engine cube", "GiB"),
        ("solve hexagon --agnostic --sample x1:2000", "GiB"),
        ("solve thresholds:30 --agnostic --engine cube --certificate c.json", "certificate"),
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
    (message,) = messages(done.stderr)
    assert reason in message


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
    assert "Traceback" not in run("solve", "x" * 300, status=2)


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
    script = f"import os, oig.io.output as f\nwith f.writing({str(path)!r}) as out:\n"
    script += " out.write('new'); out.flush(); os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    assert path.read_text() == "old"


def test_long_work_shows_progress_and_ctrl_c_stops_it():
    process = subprocess.Popen(
        [*OIG, "rate", "random:21,60,1", "--n", "11"], stderr=subprocess.PIPE, text=True
    )
    assert any("sizes" in line for line in process.stderr)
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


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(oig.InputError, match=r'pip install "\.\[plot\]"'):
        extra("not_installed", "plot")


def test_every_command_has_examples_and_json(run):
    for name in cli.list_commands(None):
        text = run(f"{name} --help")
        assert f"oig {name} " in text.split("Example")[1]
        assert "--json" in text
    assert oig.__version__ in run("--version")


@needs_linux
@pytest.mark.parametrize(
    ("name", "redirection"),
    [
        ("/dev/stdout", ">>"),
        ("/dev/stderr", "2>>"),
        ("/dev/fd/1", ">>"),
        ("/dev/fd/7", "7>>"),
        ("/proc/self/fd/7", "7>>"),
        ("/proc/thread-self/fd/7", "7>>"),
        ("link", "7>>"),
    ],
)
def test_an_open_descriptor_is_written_to_and_not_replaced(shell, name, redirection):
    Path("log").write_text("old\n")
    Path("link").symlink_to("/dev/fd/7")
    assert shell(f"{SOLVE} --certificate {name} {redirection} log").returncode == 0
    old, _, new = Path("log").read_text().partition("\n")
    assert old == "old"
    assert json.JSONDecoder().raw_decode(new)[0]["format"] == "oig-certificate"


def test_a_certificate_on_standard_output_comes_whole_before_the_report(shell):
    expected = shell(f"{SOLVE} --json --certificate c.json").stdout
    expected = Path("c.json").read_text() + expected
    assert shell(f"{SOLVE} --json --certificate /dev/stdout").stdout == expected
    shell(f"{SOLVE} --json --certificate /dev/stdout > log")
    assert Path("log").read_text() == expected


@pytest.mark.parametrize(
    "arguments", ["log >> log", "log 2>> log", "link >> log", "/dev/stdin < log"]
)
def test_a_file_that_is_also_a_standard_stream_is_kept(shell, arguments):
    Path("log").write_text("old\n")
    Path("link").symlink_to("log")
    assert shell(f"{SOLVE} --certificate {arguments}").returncode == 2
    assert Path("log").read_text().startswith("old\n")


def test_awkward_names_for_an_output(run):
    run(f"{SOLVE} --certificate", "c" * 250)
    Path("loop").symlink_to("loop")
    assert "cannot write loop" in run(f"{SOLVE} --certificate loop", status=2)
    assert "cannot write" in run(f"{SOLVE} --certificate", "c" * 300 + "/c", status=2)


def test_a_private_file_is_private_while_it_is_rewritten(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    with files.writing(path):
        assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [0o600, 0o600]
    assert path.stat().st_mode & 0o777 == 0o600


def test_of_two_threads_that_write_one_path_one_wins_whole(tmp_path):
    path = tmp_path / "out.json"
    both_writing = threading.Barrier(2)
    lists = [["a"] * 9000, ["bbb"] * 5000]

    def items(values):
        yield from values
        both_writing.wait(60)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda values: files.write_json(path, {"items": items(values)}), lists))
    assert json.loads(path.read_text())["items"] in lists
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("stop", STOPPING)
def test_a_signal_during_a_write_leaves_only_the_old_file(tmp_path, stop):
    path = tmp_path / "old"
    path.write_text("old")
    done = python(f"""
        import signal, oig.io.output
        signal.signal({stop:d}, signal.SIG_DFL)
        with oig.io.output.writing({str(path)!r}) as file:
            file.write("new")
            signal.raise_signal({stop:d})
    """)
    assert (done.returncode, done.stderr) == (-stop, "")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_an_ignored_hangup_stays_ignored_and_a_repeated_signal_spares_the_clean_up():
    done = python("""
        import signal
        from oig.cli.common import tidily
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        with tidily():
            signal.raise_signal(signal.SIGHUP)
            try:
                signal.raise_signal(signal.SIGTERM)
            finally:
                signal.raise_signal(signal.SIGTERM)
                print("cleaned up", flush=True)
    """)
    assert (done.returncode, done.stdout) == (128 + signal.SIGTERM, "cleaned up\n")


PRINTING = [SOLVE, COUNTEREXAMPLE, "--help", "--version", "solve --help"]


@pytest.mark.parametrize("arguments", [*PRINTING, f"{SOLVE} --certificate /dev/stdout"])
def test_a_closed_pipe_ends_the_command_quietly(shell, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(arguments, stdout=writer)
    os.close(writer)
    assert (done.returncode, messages(done.stderr)) == (141, [])


@needs_linux
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", PRINTING)
def test_a_full_disk_gets_one_message(shell, arguments, unbuffered):
    done = shell(f"{arguments} > /dev/full", PYTHONUNBUFFERED=unbuffered)
    assert done.returncode == 2
    (message,) = messages(done.stderr)
    assert "cannot write to standard output" in message


@needs_linux
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("solve nope 2> /dev/full", 2),
        ("solve --nope 2> /dev/full", 2),
        ("export thresholds:2 --n 1 -o t.json 2> /dev/full", 0),
        (f"{COUNTEREXAMPLE} 2> /dev/full", 1),
        (f"{SOLVE} >&- 2>&-", 0),
        ("solve - <&-", 2),
    ],
)
def test_a_stream_that_carries_no_answer_does_not_change_the_status(shell, arguments, status):
    assert shell(arguments).returncode == status


@pytest.mark.parametrize(
    "source",
    ["sys.exit(1)", "sys.exit(0)", "sys.exit('no')", "def f(train, point): sys.exit(1)"],
)
def test_a_users_file_cannot_choose_the_status(run, source):
    Path("mine.py").write_text(f"import sys\n{source}")
    found = run("score thresholds:2 --n 2 --learner mine.py:f --json", status=2)
    assert "sys.exit" in found["problem"]


@pytest.mark.parametrize(
    ("broken", "error", "status"),
    [
        ("oig.cli.common.Report.text", "ZeroDivisionError", 4),
        ("oig.cli.common.Report.text", "EOFError", 4),
        ("oig.cli._Commands.get_command", "ImportError", 4),
        ("oig.cli.common.Report.text", "click.Abort", 130),
        ("oig.cli.common.Report.text", "KeyboardInterrupt", 130),
        ("oig.cli.common.Report.text", "click.FileError('f')", 2),
    ],
)
def test_no_exception_passes_for_a_counterexample(broken, error, status):
    script = f"""
        import click, oig.cli.common
        def fail(*arguments):
            raise {error}
        {broken} = fail
        oig.cli.main()
    """
    done = python(script, *SOLVE.split())
    assert done.returncode == status
    assert ("Traceback" in done.stderr) == (status == 4)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_without_unicode_gets_words(shell, encoding):
    verify = "verify lemma20 --class cube:2"
    report = shell(verify, PYTHONIOENCODING=encoding).stdout
    usage = shell("pac --help", PYTHONIOENCODING=encoding).stdout
    error = shell("pac cube:2 --epsilon 0.1,0.2 --delta 0.1", PYTHONIOENCODING=encoding).stderr
    assert "Phi <= 16" in report
    assert "the epsilon that" in usage
    assert "values of epsilon" in error
    assert "\\" not in report + usage + error
    found = json.loads(shell(f"{verify} --json", PYTHONIOENCODING=encoding).stdout)
    assert found["results"][0]["checks"][0]["claim"].startswith("Φ ≤")


def test_only_what_the_console_lacks_is_spelled_out():
    text = "P(Σd̃ > kε) ≤ 2·exp(-2mε²), é字"
    assert legible(text, "utf-8") == text
    assert legible(text, "latin-1") == r"P(sum d~ > k epsilon) <= 2·exp(-2m epsilon²), é\u5b57"
    assert legible("⌈Φ⌉ εδ", "ascii") == "ceil(Phi) epsilon delta"


def test_every_symbol_in_the_source_has_a_spelling():
    symbols = set()
    for package in (oig, oig_solvers):
        for path in Path(package.__file__).parent.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    symbols.update(node.value)
    # Invisible characters and accented letters are only looked for in input.
    shown = {symbol for symbol in symbols if symbol.isprintable() and not symbol.isascii()}
    shown = {symbol for symbol in shown if not unicodedata.name(symbol).startswith("LATIN")}
    assert "Φ" in shown
    assert [symbol for symbol in shown if "\\" in legible(symbol, "ascii")] == []


@pytest.mark.parametrize(
    ("words", "meant"), [("solve cube:2 --agnostc", "--agnostic"), ("solv", "solve")]
)
def test_a_typing_error_is_a_json_object_too(words, meant):
    done = python("from oig.cli import main; main()", *words.split(), "--json")
    assert done.returncode == 2
    assert meant in json.loads(done.stdout)["problem"]


def test_help_groups_the_commands_and_cuts_no_summary(run):
    listed = run("--help").partition("Options:")[2]
    assert "Learners:\n  score " in listed
    assert "..." not in listed
    assert all(f"\n  {name} " in listed for name in cli.list_commands(None))


@pytest.mark.parametrize(
    "words", ["orient g.edges", "minimax cube:1 --examples 1", "rate cube:1 --n 1 --among erm"]
)
def test_only_solve_writes_lean(run, words):
    assert "only oig solve" in run(words, "--certificate", "proof.lean", status=2)
