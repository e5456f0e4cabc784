"""This module runs the search of `arena.sdk.search` for one bot, in a process of its own, and caches
its report.
"""

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from time import monotonic

import msgspec
from msgspec import Struct, structs

import arena.sdk
from arena.bots.base.bot import Bot
from arena.bots.base.problems import unfit, with_cause
from arena.bots.base.sources import files_in, language_of
from arena.bots.build.command import search_command
from arena.bots.versions.fingerprints import fingerprint
from arena.files import cache_entry, cached_text, is_within, write_whole
from arena.model import Conditions, Engine
from arena.process.child import Child, HostFaultError, Listener
from arena.referee.engine import Failure, start_child
from arena.text import printable_lines

USUAL_SEARCH_SECONDS = 60
"""A search may use about this many CPU seconds, unless `arena adapt --budget` gives another number."""
_COPIES = 4
"""A search has up to this many copies of the bot's process at once, and each counts against the memory
limit.
"""
_WAITING_ALLOWED = 15
"""A search is ended after this many times its budget on the wall clock, which only a stuck one reaches."""
_LARGEST_REPORT = 1 << 20


class Request(Struct, kw_only=True):
    """A request tells the search what to try. Files are named by their paths from `root`."""

    root: str
    has_own_folder: bool
    """Whether all of `root` is the bot's.

    If not, the bot is one file there, with the files that it imports.
    """
    project: list[str]
    """All the bot's Python files, which may hold its board's class and the constants that it uses."""
    files: list[str]
    """The files that may hold the call that picks a move."""
    main: str
    """The file that `adapter` is given as the bot."""
    function: str
    """The call that the user has chosen, or empty if the search is to find it."""
    adapter: str
    """The source of an adapter to test first, or empty. If it is proven, nothing else is tried."""
    may_change_call: bool
    """Whether another call than the one that `adapter` makes may be the bot, if that one only crashes."""
    favourites: list[str]
    """The boards to try first, as a candidate's `board` describes them."""
    seconds: float


class Score(Struct):
    """A score counts one adapter's answers to the test positions."""

    right: int
    asked: int
    """How many positions with one right answer were put to it."""
    faults: int
    """How many positions it answered with a crash or an illegal move."""
    is_proven: bool
    looks_swapped: bool
    """Whether it blocked where it could have won, as a bot whose sides are swapped does."""
    first_fault: str
    """The exception of its first crash, with the file and line, or empty if it had none."""
    missing: str
    """The package that it needs and that is not installed, if that is why it crashed."""
    is_slow: bool
    """Whether the test ended because a move took too long."""

    @property
    def words(self) -> str:
        return f"{self.right} of {self.asked} positions that have one right answer"


class Candidate(Struct):
    """A candidate is one function or method of the bot, with the best adapter that was found for it."""

    name: str
    """What to give as the key `function` in order to choose it."""
    signature: str
    file: str
    adapter: str
    board: str
    """The board that the adapter gives, in words."""
    answer: str
    """The expression by which the adapter reads a column from the call's result."""
    score: Score
    doubt: str
    """What its adapter makes up or leaves out, so that no score can prove it, or empty if nothing."""


class Report(Struct):
    """A report holds all that one search found."""

    given: Score | None = None
    """The score of the adapter that the request gave, if it gave one."""
    proven: list[Candidate] = []
    """Each separate bot whose call was proven."""
    rivals: list[str] = []
    """If one bot is proven, these are the names of the other calls that may be bots, though they are not."""
    is_contested: bool = False
    """Whether one of the `rivals` is as likely to be the project's real bot as the proven one."""
    unproven: list[Candidate] = []
    """The other calls that were tried, the likeliest first."""
    likely: list[str] = []
    """The signatures of the likeliest calls, each with its file."""
    defined: list[str] = []
    """The signatures of the first few public functions and methods, likely or not."""
    unreadable: dict[str, str] = {}
    """Why each file that is not valid Python could not be parsed."""
    draft: str = ""
    """The source of the best adapter that is not proven, with comments on how to finish it."""
    is_complete: bool = True
    """Whether every likely call was tried before the budget ran out."""


