"""Confines a bot with bubblewrap, so that it has no network, sees no other processes, and sees few files."""

import os
import re
import resource
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from glob import escape, glob
from importlib.util import find_spec

from msgspec import Struct

from arena.errors import ArenaError
from arena.files import is_within
from arena.text import printable

SCRATCH = "/tmp"
SCRATCH_MB = 512

_MOST_THREADS_A_PROCESS = 16
# Only these parts of /usr or of a Python's prefix show, as people keep projects in /usr/src and in venvs.
_SOFTWARE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "pyvenv.cfg")
_SDK_AND_RULES = ("__init__.py", "errors.py", "text.py", "games", "sdk")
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
    """The paths that a confined program may use, besides the system, our Python, the SDK and the rules."""

    readable: tuple[str, ...]
    writable: tuple[str, ...] = ()
    aliases: dict[str, str] = {}
    """Further places at which readable files appear in the sandbox, each mapped to its real path."""
    processes: int = 64
    """The most processes that the program may have at once."""

    def command(self, command: Sequence[str], folder: str, own: Mapping[str, str] | None = None) -> list[str]:
        """Return the command that runs `command` confined, in `folder`, with the extra variables `own`."""
        require_sandbox()
        words, mounted = _common_words(), [*_always_readable()]
        for path in sorted(set(self.readable)):
            # A mount on top of another would fail if its path were a link.
            if not any(is_within(path, other) for other in mounted):
                mounted.append(path)
                words += ["--ro-bind-try", path, path]
        for path in self.writable:
            words += ["--bind", path, path]
        taken = [*mounted, *self.writable, *_our_packages()]
        for place, path in self.aliases.items():
            overlaps = any(is_within(place, other) or is_within(other, place) for other in taken)
            words += [] if overlaps or is_within(SCRATCH, place) else ["--ro-bind-try", path, place]
        words += _our_package_words(mounted)
        # These are not put in `environment`, where LD_PRELOAD would load a bot's code into bubblewrap.
        for name, value in (own or {}).items():
            words += ["--setenv", name, value]
        folder = folder or SCRATCH
        words += ["--dir", folder, "--chdir", folder, "--remount-ro", "/", "--remount-ro", "/dev"]
        return [*words, "--", *_thread_limit(self.processes), *command]

    @staticmethod
    def environment() -> dict[str, str]:
        """Return the environment of a confined program.

        It has little of the user's, which may hold secrets.
        """
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        return inherited | {"HOME": SCRATCH, "TMPDIR": SCRATCH, "PYTHONUSERBASE": site.getuserbase()}


@cache
def require_sandbox() -> None:
    """Raise `ArenaError`, with a remedy, unless bubblewrap works on this machine."""
    if sys.platform != "linux" or not shutil.which("bwrap"):
        raise ArenaError(
            "the sandbox needs Linux and bubblewrap, and `bwrap` was not found. Install bubblewrap."
        )
    done = subprocess.run([*_common_words(), "true"], capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        cause = printable(done.stderr.decode(errors="replace").strip(), 300)
        remedy = "It needs user namespaces."
        if "RTM_NEWADDR" in cause or "uid map" in cause:
            remedy += (
                " On Ubuntu 24.04 and later AppArmor withholds them. Give bwrap a profile with `userns,` in "
                "/etc/apparmor.d, or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
            )
        raise ArenaError(f"the sandbox cannot work here, so nothing was run: {cause.rstrip('.')}. {remedy}")


def sandbox_notes() -> list[str]:
    """Return a sentence for each limit that this machine's bubblewrap cannot enforce."""
    if _can_limit_scratch(shutil.which("bwrap") or "bwrap"):
        return []
    return [
        f"This bubblewrap has no --size, so a bot's /tmp is not held to {SCRATCH_MB} MB. Version 0.8 has it."
    ]


def is_system(path: str) -> bool:
    """Say whether every confined program can see `path`, and also whatever it is a link to."""
    return all(
        any(is_within(each, folder) for folder in _always_readable())
        for each in (path, os.path.realpath(path))
    )


def python_runtime(executable: str) -> tuple[str, ...]:
    """Return the paths that a Python executable needs: its own, and those of each Python that it links to."""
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
        "/usr/share",
        site.getusersitepackages(),
    }
    return tuple(
        sorted(path for path in paths if not any(is_within(path, other) for other in paths - {path}))
    )


@cache
def _our_packages() -> tuple[str, ...]:
    specs = map(find_spec, ("arena", "arena_engines"))
    return tuple(folder for spec in specs if spec for folder in spec.submodule_search_locations or ())


def _our_package_words(mounted: Sequence[str]) -> list[str]:
    """Return bubblewrap's arguments that hide every copy of our packages, except for the SDK and the rules.

    A bot must not be able to use the solver, the book or the bundled engines.
    """
    ours = _our_packages()
    places = ("python*/*-packages/", "")
    copies = {
        path
        for folder in mounted
        for place in places
        if place or folder.endswith("-packages")
        for name in ("arena", "arena_engines")
        for path in glob(f"{escape(folder)}/{place}{name}")
    }
    covered = sorted({*copies, *ours})
    words = [word for folder in covered for word in ("--tmpfs", folder)]
    for package in (folder for folder in covered if os.path.basename(folder) == "arena"):
        for name in _SDK_AND_RULES:
            words += ["--ro-bind", os.path.join(ours[0], name), os.path.join(package, name)]
    return words + [word for folder in covered for word in ("--remount-ro", folder)]


def _thread_limit(processes: int) -> list[str]:
    """Return the `prlimit` command that caps a sandbox's threads, as a backstop for the guard's count.

    It is empty without `prlimit`, and before Linux 5.14, where the kernel would count all the user's threads.
    """
    prlimit = shutil.which("prlimit", path="/usr/bin:/bin")
    if not prlimit or [*map(int, re.findall(r"\d+", os.uname().release)[:2])] < [5, 14]:
        return []
    hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    most = max(processes, 64) * _MOST_THREADS_A_PROCESS
    return [prlimit, f"--nproc={most if hard == resource.RLIM_INFINITY else min(most, hard)}", "--"]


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
