"""This module runs a project's own build, such as `make`, on a copy of its files."""

import json
import os
import re
import shutil
import stat
from contextlib import suppress
from hashlib import sha256
from tempfile import TemporaryDirectory

from arena.bots.base.problems import UnfitError, excerpt_of, with_cause
from arena.bots.base.runtimes import runtime_of
from arena.bots.base.sources import files_in, is_program, language_of
from arena.bots.build.compilers import past_rustup, run_tool
from arena.bots.versions.snapshots import snapshot_folder, take_snapshot
from arena.files import cache_entry, cache_folder, head_of, is_within, write_whole
from arena.model.problem import Advice, Problem
from arena.process.sandbox import Sandbox
from arena.terminal import notice
from arena.text import printable

BUILDS = {
    "Cargo.toml": "cargo build --release",
    "Makefile": "make -B",
    "makefile": "make -B",
    "GNUmakefile": "make -B",
    "CMakeLists.txt": (
        # The program is moved after the build, so it has to find its libraries by relative paths.
        "cmake -S . -B arena-build -DCMAKE_BUILD_TYPE=Release -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON "
        "&& cmake --build arena-build"
    ),
}
_BY_PRODUCT = re.compile(
    r"(^|/)(CMakeFiles|_deps|incremental|deps|\.[^/]*)/|^target/release/build/|\.(o|d|a|rlib)$"
)
_SHARED_LIBRARY = re.compile(r"^(?!target/).*\.(so(\.\d+)*|dylib)$")
_MESSAGE_LINES = 20


def usual_build(folder: str) -> str:
    """Return the build command that a project's files call for, or "" if it needs none."""
    found = [name for name in BUILDS if os.path.isfile(os.path.join(folder, name))]
    if "CMakeLists.txt" in found and b"CMAKE generated" in head_of(os.path.join(folder, found[0]), 100):
        found = ["CMakeLists.txt"]
    needed = found and any(language_of(path) in ("c", "cpp", "rust") for path in files_in(folder))
    return BUILDS[found[0]] if needed else ""


def build_project(snapshot: str, command: str, *, confined: bool) -> tuple[str, list[str]]:
    """Run a build command on a copy of a snapshot, unless the result is cached.

    Return the snapshot of the result, and the names of the programs that the build made. Raises `UnfitError`
    if the build fails.
    """
    key = sha256(f"{snapshot} {confined} {command}".encode()).hexdigest()[:32]
    record = cache_entry("builds", key)
    with suppress(OSError, ValueError):
        result, programs = json.loads(record.read_bytes())
        if snapshot_folder(result).is_dir():
            return result, programs
    notice(f"Building with: {command}")
    with TemporaryDirectory(prefix=f".{key}.", dir=record.parent, ignore_cleanup_errors=True) as scratch:
        work = shutil.copytree(snapshot_folder(snapshot), os.path.join(scratch, "project"))
        before = _stamps(work)
        _run(command, work, confined)
        now = _stamps(work)
        new = [name for name in now if now[name] != before.get(name)]
        made = [name for name in new if _SHARED_LIBRARY.match(name) or not _BY_PRODUCT.search(name)]
        result = take_snapshot(
            {name: os.path.join(work, name) for name in now if name in before or name in made}
        )
        programs = [
            name for name in made if is_program(os.path.join(work, name)) and language_of(name) in ("", "jar")
        ]
    write_whole(record, json.dumps([result, programs]).encode())
    return result, programs


def cached_builds() -> list[str]:
    """Return the key of each build in the cache, which is a hash of its sources and its command."""
    return sorted(path.name for path in cache_folder("builds").glob("[0-9a-f]" * 32))


def _stamps(folder: str) -> dict[str, int]:
    """Return the change time of each ordinary file in a folder.

    Links are skipped, as they may lead anywhere, except a library's other names for a file in the folder.
    """
    found = {}
    for place, _, names in os.walk(folder):
        for path in (os.path.join(place, name) for name in names):
            real = os.path.realpath(path)
            is_alias = (
                _SHARED_LIBRARY.match(path)
                and is_within(real, os.path.realpath(folder))
                and os.path.isfile(real)
            )
            if stat.S_ISREG((status := os.lstat(path)).st_mode) or is_alias:
                found[os.path.relpath(path, folder)] = status.st_ctime_ns
    return found


def _run(command: str, folder: str, confined: bool) -> None:
    environment, readable = {}, tuple[str, ...]()
    if confined and "cargo" in command and (rustc := shutil.which("rustc")):
        rustc = past_rustup(rustc)
        readable = runtime_of(rustc)
        environment = {"PATH": f"{os.path.dirname(rustc)}:{os.environ['PATH']}", "CARGO_NET_OFFLINE": "true"}
    sandbox = Sandbox(readable, (folder,), processes=256) if confined else None
    if (message := run_tool(["/bin/sh", "-c", command], folder, sandbox, **environment)) is not None:
        lines = message.replace(folder + os.sep, "").splitlines()[-_MESSAGE_LINES:]
        summary = with_cause(f"its build, `{printable(command, 100)}`, fails", lines[::-1])
        advice = (Advice("Mend that, or give another with --build."),)
        raise UnfitError(Problem("build", summary, advice, tool="It", tool_output=excerpt_of(lines)))
