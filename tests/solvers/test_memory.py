from types import SimpleNamespace

import psutil
import pytest

from oig_solvers.support import memory
from oig_solvers.support.errors import LimitError
from oig_solvers.support.limits import require_memory

MIB = 2**20
MACHINE = 900
RESIDENT = 10
V1_NO_CAP = 2**63 - 4096


@pytest.fixture
def free_mib(tmp_path, monkeypatch):
    """The MiB free, given the process's groups, the mount's type and top, and its files."""
    used = SimpleNamespace(rss=RESIDENT * MIB, vms=0)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda process: used)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=MACHINE * MIB))
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)

    def measure(groups, file_system, top, files):
        (tmp_path / "cgroup").write_text(groups)
        (tmp_path / "mountinfo").write_text(
            "27 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
            f"40 27 0:36 {top} {tmp_path}/the\\040mount rw shared:9 - {file_system} cgroup rw\n"
        )
        for name, content in files.items():
            path = tmp_path / "the mount" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{content}\n")
        return memory.free_memory() / MIB

    return measure


@pytest.mark.parametrize("capped", ["", "a/", "a/b/"])
@pytest.mark.parametrize(
    ("groups", "file_system", "name", "no_cap"),
    [
        ("0::/a/b", "cgroup2", "memory.max", "max"),
        ("5:cpu:/c\n4:blkio,memory:/a/b\n0::/", "cgroup", "memory.limit_in_bytes", V1_NO_CAP),
    ],
)
def test_the_cap_of_any_ancestor_binds(free_mib, groups, file_system, name, no_cap, capped):
    files = {folder + name: no_cap for folder in ("", "a/", "a/b/")}
    files["c/" + name] = MIB  # another group
    assert free_mib(groups, file_system, "/", files) == MACHINE
    files[capped + name] = 200 * MIB
    assert free_mib(groups, file_system, "/", files) == 200 - RESIDENT
    require_memory(150 * MIB, "this")
    with pytest.raises(LimitError):
        require_memory(200 * MIB, "this")


def test_a_container_that_mounts_only_its_own_group(free_mib):
    files = {"memory.limit_in_bytes": 300 * MIB, "job/memory.limit_in_bytes": 100 * MIB}
    assert free_mib("4:memory:/docker/x", "cgroup", "/docker/x", files) == 300 - RESIDENT
    assert free_mib("4:memory:/docker/x/job", "cgroup", "/docker/x", files) == 100 - RESIDENT


def test_other_processes_count_and_cached_files_do_not(free_mib):
    files = {
        "a/memory.max": 500 * MIB,
        "a/memory.stat": f"anon {400 * MIB}\nfile {90 * MIB}\nshmem {20 * MIB}",
        "a/b/memory.max": 200 * MIB,
    }
    assert free_mib("0::/a/b", "cgroup2", "/", files) == 80


def test_a_system_without_control_groups(free_mib):
    assert memory.free_memory() == MACHINE * MIB
