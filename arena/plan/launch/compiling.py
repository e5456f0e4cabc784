"""Compiling a bot's sources, once, into the cache."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from tempfile import mkdtemp

from arena.cache import cache_folder
from arena.model import Conditions, Engine
from arena.notice import notice
from arena.plan.finding.fingerprint import digest_of
from arena.plan.finding.startable import UnfitError
from arena.plan.launch.compilers import COMPILERS, FLAGS_VERSION
from arena.plan.launch.runtimes import find_tool, runtime_of
from arena.play.hints import sandbox_hint, with_cause
from arena.process.child import Child
from arena.process.faults import EngineFaultError
from arena.process.listener import Listener
from arena.process.sandbox import Sandbox
from arena.text import printable_lines

LONGEST_SECONDS = 300
MOST_MEGABYTES = 4096
_MESSAGE_LINES = 20


def compiled(engine: Engine, conditions: Conditions) -> str:
    """The folder with what was compiled: `bot`, `bot.cjs` or Java's classes. Raises `UnfitError`."""
    tools, attempts = COMPILERS[engine.recipe.language]
    compiler = _compiler(tools)
    folder = os.path.join(cache_folder("bots"), _key(engine, compiler, conditions.sandbox))
    if os.path.isdir(folder):
        return folder
    notice(f"Compiling {engine.name}.")
    draft = mkdtemp(prefix="draft-", dir=os.path.dirname(folder))
    try:
        readable = (*engine.visible, *runtime_of(compiler))
        sandbox = Sandbox(readable, writable=(draft,)) if conditions.sandbox else None
        messages: list[str] = []
        for arguments in attempts(engine, draft, lambda: messages[-1]):
            if (message := _run([compiler, *arguments], draft, sandbox)) is None:
                _publish(draft, folder)
                return folder
            messages.append(message)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    lines = messages[0].replace(draft + os.sep, "").splitlines()[:_MESSAGE_LINES]
    shown = "".join(f"\n    {printable_lines(line[:300])}" for line in lines)
    is_missing = re.search("No such file|not found|cannot find|Could not resolve", messages[0])
    hint = f" {sandbox_hint(engine)}" if conditions.sandbox and is_missing else ""
    raise UnfitError(
        f"{with_cause('does not compile', lines[::-1])}{hint}\n  {os.path.basename(compiler)} says:{shown}"
    )


def _compiler(tools: tuple[str, ...]) -> str:
    compiler = find_tool(*tools)
    return _past_rustup(compiler) if tools == ("rustc",) else compiler


@cache
def _past_rustup(rustc: str) -> str:
    """The real compiler, since rustup needs the user's home, and obeys files in the bot's folder."""
    sysroot = subprocess.run([rustc, "--print", "sysroot"], cwd="/", capture_output=True, text=True).stdout
    real = os.path.join(sysroot.strip() or "/", "bin", "rustc")
    return real if os.path.isfile(real) else rustc


def _key(engine: Engine, compiler: str, sandbox: bool) -> str:
    folder = os.path.dirname(engine.files[0])
    sources = [(os.path.relpath(path, folder), digest_of(path)) for path in engine.files]
    tool = os.path.realpath(compiler), os.stat(compiler).st_mtime
    identity = FLAGS_VERSION, tool, sandbox, bool(engine.recipe.home), sources
    return sha256(ascii(identity).encode()).hexdigest()[:32]


def _run(command: Sequence[str], folder: str, sandbox: Sandbox | None) -> str | None:
    """None if the compiler succeeds, and otherwise its message."""
    merged = ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", *command]
    try:
        child = Child(merged, folder, {"LC_ALL": "C.UTF-8"}, MOST_MEGABYTES, sandbox)
    except EngineFaultError as fault:
        return fault.detail
    try:
        child.close_input()
        listener = Listener(child)
        finished = listener.until_closed(LONGEST_SECONDS) and child.has_ended(LONGEST_SECONDS)
    finally:
        ending = child.end()
    if not finished or ending.cause == "memory":
        raise UnfitError(f"takes more than {LONGEST_SECONDS} s or {MOST_MEGABYTES:,} MB to compile.")
    if ending.status == 0:
        return None
    return (listener.head.decode(errors="replace") + ending.stderr).strip() or str(ending)


def _publish(draft: str, folder: str) -> None:
    try:
        os.rename(draft, folder)
    except OSError:
        if not os.path.isdir(folder):  # Otherwise another run has just compiled the same.
            raise
