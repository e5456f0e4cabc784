"""Confining a bot with bubblewrap: no network, no other processes, and few files."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from glob import glob
from importlib.util import find_spec
from pathlib import PurePath

from msgspec import Struct

from arena.errors import ArenaError
from arena.text import printable

SCRATCH = "/tmp"
SCRATCH_MB = 512

# Not all of /usr or of a Python's prefix: people keep projects in /usr/src and beside a venv's bin.
_SOFTWARE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include", "games", "pyvenv.cfg")
_SYSTEM_SETTINGS = (
    "alternatives",
    "ld.so.*",
    "java*",
    "localtime",
    "passwd",
    "group",
    "fonts",
    "ssl/openssl.cnf",
)
_INHERITED = (
    "PATH",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "PYTHONPATH",
    "LD_LIBRARY_PATH",
    "JAVA_HOME",
)
_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev")


class Sandbox(Struct, frozen=True):
    """What a confined program may see besides the system, our Python and our packages."""

    readable: tuple[str, ...]
    writable: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """Kept from it even though they lie in a folder that it may read."""

    def command(self, command: Sequence[str], folder: str, own: Mapping[str, str] | None = None) -> list[str]:
        """The command that runs `command` confined, in `folder`, with its `own` environment variables."""
        require_sandbox()
        program = [command[0]] if os.path.isabs(command[0]) else []
        words = _common_words()
        mounted = [*_always_readable()]
        for path in sorted({*self.readable, *program}):
            # A mount on top of another would fail if its path were a link.
            if not any(_is_within(path, other) for other in mounted):
                mounted.append(path)
                words += ["--ro-bind-try", path, path]
        for path in self.writable:
            words += ["--bind", path, path]
        for path in _places_of(self.hidden, mounted=self.readable):
            words += ["--tmpfs", path, "--remount-ro", path] if os.path.isdir(path) else _blanked(path)
        # Not through `environment`, where LD_PRELOAD would load a bot's code into bubblewrap itself.
        for name, value in (own or {}).items():
            words += ["--setenv", name, value]
        folder = folder or SCRATCH
        words += ["--dir", folder, "--chdir", folder, "--remount-ro", "/", "--remount-ro", "/dev"]
        return [*words, "--", *command]

    @staticmethod
    def environment() -> dict[str, str]:
        """Little of the user's environment, which may hold secrets."""
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        return inherited | {"HOME": SCRATCH, "TMPDIR": SCRATCH, "PYTHONUSERBASE": site.getuserbase()}


@cache
def require_sandbox() -> None:
    """Refuse to go on unless bubblewrap works here."""
    if sys.platform != "linux" or not shutil.which("bwrap"):
        raise ArenaError(
            "--sandbox needs Linux and bubblewrap, and `bwrap` was not found. Install bubblewrap."
        )
    done = subprocess.run([*_common_words(), "true"], capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        cause = printable(done.stderr.decode(errors="replace").strip(), 300)
        raise ArenaError(f"--sandbox cannot work here, so nothing was run. It needs user namespaces. {cause}")


def python_runtime(executable: str) -> tuple[str, ...]:
    """The folders that a Python needs: its own, and those of each Python that it is a link to."""
    prefixes = []
    for _ in range(10):
        prefixes.append(os.path.dirname(os.path.dirname(executable)))
        if not os.path.islink(executable):
            break
        executable = os.path.normpath(os.path.join(os.path.dirname(executable), os.readlink(executable)))
    return _software_in(prefixes)


def _software_in(prefixes: Iterable[str]) -> tuple[str, ...]:
    paths = (os.path.join(prefix, name) for prefix in prefixes for name in _SOFTWARE)
    return tuple(path for path in paths if os.path.exists(path))


@cache
def _always_readable() -> tuple[str, ...]:
    paths = {
        *_software_in(["/", "/usr", "/usr/local", sys.prefix, sys.base_prefix]),
        *python_runtime(sys.executable),
        *(path for pattern in _SYSTEM_SETTINGS for path in glob(f"/etc/{pattern}")),
        site.getusersitepackages(),
    }
    for package in ("arena", "arena_engines"):
        spec = find_spec(package)
        paths.update(spec.submodule_search_locations or () if spec else ())
    return tuple(
        sorted(path for path in paths if not any(_is_within(path, other) for other in paths - {path}))
    )


@cache
def _can_limit_scratch(bwrap: str) -> bool:
    return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True).stdout


def _common_words() -> list[str]:
    bwrap = shutil.which("bwrap") or "bwrap"
    size = ["--size", str(SCRATCH_MB << 20)] if _can_limit_scratch(bwrap) else []
    words = [bwrap, *_ISOLATION, *size, "--tmpfs", SCRATCH, *size, "--tmpfs", "/dev/shm"]
    for path in _always_readable():
        # /bin and /lib are links into /usr on most systems, and programs find their files by that.
        is_alias = os.path.dirname(path) == "/" and os.path.islink(path)
        words += ["--symlink", os.readlink(path), path] if is_alias else ["--ro-bind-try", path, path]
    return words


def _blanked(path: str) -> list[str]:
    return ["--ro-bind", os.devnull, path]


def _places_of(paths: Sequence[str], mounted: Sequence[str]) -> list[str]:
    """Where each of `paths` shows inside one of the `mounted` folders, outermost ones only."""
    places = {
        os.path.join(folder, os.path.relpath(real, real_folder))
        for folder in mounted
        for real_folder in [os.path.realpath(folder)]
        for real in map(os.path.realpath, paths)
        if real != real_folder and _is_within(real, real_folder) and os.path.exists(real)
    }
    return sorted(
        place for place in places if not any(_is_within(place, other) for other in places - {place})
    )


def _is_within(path: str, folder: str) -> bool:
    return PurePath(path).is_relative_to(folder)