def root_of(bot: Bot) -> str:
    """Return the folder from which a bot's files are named: its own, or else the one that its file lies
    in.
    """
    return bot.recipe.home or os.path.dirname(bot.recipe.words[0])


def request_for(bot: Bot, seconds: float) -> Request:
    """Return the request for a whole search of a Python bot, with no adapter to test first."""
    root, main = root_of(bot), bot.recipe.words[0]
    paths = [path for path in (main, *bot.files) if language_of(path) == "python" and is_within(path, root)]
    names = [os.path.relpath(path, root) for path in dict.fromkeys(paths)]
    return Request(
        root=root,
        has_own_folder=bool(bot.recipe.home),
        project=list(dict.fromkeys([*bot.search_in, *names])),
        files=list(bot.search_in) or [os.path.relpath(main, root)],
        main=os.path.relpath(main, root),
        function=bot.settings.get("function", ""),
        adapter="",
        may_change_call=True,
        favourites=[],
        seconds=float(seconds),
    )


def search(engine: Engine, request: Request, conditions: Conditions) -> Report:
    """Search a bot, which `engine` starts as a plain Python program, unless the cache has that very search.

    Raises `UnfitError` if the search's process fails, and `HostFaultError` if the machine is at fault.
    """
    entry = cache_entry("readings", _identity(engine, request, conditions))
    with suppress(OSError, msgspec.MsgspecError):
        return msgspec.json.decode(entry.read_bytes(), type=Report)
    report = _run(engine, request, conditions)
    scores = [report.given, *(each.score for each in report.unproven)]
    # A package may be installed by the next time, and what the bot wrote may hold a key.
    if (report.proven or not any(each and each.missing for each in scores)) and not engine.secrets:
        with suppress(OSError):
            write_whole(entry, msgspec.json.encode(report))
    return report


def _identity(engine: Engine, request: Request, conditions: Conditions) -> str:
    """Hash all that a search's report depends on: the bot's files and settings, and the search's own code."""
    recipe = engine.recipe
    data = [] if recipe.snapshot or not recipe.home else [os.stat(path) for path in files_in(recipe.home)]
    parts = (
        _code_of_the_search(),
        recipe.snapshot,
        fingerprint(engine.files, recipe),
        [(each.st_size, each.st_mtime_ns) for each in data],
        structs.replace(request, root="" if recipe.snapshot else request.root),
        (recipe.python or sys.version, recipe.environment, conditions.sandbox, conditions.memory),
    )
    return sha256(ascii(parts).encode()).hexdigest()[:32]


@cache
def _code_of_the_search() -> str:
    files = sorted(Path(arena.sdk.__file__).parent.rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _run(engine: Engine, request: Request, conditions: Conditions) -> Report:
    # A pipe could fill before the search reads it, so the request goes in a file.
    path = cached_text("request.json", msgspec.json.encode(request).decode())
    searcher = structs.replace(
        engine,
        command=search_command(engine.command, path),
        visible=(*engine.visible, path) if engine.visible else (),
    )
    try:
        child = start_child(searcher, structs.replace(conditions, memory=_COPIES * conditions.memory))
    except Failure as failure:
        raise unfit("crash", f"{failure.detail}.") from None
    try:
        output = _read_all(child, monotonic() + _WAITING_ALLOWED * max(request.seconds, USUAL_SEARCH_SECONDS))
    finally:
        ending = child.end(1)
    if ending.cause == "interrupted":
        raise HostFaultError("the search for its call was ended from outside")
    try:
        return msgspec.json.decode(engine.conceal(output.decode(errors="replace")), type=Report)
    except msgspec.MsgspecError:
        lines = printable_lines(engine.conceal(ending.stderr)).splitlines()
        cause = "used too much memory" if ending.cause == "memory" else str(ending)
        raise unfit(
            "crash", with_cause(f"could not be searched for a call, as the search {cause}", lines)
        ) from None


def _read_all(child: Child, deadline: float) -> bytes:
    """Read the report's line, up to the limit on its size."""
    output, listener = b"", Listener(child)
    while not (
        listener.closed or output.endswith(b"\n") or len(output) > _LARGEST_REPORT or monotonic() > deadline
    ):
        if listener.listen(1):
            output += listener.tail[len(output) - listener.size :]
    return output
