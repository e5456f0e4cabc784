"""This module judges one upload, by unpacking it, building it and trying it out under the contest's terms."""

from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from msgspec import Struct, structs

from arena.bots import (
    NoRoomError,
    cached_builds,
    is_same_player,
    limit_in_contest,
    limited_to,
    ready,
    steps_of,
)
from arena.model import Engine, Tournament
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.values import DEFAULT_LIMIT
from arena.text import printable, printable_lines


class Verdict(Struct, frozen=True, kw_only=True):
    """A verdict is the outcome of checking one upload."""

    engine: Engine | None = None
    """The engine that was made from the upload, or None if the upload is refused."""
    reason: str = ""
    """Why the upload is refused, worded for its owner."""
    is_known: bool = False
    """Whether the upload is the same as one of its owner's earlier versions."""
    build: str = ""
    """The cache key of the upload's build, or empty if it is not a project with a build."""
    has_no_room: bool = False
    """Whether the upload is refused because it needs more disk than its owner has left."""
    may_be_a_timeout: bool = False
    """Whether the upload was refused after a wait by the wall clock, which a busy machine could have used up.
    """


def verdict_on(
    upload: Path, person: str, run: Tournament, earlier: Sequence[Engine], room: int, startup: float
) -> Verdict:
    """Unpack, build and try out a person's upload, and return whether it may play.

    It may unpack to `room` bytes, and has `startup` seconds to show its protocol. `earlier` holds the
    person's earlier versions. The cache must be this upload's alone. Raises `ArenaError` or `HostFaultError`
    if the machine is at fault.
    """
    run = structs.replace(run, limit=run.limit or DEFAULT_LIMIT)
    entry = Entry(program=str(upload.parent), name=person, person=person, files={upload.name: str(upload)})
    settings = structs.replace(Settings().within(run), engines=(entry,), startup=startup)
    # The trial waits long for a first move, so it comes after the steps, which refuse a slow bot at once.
    for try_out in (False, True):
        started = monotonic()
        try:
            with limited_to(room):
                entrants = ready(settings, try_out=try_out)
        except NoRoomError:
            return Verdict(has_no_room=True)
        if not entrants.engines:
            reason = "\n".join(
                f"{printable(bot.name)} {bot.problem.text('entrant')}" for bot in entrants.unranked
            )
            return Verdict(reason=reason, may_be_a_timeout=monotonic() - started >= startup)
        [engine] = entrants.engines
        engine = structs.replace(engine, limit=limit_in_contest(engine.protocol, run))
        if not try_out and (failure := _failed_step(engine, run)):
            return Verdict(reason=failure)
    is_known = any(is_same_player(stored, engine) for stored in earlier)
    engine = structs.replace(engine, secrets={})  # They are read again when it is admitted.
    return Verdict(engine=engine, is_known=is_known, build=" ".join(cached_builds()))


def _failed_step(engine: Engine, run: Tournament) -> str:
    """Run the steps of `arena check`, and tell the entrant about the one that fails, or return ""."""
    for step, result in steps_of(engine, run.conditions, brisk=True):
        if problem := result.problem:
            account, advice = problem.evidence.below(problem.summary), problem.advice_for("entrant")
            return printable_lines(f"It failed the step '{step}': {account}\n{advice}".strip())
    return ""
