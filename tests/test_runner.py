import json
import logging
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import oig
from oig.runner import run_shards
from tests.processes import messages, python, started
from tests.test_checker import STORED

QUESTION = {"where": "size <= 14", "maximize": "agnostic - littlestone / 3"}

# The command, with a signal sent to it just after its third shard.
STOPPED_COMMAND = """
    import itertools, signal
    import oig.checkpoints, oig.cli, oig.runner

    def three_shards(shard, todo, on_cores=oig.runner._on_cores):
        yield from itertools.islice(on_cores(shard, todo), 3)
        signal.raise_signal({stop:d})

    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    oig.runner._on_cores = three_shards
    oig.checkpoints.SAVE_EVERY = {save_every}
    oig.cli.main()
"""


def stop_census(checkpoint, stop, save_every):
    script = STOPPED_COMMAND.format(stop=stop, save_every=save_every)
    options = [f"--{key}={value}" for key, value in QUESTION.items()]
    done = python(script, "search", "--points=5", *options, f"--checkpoint={checkpoint}")
    assert len(json.loads(checkpoint.read_text())["shards"]) == 3
    return done


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_checkpoint(tmp_path, stop):
    checkpoint = tmp_path / "run.json"
    done = stop_census(checkpoint, stop, save_every=10**9)
    assert done.returncode == 128 + stop
    assert messages(done.stderr) == ["oig: interrupted; the same command resumes"]
    assert list(tmp_path.iterdir()) == [checkpoint]


def test_a_killed_census_resumes_with_the_same_answer(tmp_path):
    checkpoint = tmp_path / "run.json"
    assert stop_census(checkpoint, signal.SIGKILL, save_every=0).returncode == -signal.SIGKILL
    resumed = oig.search(5, **QUESTION, checkpoint=checkpoint)
    assert resumed == oig.search(5, **QUESTION)
    assert "1,228,157" in resumed.coverage
    assert list(tmp_path.iterdir()) == [checkpoint]
    with pytest.raises(oig.InputError, match="another run"):
        oig.search(5, checkpoint=checkpoint)


def test_a_terminated_python_program_saves_and_does_not_repeat_its_shards(tmp_path):
    checkpoint = tmp_path / "run.json"
    done = python(f"""
        import signal, oig.checkpoints
        with oig.checkpoints.open_checkpoint({str(checkpoint)!r}, "job") as checkpoint:
            checkpoint.add(1, "saved")
            signal.raise_signal(signal.SIGTERM)
    """)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, "")
    assert run_shards(str, 3, "", "job", checkpoint) == ["0", "saved", "2"]


@pytest.mark.parametrize("name", ["run.json", "link.json"])
def test_a_checkpoint_in_use_is_refused_before_its_first_save(tmp_path, name):
    checkpoint = tmp_path / "run.json"
    (tmp_path / "link.json").symlink_to(checkpoint)

    def start_rivals(number):
        with pytest.raises(oig.InputError, match="still going"):
            run_shards(str, 1, "", "second", tmp_path / name)
        rival = python(
            "import oig.cli; oig.cli.main()",
            "search",
            "--points=2",
            f"--checkpoint={tmp_path / name}",
        )
        return rival.returncode

    assert run_shards(start_rivals, 1, "", "first", checkpoint) == [2]
    assert json.loads(checkpoint.read_text())["job"] == "first"


def test_a_run_that_did_nothing_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError):
        run_shards(lambda number: 1 / 0, 2, "", "job", tmp_path / "run.json")
    assert list(tmp_path.iterdir()) == []


STORED_JOBS = {
    "checkpoint-1.json": "verify lemma20 --all-classes 3",
    "checkpoint-1-simulated.json": "verify theorem3 --all-classes 1 --trials 2",
    "checkpoint-1-search.json": "search --points 3 --where 'vc == 1 or vc == 2' --maximize density",
    "checkpoint-1-pac.json": "pac thresholds:3 --epsilon 0.5 --delta 0.5 --trials 2",
    "checkpoint-2.json": "verify lemma20 --all-classes 3",
    "checkpoint-3.json": "search --points 2 --labels 0,1,2 --maximize density --top 2",
}


