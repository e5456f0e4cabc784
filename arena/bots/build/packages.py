"""This module reads which packages a Python bot declares, and installs them into the cache with uv."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from hashlib import sha256
from importlib.util import find_spec

from arena.bots.base.bot import Bot
from arena.bots.base.problems import unfit
from arena.bots.base.sources import text_of
from arena.errors import ArenaError, missing_extra
from arena.files import cache_entry, drafted, read_text
from arena.model import Engine
from arena.terminal import notice
from arena.text import listed, printable, quoted

PACKAGE_LIST = "requirements.txt"
LARGEST_LIST = 100_000
_INLINE = re.compile(r"(?m)^# /// script\s*$\n((?:^#.*\n)+?)^# ///\s*$")
_STOOD_IN_FOR = ("pygame", "pygame-ce", "kaggle-environments", "connect4-arena")
_LEADS_ELSEWHERE = re.compile(r"[/\\:@$\r\n]|\.(whl|zip|tar|gz|tgz|bz2|xz|zst)\b")
"""This finds what uv could take for a path, an address, a variable or a further line of requirements."""


def declared_packages(bot: Bot | Engine) -> tuple[str, ...]:
    """Return the requirements in the main file's inline metadata, or else in the bot's `requirements.txt`.

    Packages for which the arena supplies a stand-in are left out.
    """
    if bot.recipe.language != "python":
        return ()
    main = bot.files[0]
    if inline := _INLINE.search(text_of(main).replace("\r", "")):
        try:
            lines = [*map(str, tomllib.loads(re.sub(r"(?m)^# ?", "", inline[1])).get("dependencies", []))]
        except (ValueError, TypeError) as error:
            raise unfit(
                "packages", f"the script metadata in {os.path.basename(main)} is not valid TOML: {error}."
            ) from None
    else:
        places = (
            os.path.join(folder, PACKAGE_LIST)
            for folder in (os.path.dirname(main), bot.recipe.home)
            if folder
        )
        path = next(filter(os.path.isfile, places), None)
        lines = read_text(path, LARGEST_LIST).replace("\\\n", " ").split("\n") if path else []
    plain = (re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip() for line in lines)
    return tuple(line for line in plain if line and _package_in(line) not in _STOOD_IN_FOR)


def _package_in(line: str) -> str:
    """Return the normalised name of the package that a requirement is for, or "" if the line is not one."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name

    try:
        return canonicalize_name(Requirement(line).name)
    except (InvalidRequirement, RecursionError):
        return ""


def install_packages(requirements: Sequence[str], python: str, *, confined: bool) -> str:
    """Install the requirements into the cache unless they are there, and return the folder that holds them.

    A `confined` bot gets only wheels from the index, since installing those runs none of their code. Raises
    `UnfitError` if they cannot be installed.
    """
    for line in requirements if confined else ():
        if _LEADS_ELSEWHERE.search(line) or not _package_in(line):
            raise unfit(
                "packages", f"may declare only packages from the index in a sandbox, so not {quoted(line)}."
            )
    identity = ascii((python or sys.version, confined, requirements))
    folder = cache_entry("packages", sha256(identity.encode()).hexdigest()[:32])
    if folder.is_dir():
        return str(folder)
    uv = [sys.executable, "-I", "-m", "uv"] if find_spec("uv") else [shutil.which("uv") or ""]
    if not uv[0]:
        raise ArenaError(missing_extra("--install", "uv", "install"))
    notice(f"Installing {listed(requirements)}.")
    with drafted(folder) as draft:
        options = ["--quiet", "--compile-bytecode", "--python", python or sys.executable]
        options += ["--only-binary", ":all:"] if confined else []
        command = [*uv, "pip", "install", *options, "--target", str(draft), "-r", "-"]
        done = subprocess.run(command, input="\n".join(requirements), capture_output=True, text=True, cwd="/")
        if done.returncode:
            cause = printable(" ".join(re.sub(r"[^ -~]", " ", done.stderr).split()), 600)
            raise unfit(
                "packages", "declares packages that cannot be installed.", f"Mend its list of them: {cause}"
            )
    return str(folder)
