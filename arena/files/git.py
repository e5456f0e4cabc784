"""This module lists the files of a git commit as a checkout would have them.

It only reads objects that are already on this machine. It fetches nothing, and runs no hook or filter.
"""

import io
import os
import posixpath
import re
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from arena.errors import InputError
from arena.files.archives import Member
from arena.files.digests import digest_of
from arena.text import printable

_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
"""A partial clone would otherwise fetch the objects that it lacks."""
_LFS_POINTER = re.compile(
    rb"version https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)
_POINTER_SIZES = range(100, 1024)
_LINK, _SUBMODULE = 0o120000, 0o160000
_MOST_HOPS = 8
"""Submodules may be nested this deep, and a chain of links may be this long."""


class GitError(InputError):
    """Git failed. The message is the first line of what it said."""


class Missing(NamedTuple):
    """This describes a file or submodule of a commit that cannot be had from this machine."""

    name: str
    what: str
    """What it is, in words that follow its name."""
    remedy: str


class Repository(NamedTuple):
    """A repository is read by running the program `git` in `folder`."""

    git: str
    folder: str
    is_bare: bool = False
    """Whether `folder` holds git's own files, whose working tree may be gone."""

    @property
    def command(self) -> list[str]:
        return [self.git, "-C", self.folder, *(["--git-dir=.", "--work-tree=."] if self.is_bare else [])]

    def ask(self, *arguments: str) -> str:
        """Return the output of a git command, without its last newline, or raise `GitError`."""
        done = subprocess.run(
            [*self.command, *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=os.environ | _OFFLINE,
        )
        if done.returncode:
            line = os.fsdecode(done.stderr).strip().partition("\n")[0]
            raise GitError(printable(line.removeprefix("fatal: "), 200))
        return os.fsdecode(done.stdout).removesuffix("\n")

    def path_of(self, option: str) -> Path:
        """Return the folder that an option of `git rev-parse` names, such as `--git-dir`."""
        return Path(self.folder, self.ask("rev-parse", option))


class Checkout:
    """A checkout lists one folder of a commit, with its submodules, large files and links' targets."""

    def __init__(self, processes: ExitStack) -> None:
        self.members: list[Member] = []
        self.missing: list[Missing] = []
        self.trees: list[str] = []
        """The hashes of the trees that were listed. With `missing`, they determine all the contents."""
        self._processes = processes
        self._links: dict[str, str] = {}

    def add(self, repository: Repository, commit: str, folder: str, place: str = "", depth: int = 0) -> None:
        """List `folder` of a commit under the name `place`. Each is empty or ends with a slash."""
        self.trees.append(tree := repository.ask("rev-parse", f"{commit}:{folder}"))
        listing = repository.ask("ls-tree", "-r", "-z", "--long", "--full-tree", tree)
        read = self._processes.enter_context(_reader(repository))
        for line in filter(None, listing.split("\0")):
            facts, _, path = line.partition("\t")
            digits, _, key, size = facts.split()
            mode, name = int(digits, 8), place + path
            if mode == _SUBMODULE:
                if depth < _MOST_HOPS and (inner := _submodule(repository, commit, folder + path, key)):
                    self.add(inner, key, "", f"{name}/", depth + 1)
                else:
                    remedy = "Run `git submodule update --init --recursive` with that revision checked out."
                    self.missing.append(Missing(name, "a submodule whose commit is not here", remedy))
            elif not size.isdigit():
                raise GitError(f"the contents of {printable(name, 200)} are not in this clone")
            elif mode == _LINK:
                target = os.fsdecode(read(key).read(4096))
                self._links[name] = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
            elif int(size) in _POINTER_SIZES and (pointer := _LFS_POINTER.fullmatch(read(key).read())):
                self._add_large_file(repository, name, mode, pointer[1].decode())
            else:
                self.members.append(Member(name, int(size), mode, partial(read, key)))

    def _add_large_file(self, repository: Repository, name: str, mode: int, digest: str) -> None:
        storage = repository.ask("config", "--default", "lfs", "--get", "lfs.storage")
        path = (
            repository.path_of("--git-common-dir") / storage / "objects" / digest[:2] / digest[2:4] / digest
        )
        if path.is_file() and digest_of(str(path)).hex() == digest:
            self.members.append(Member(name, path.stat().st_size, mode, lambda: path.open("rb")))
        else:
            remedy = "Run `git lfs fetch` for that revision."
            self.missing.append(Missing(name, "a file in Git LFS whose contents are not here", remedy))

    def follow_links(self) -> None:
        """List each link to one of the listed files as a copy of that file, and any other as missing."""
        files = {each.name: each for each in self.members}
        for name, target in self._links.items():
            for _ in range(_MOST_HOPS):
                target = self._links.get(target, target)
            if target in files:
                self.members.append(files[target]._replace(name=name))
            else:
                what = "a link to no file of the bot's folder"
                self.missing.append(Missing(name, what, "Commit the file itself in its place."))


@contextmanager
def checkout_of(repository: Repository, commit: str, folder: str) -> Iterator[Checkout]:
    """Yield the files in `folder` of a commit, which can be read within this context. Raises `GitError`."""
    with ExitStack() as processes:
        checkout = Checkout(processes)
        checkout.add(repository, commit, folder)
        checkout.follow_links()
        yield checkout


@contextmanager
def _reader(repository: Repository) -> Iterator["partial[IO[bytes]]"]:
    """Yield a function that opens a blob, given its hash. One git process serves all its calls."""
    command = [*repository.command, "cat-file", "--batch"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=os.environ | _OFFLINE, bufsize=0
    ) as process:
        assert process.stdin
        assert process.stdout
        yield partial(_read_blob, process.stdin, io.BufferedReader(process.stdout))  # type: ignore[type-var]


def _read_blob(requests: IO[bytes], answers: IO[bytes], key: str) -> IO[bytes]:
    with suppress(OSError, IndexError, ValueError):
        requests.write(f"{key}\n".encode())
        content = answers.read(int(answers.readline().split()[2]))
        if answers.read(1) == b"\n":
            return io.BytesIO(content)
    raise GitError(f"the object {key[:12]} is damaged, or is not in this clone")


def _submodule(repository: Repository, commit: str, path: str, wanted: str) -> Repository | None:
    """Return the repository on this machine that has the commit `wanted` of the submodule at `path`."""
    places = []
    with suppress(GitError):
        places.append(repository.path_of("--show-toplevel") / path)
    with suppress(GitError):
        # Git keeps a submodule's objects under its name, even after it has left the working tree.
        table = repository.ask("config", "-z", "--blob", f"{commit}:.gitmodules", "--list")
        for key, _, value in (line.partition("\n") for line in table.split("\0")):
            if (
                (name := re.fullmatch(r"submodule\.([^/].*)\.path", key))
                and value == path
                and ".." not in name[1]
            ):
                places += [
                    repository.path_of(each) / "modules" / name[1]
                    for each in ("--git-dir", "--git-common-dir")
                ]
    for place in places:
        with suppress(GitError):
            inner = Repository(repository.git, str(place), is_bare=not (place / ".git").exists())
            inner.ask("cat-file", "-e", f"{wanted}^{{commit}}")
            return inner
    return None
