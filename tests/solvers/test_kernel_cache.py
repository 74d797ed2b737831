import pytest

from tests.processes import python

KERNEL = """
from oig_solvers.support.jit import kernel

@kernel
def shifted(values):
    return values[0] + {shift}
"""

# Prints the kernel's answer, and whether its code came from the cache.
PROBE = """
    import resource, sys
    import numpy as np

    sys.dont_write_bytecode = True
    sys.path.append(sys.argv[1])
    from mine import shifted

    if sys.argv[2:]:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
    print(shifted.compiled(np.array([10])), bool(shifted.compiled.stats.cache_hits))
"""


def probe(folder, *largest_file, **environment):
    cache = str(folder / "cache")
    done = python(PROBE, str(folder), *largest_file, NUMBA_CACHE_DIR=cache, **environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text(KERNEL.format(shift=1))
    return tmp_path


def test_a_damaged_cache_costs_one_compilation(folder):
    assert probe(folder) == "11 False"
    for pattern in ("*.nbi", "*.nbc"):
        for kept in (0, 0.5):
            (path,) = folder.rglob(pattern)
            data = path.read_bytes()
            path.write_bytes(data[: int(kept * len(data))])
            assert probe(folder) == "11 False"
            assert probe(folder) == "11 True"


def test_a_full_disk_costs_one_compilation(folder):
    assert probe(folder, "0") == "11 False"
    assert probe(folder) == "11 False"


def test_a_half_saved_cache_does_not_bring_back_old_code(folder):
    probe(folder)
    (index,) = folder.rglob("*.nbi")
    (code,) = folder.rglob("*.nbc")
    room_for_the_index_only = (index.stat().st_size + code.stat().st_size) // 2
    assert index.stat().st_size < room_for_the_index_only
    (folder / "mine.py").write_text(KERNEL.format(shift=20))
    assert probe(folder, str(room_for_the_index_only)) == "30 False"
    assert probe(folder) == "30 False"


def test_kernels_compile_where_nothing_is_writable(folder):
    pytest.importorskip("numba", minversion="0.62")
    # With a list of locators that finds no directory, numba acts as on a read-only install.
    assert probe(folder, NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator") == "11 False"
    assert not list(folder.rglob("*.nbi"))
