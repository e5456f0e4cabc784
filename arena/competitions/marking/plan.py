"""A marking's command names opponents with their bars, and the work that is marked against them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import structs

from arena.bots import as_rung, holds_several
from arena.competitions.planner import GrowingPlanner
from arena.errors import InputError
from arena.model import Engine, Tournament
from arena.model.kinds import Marking
from arena.model.roles import Opponent
from arena.people.confining import confine
from arena.settings.entry import Entry, parse_engine
from arena.settings.options import Settings
from arena.settings.values import absolute, number
from arena.text import quoted
from arena_engines import ENGINES

USUAL_GAMES = 400
_MOST_POINTS = 1_000_000
_BAR = re.compile(r"(.+)=\s*(\d{1,3}(?:\.\d+)?)%?\s*")


def marking_settings(settings: Settings, against: Sequence[str], points: str | None = None) -> Settings:
    """Return the settings of a run that marks the engines of `settings`, given `--against` and `--points`."""
    bars, opponents = [pair for text in against for pair in _bars(text)], []
    for column, ((given, bar), worth) in enumerate(zip(bars, _points(points, len(bars)), strict=True)):
        entry = structs.replace(parse_engine(given), role=Opponent(bar, column, worth))
        opponents.append(entry := structs.replace(entry, added=as_rung(entry).program in ENGINES))
        if holds_several(entry, settings):
            raise InputError(f"--against: {quoted(entry.program)} is a folder of bots. Name one bot.")
    sources = map(_as_source, settings.engines)
    return structs.replace(confine(settings), chosen_kind=Marking(), engines=(*opponents, *sources))


def marked_bots(run: Tournament) -> list[Engine]:
    """Return the entrants in play that are marked, which are all but the opponents."""
    return [engine for engine in run.playing if not isinstance(engine.role, Opponent)]


class MarkingPlanner(GrowingPlanner[Marking]):
    def take_in(self, newcomers: Sequence[Engine]) -> Tournament:
        """Give every marked bot the same seeds, so that no mark depends on a bot's name."""
        return self.run.with_engines(structs.replace(bot, seed_name="bot") for bot in self.contestants())

    def revise(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        """Take every term but the seed from the command, and keep only the games that it would play again."""
        run = structs.replace(
            self.run,
            games=settings.games or USUAL_GAMES,
            limit=settings.limit,
            for_entries={},
            unranked=tuple(bot for bot in self.run.unranked if bot.person),
            enrolment=structs.replace(self.run.enrolment, roster=None),
        )
        stored = run.conditions
        conditions = structs.replace(settings.conditions(), game=stored.game, seed=stored.seed)
        if structs.replace(conditions, log_lines=stored.log_lines) != stored:
            run = structs.replace(run, conditions=conditions, first_current=len(run.engines))
        seed = run.conditions.seed if settings.seed is None else settings.seed
        return run, structs.replace(settings, games=None, seed=seed, openings=settings.openings or "auto")

    def named_in_full(self, settings: Settings) -> list[Engine]:
        """Return the opponents, and each single bot that is named again.

        A download's work is not among them.
        """
        named = {as_rung(entry).program for entry in settings.engines}
        named |= {absolute(entry.program, entry.base) for entry in settings.engines}
        return [each for each in self.run.engines if isinstance(each.role, Opponent) or each.program in named]

    def needs(self, entrant: int) -> bool:
        return any(each.id == entrant and isinstance(each.role, Opponent) for each in self.run.playing)

    def contestants(self) -> list[Engine]:
        return marked_bots(self.run)


def _bars(text: str) -> Iterator[tuple[str, float]]:
    """Split `--against` into ENGINE arguments and their bars. An ENGINE may itself hold `,` and `=`."""
    pieces, bar = text.split(","), ""
    for place, piece in enumerate(pieces, 1):
        found = _BAR.fullmatch(bar := f"{bar},{piece}" if bar else piece.strip())
        if found and (place == len(pieces) or not re.search(r"[:,]\w+$", found[1])):
            if float(found[2]) > 100:
                raise InputError(f"--against {quoted(bar)}: a bar is a score from 0 to 100 percent.")
            yield found[1].strip(), float(found[2])
            bar = ""
    if bar or not text:
        raise InputError(f"--against {quoted(bar)}: expected ENGINE=PERCENT, such as random=90,greedy=50.")


def _points(text: str | None, bars: int) -> list[float]:
    if text is None:
        return [1.0] * bars
    points = [number("each of --points", word, 0, _MOST_POINTS) for word in text.split(",")]
    if len(points) != bars:
        raise InputError(f"--points needs a number for each bar, so {bars:,} and not {len(points):,}.")
    return points


def _as_source(entry: Entry) -> Entry:
    """Make an entry mean the work in the file or folder of its name, even if a bundled engine has that
    name.
    """
    if as_rung(entry).program in ENGINES and os.path.lexists(absolute(entry.program, entry.base)):
        entry = structs.replace(entry, program=f"./{entry.program}")
    return structs.replace(entry, by_person=True)
