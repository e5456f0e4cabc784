"""Each bot against fixed opponents, until every bar is clearly passed or missed."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from arena.analysis.marks import Mark, bars_of, compute_marks, feedback_for, marks_csv
from arena.bots.finding import holds_several
from arena.bots.ladder import as_rung
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import Table, rounds_for
from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Record, Stage, Tournament
from arena.model.roles import Opponent
from arena.settings.entry import Entry, parse_engine
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.solver import is_solvable
from arena.stats.bars import FIRST_LOOK, Scores
from arena.text import printable, quoted
from arena_engines import ENGINES

if TYPE_CHECKING:
    from arena.analysis.answer import Answer, Handouts
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_LOSSES_GRADED = 2
_BAR = re.compile(r"(.+)=\s*(\d{1,3}(?:\.\d+)?)%?\s*")
_COPIES = "These are facts about files and moves. Shared starter code or a common method can explain them."


class Marking(Competition):
    """Each entrant is an `Opponent` with a bar, or else a bot that is marked."""

    schedule = "marking"
    title = "Marking"
    usual_games = 400
    usual_seed = 0
    two_seats_only = "Use `arena run` with --schedule gauntlet."
    stops_early = grows = True
    shows_standings = repeatable = waits_for_unplayed = False

    @classmethod
    def asked(cls, settings: Settings, against: Sequence[str]) -> Settings:
        opponents = []
        for column, (given, bar) in enumerate(pair for text in against for pair in _bars(text)):
            entry = structs.replace(parse_engine(given), role=Opponent(bar, column))
            opponents.append(entry := structs.replace(entry, added=as_rung(entry).program in ENGINES))
            if holds_several(entry, structs.replace(settings, roster=None)):
                raise InputError(f"--against: {quoted(entry.program)} is a folder of bots. Name one bot.")
        sources = map(_as_source, settings.engines)
        return structs.replace(settings, schedule=cls.schedule, engines=(*opponents, *sources))

    def begun(self) -> Tournament:
        return self.joined_by(())

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        """Every bot gets the same seeds."""
        return self.run.with_engines(structs.replace(bot, seed_name="bot") for bot in self.contestants())

    def asked_again(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        """The command says it all, as in a new folder. Only the games that it would play again count."""
        run = structs.replace(
            self.run,
            games=settings.games or self.usual_games,
            limit=settings.limit,
            for_entries={},
            unranked=(),
            people={},
        )
        seed = run.conditions.seed if settings.seed is None else settings.seed
        return run, structs.replace(settings, games=None, seed=seed, openings=settings.openings or "auto")

    def named_in_full(self, settings: Settings) -> list[Engine]:
        return list(self.run.engines)

    def needs(self, engine: int) -> bool:
        return any(opponent.id == engine for opponent, _ in bars_of(self.run))

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.playing if not isinstance(engine.role, Opponent)]

    def start(self, run: OpenRun) -> int:
        self._scores = defaultdict[Table, Scores](Scores)
        """By opponent and bot."""
        self._opponent_ids = {each.id for each in self.run.engines if isinstance(each.role, Opponent)}
        for game in run.writer.outcomes():
            self._count(game.round, game.players, game.scores)
        most = 2 * rounds_for(self.run.games, 2)
        return sum(max(most - self._scores[table].games, 0) for table, _ in self._open_tables())

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._count(record.job.round, record.job.players, record.scores)

    def rounds_at_once(self, run: OpenRun, tables: int, left: int) -> int:
        """A bot is started once for a stage, unless that would leave workers idle."""
        return left if tables >= 2 * run.slots else super().rounds_at_once(run, tables, left)

    def next_stage(self, run: OpenRun) -> Stage | None:
        """For the tables that have played least. One with games that could not be played is left."""
        scheduled, waiting = self.games().rounds_by_table(), defaultdict(list)
        for table, look in self._open_tables():
            if self._scores[table].games == 2 * (done := scheduled.get(table, 0)):
                waiting[done, look].append(table)
        if not waiting:
            return None
        done, look = min(waiting)
        tables = tuple(waiting[done, look])
        return Stage(first_round=done + 1, last_round=look, engines=len(self.run.engines), tables=tables)

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.answer import Answer

        if not (opponents := self._opponents):  # A published report gives no marks.
            return None
        marks = self._marks(results)
        table = [["Name", "Status", "Passed", *opponents, "Close"]]
        for mark in marks:
            scores = [bar.score and f"{bar.score}%" for bar in mark.bars] or [""] * len(opponents)
            table.append([mark.name, mark.status, str(mark.passed), *scores, mark.close])
        passed, close = (
            sum(mark.passed == len(opponents) for mark in marks),
            sum(bool(mark.close) for mark in marks),
        )
        support = f"{close:,} too close to a bar to be sure; more --games may settle that." if close else ""
        folder = results.sources[0].path
        remarks = (
            f"The marks are in {folder / 'marks.csv'}, the pages in feedback/, and any copies in copies.txt.",
        )
        return Answer(
            f"{passed:,} of {len(marks):,} passed every bar.", support, remarks=remarks, table=table
        )

    def to_grade(self, results: "Results") -> list[int]:
        if not is_solvable(load_game(self.run.conditions.game)):
            return []
        lost = (
            [game for bar in mark.bars for game in bar.losses[:_LOSSES_GRADED]]
            for mark in self._marks(results)
        )
        return [game for games in lost for game in games[:_LOSSES_GRADED]]

    def handouts(self, results: "Results") -> "Handouts":
        import numpy as np

        from arena.analysis.answer import Handouts
        from arena.analysis.copies import copies
        from arena.store.records import games_at

        marks = self._marks(results)
        bots = {mark.engine: self.run.engines[mark.engine] for mark in marks if mark.engine is not None}
        counted = [game for mark in marks for bar in mark.bars for game in bar.ids]
        is_shared = (results.games.round <= FIRST_LOOK) & np.isin(results.ids, counted)
        shared = games_at(results, is_shared.nonzero()[0])
        found = [*copies(bots, load_game(self.run.conditions.game), (played.record for played in shared))]
        lines = [*map(printable, found), _COPIES] if found else ["No two bots have the same files or moves."]
        files = {"marks.csv": marks_csv(marks, self._opponents), "copies.txt": "\n".join(lines) + "\n"}
        return Handouts(files, [feedback_for(mark) for mark in marks])

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"until a bar is clearly passed or missed, and at most {self.run.games:,}"

    @property
    def _opponents(self) -> list[str]:
        return [opponent.name for opponent, _ in bars_of(self.run)]

    def _marks(self, results: "Results") -> list[Mark]:
        return compute_marks(self.run, self.contestants(), results)

    def _count(self, round_number: int, players: Sequence[int], scores: Sequence[float]) -> None:
        seat = 1 if players[0] in self._opponent_ids else 0
        self._scores[players[1 - seat], players[seat]].add(round_number, scores[seat])

    def _open_tables(self) -> Iterator[tuple[Table, int]]:
        """Each table whose bar is not yet decided, with the round at which it is next looked at."""
        bars, most = bars_of(self.run), rounds_for(self.run.games, 2)
        for bot in self.contestants():
            for opponent, bar in bars:
                look = self._scores[opponent.id, bot.id].last_look(bar / 100, most)
                if not look.is_final:
                    yield (opponent.id, bot.id), look.rounds


def _bars(text: str) -> Iterator[tuple[str, float]]:
    """An ENGINE may hold commas and equals signs of its own."""
    pieces, bar = text.split(","), ""
    for number, piece in enumerate(pieces, 1):
        found = _BAR.fullmatch(bar := f"{bar},{piece}" if bar else piece.strip())
        if found and (number == len(pieces) or not re.search(r"[:,]\w+$", found[1])):
            if float(found[2]) > 100:
                raise InputError(f"--against {quoted(bar)}: a bar is a score from 0 to 100 percent.")
            yield found[1].strip(), float(found[2])
            bar = ""
    if bar or not text:
        raise InputError(f"--against {quoted(bar)}: expected ENGINE=PERCENT, such as random=90,greedy=50.")


def _as_source(entry: Entry) -> Entry:
    """Work to mark is the file or folder of that name, even if a bundled engine or a rung has it too."""
    if as_rung(entry).program in ENGINES and os.path.lexists(absolute(entry.program, entry.base)):
        entry = structs.replace(entry, program=f"./{entry.program}")
    return structs.replace(entry, by_person=True)
