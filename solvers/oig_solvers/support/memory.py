"""How much more memory this process can have."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_PROCESS = Path("/proc/self")
_LIBRARIES = 1 << 28  # address space that numba has yet to take


class _Version(NamedTuple):
    """How one version of Linux's control groups keeps its accounts of memory."""

    file_system: str
    controller: str  # as /proc/self/cgroup lists it
    cap_file: str
    held: tuple[str, ...]  # the entries of memory.stat that, unlike cached files, stay in memory


_VERSIONS = (
    _Version("cgroup", "memory", "memory.limit_in_bytes", ("total_rss", "total_shmem")),
    _Version("cgroup2", "", "memory.max", ("anon", "shmem")),
)


def free_memory() -> int:
    """The bytes left under the machine's, the container's and the process's own caps."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available, *_room_in_groups(used.rss)]
    with suppress(ImportError):
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY:
            room.append(cap - used.vms - _LIBRARIES)
    return max(0, int(min(room)))


def _room_in_groups(resident: int) -> Iterator[int]:
    """The bytes left in each capped control group that holds this process."""
    for version in _VERSIONS:
        for folder in _group_folders(version):
            cap = _read(folder / version.cap_file).strip()
            if cap.isdigit():  # otherwise "max", or no such file
                yield int(cap) - max(resident, _held(folder, version))


def _held(folder: Path, version: _Version) -> int:
    """The bytes that all of a group's processes hold."""
    entries = (line.partition(" ") for line in _read(folder / "memory.stat").splitlines())
    return sum(int(size) for name, _, size in entries if name in version.held)


def _group_folders(version: _Version) -> Iterator[Path]:
    """The folders of this process's group and of its ancestors, as far up as is mounted."""
    group = _own_group(version)
    if group is None:
        return
    for top, mount_point in _mounts(version):
        for ancestor in (group, *group.parents):
            if ancestor.is_relative_to(top):
                yield mount_point / ancestor.relative_to(top)


def _own_group(version: _Version) -> PurePosixPath | None:
    for line in _read(_PROCESS / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if version.controller in controllers.split(","):
            return PurePosixPath(group)
    return None


def _mounts(version: _Version) -> Iterator[tuple[str, Path]]:
    """The group at the top of each mount, which in a container is not the root, and its folder."""
    for line in _read(_PROCESS / "mountinfo").splitlines():
        mount, _, source = line.partition(" - ")
        if source.startswith(f"{version.file_system} "):
            top, mount_point = mount.split(" ")[3:5]
            yield _unescaped(top), Path(_unescaped(mount_point))


def _unescaped(field: str) -> str:
    """mountinfo writes spaces and backslashes in octal."""
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), field)


def _read(path: Path) -> str:
    """A file of the kernel's, or nothing on a system that lacks it."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
