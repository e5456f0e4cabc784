"""Faults in a program's file that would keep it from starting, found without running it."""

import os
import shlex

from arena.errors import InputError
from arena.plan.finding.languages import head_of, language_of, suffix_of
from arena.text import quoted

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")


class UnfitError(InputError):
    """The bot is there, but cannot play."""


def require_startable(path: str) -> None:
    _require_file(path)
    language = language_of(path)
    if language == "shell" and b"\r\n" in head_of(path, 512):
        raise UnfitError(f"{path} has Windows line ends (CRLF), which a shell cannot read. Save it with LF.")
    if not language:
        _require_executable(path)


def _require_file(path: str) -> None:
    if os.path.isdir(path):
        raise UnfitError(f"{path} is a folder. Enter it without quotes or arguments.")
    if not os.path.isfile(path):
        raise UnfitError(f"{path} is a broken link, or not an ordinary file.")
    if not os.access(path, os.R_OK):
        raise UnfitError(f"there is no permission to read {path}.")


def _require_executable(path: str) -> None:
    head = head_of(path, 512)
    first_line = head.partition(b"\n")[0]
    if head.startswith(b"\xef\xbb\xbf#!"):
        raise UnfitError(f"{path} has a byte order mark before its #! line. Save it as UTF-8 without one.")
    if head.startswith(b"#!"):
        if first_line.endswith(b"\r"):
            raise UnfitError(
                f"{path} has Windows line ends (CRLF), which break its #! line. Save it with LF."
            )
        interpreter = os.fsdecode(b"".join(first_line[2:].split()[:1]))
        if not os.path.isfile(os.path.join(os.path.dirname(path), interpreter)):
            raise UnfitError(f"the #! line of {path} names {quoted(interpreter)}, which does not exist.")
    elif suffix_of(path) in _ARCHIVES:
        raise UnfitError(f"{path} is an archive. Unpack it, and enter the file or folder that it holds.")
    elif b"\0" not in head:
        raise UnfitError(
            f"{path} is not a program, and has no #! line. Give the command that runs it in quotes, "
            'such as "ruby bot.rb".'
        )
    if not os.access(path, os.X_OK):
        raise UnfitError(f"{path} is not executable. Give it the run bit: chmod +x {shlex.quote(path)}")
