import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import oig
from oig.runner import run_shards
from oig.theorems.census import Census
from tests.test_checker import STORED


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_census_resumes_with_the_same_answer(tmp_path, stop):
    checkpoint = tmp_path / "run.json"
    question = {"where": "size <= 14", "maximize": "agnostic - littlestone / 3"}
    words = [f"--{key}={value}" for key, value in question.items()]
    process = subprocess.Popen(
        [sys.executable, "-m", "oig", "search", "--points=5", *words, f"--checkpoint={checkpoint}"]
    )
    while not checkpoint.exists() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(stop)
    assert process.wait() != 0
    assert 0 < len(json.loads(checkpoint.read_text())["shards"]) < Census(5).shards
    resumed = oig.search(5, **question, checkpoint=checkpoint)
    assert resumed == oig.search(5, **question)
    assert "1,228,157" in resumed.coverage
    with pytest.raises(oig.InputError, match="another run"):
        oig.search(5, checkpoint=checkpoint)


def test_the_stored_checkpoint_resumes(tmp_path):
    (copy := tmp_path / "c.json").write_bytes((STORED / "checkpoint-1.json").read_bytes())
    assert oig.verify("lemma20", all_classes=3, checkpoint=copy) == oig.verify(
        "lemma20", all_classes=3
    )


def test_dask_survives_a_killed_worker_and_gives_the_same_answers(tmp_path):
    from distributed import LocalCluster

    def shard(i):
        if i == 5 and not (marker := Path(tmp_path, "killed")).exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return i * i

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        address = cluster.scheduler_address
        assert run_shards(shard, 12, "", scheduler=address) == [i * i for i in range(12)]
        assert (tmp_path / "killed").exists()

        victim = next(worker.pid for worker in cluster.workers.values() if worker.pid)
        threading.Timer(1.5, os.kill, [victim, signal.SIGKILL]).start()
        assert oig.verify("sauer", all_classes=5, scheduler=address) == oig.verify(
            "sauer", all_classes=5
        )

        pac = (oig.load("intervals:6"), 0.3, 0.1)
        assert oig.pac_experiment(*pac, trials=12, scheduler=address) == oig.pac_experiment(
            *pac, trials=12
        )