@pytest.mark.parametrize("name", STORED_JOBS)
def test_stored_checkpoints_resume_whole(run, name):
    stored, words = (STORED / name).read_bytes(), [*shlex.split(STORED_JOBS[name]), "--json"]
    Path("c.json").write_bytes(stored)
    assert run(*words, "--checkpoint=c.json") == run(*words)
    assert Path("c.json").read_bytes() == stored  # so nothing was computed again


def test_a_stored_result_of_a_misread_expression_is_computed_again(run):
    Path("c.json").write_bytes((STORED / "checkpoint-1-misread.json").read_bytes())
    found = run("search --points 3 --checkpoint c.json --json --maximize", "density/(vc or 1)")
    assert found["best"] == "3/4"


def local_cluster(folder, workers, **options):
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        **options,
    )


def test_dask_survives_a_killed_worker_and_gives_the_same_answers(tmp_path):
    def shard(i):
        if i == 5 and not (marker := Path(tmp_path, "killed")).exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return i * i

    with local_cluster(tmp_path, 2) as cluster:
        address = cluster.scheduler_address
        assert run_shards(shard, 12, "", scheduler=address) == [i * i for i in range(12)]
        assert (tmp_path / "killed").exists()

        victim = next(worker.pid for worker in cluster.workers.values() if worker.pid)
        killer = threading.Timer(1.5, os.kill, [victim, signal.SIGKILL])
        killer.start()
        assert oig.verify("sauer", all_classes=5, scheduler=address) == oig.verify(
            "sauer", all_classes=5
        )

        killer.join()

        pac = (oig.load("intervals:6"), 0.3, 0.1)
        assert oig.pac_experiment(*pac, trials=12, scheduler=address) == oig.pac_experiment(
            *pac, trials=12
        )


def test_a_shards_error_is_not_blamed_on_the_cluster(tmp_path):
    def shard(number):
        raise FileNotFoundError("mine")

    with (
        local_cluster(tmp_path, 1, processes=False, protocol="tcp") as cluster,
        pytest.raises(FileNotFoundError),
    ):
        run_shards(shard, 3, "", scheduler=cluster.scheduler_address)


def test_work_that_kills_every_worker_is_unfinished(tmp_path):
    import dask

    def shard(number):
        os.kill(os.getpid(), signal.SIGKILL)

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        local_cluster(tmp_path, 1) as cluster,
        pytest.raises(oig.Unfinished, match="keep dying"),
    ):
        run_shards(shard, 1, "", scheduler=cluster.scheduler_address)


def test_python_says_that_it_waits_for_workers_and_goes_on_when_one_comes(tmp_path, caplog):
    def add_a_worker_once_told():
        deadline = time.monotonic() + 120
        while "waiting for Dask workers" not in caplog.text and time.monotonic() < deadline:
            time.sleep(0.05)
        cluster.scale(1)

    with local_cluster(tmp_path, 0, processes=False, protocol="tcp") as cluster:
        threading.Thread(target=add_a_worker_once_told, daemon=True).start()
        assert run_shards(str, 2, "", scheduler=cluster.scheduler_address) == ["0", "1"]
    assert [level for name, level, _ in caplog.record_tuples if name == "oig.runner"] == [
        logging.WARNING
    ]


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_the_command_waits_for_workers_and_stops_when_the_scheduler_goes(tmp_path, end):
    contact = tmp_path / "scheduler.json"
    serve = [sys.executable, "-m", "distributed.cli.dask_scheduler", f"--scheduler-file={contact}"]
    serve += ["--host=127.0.0.1", "--port=0", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
    with started(serve, stderr=subprocess.DEVNULL) as scheduler:
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(contact.read_text())["address"]
        search = [sys.executable, "-m", "oig", "search", "--points=3", f"--scheduler={address}"]
        with started(search, stderr=subprocess.PIPE) as command:
            assert any("waiting for Dask workers" in line for line in command.stderr)
            scheduler.send_signal(end)
            said = messages(command.stderr.read())
            assert command.wait() == 3
    assert said == [f"oig search: lost the Dask scheduler at {address} before the end"]
