"""Each bot against fixed opponents, until every bar is clearly passed or missed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from arena.bots.finding import holds_several
from arena.bots.ladder import as_rung
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import Table, rounds_for
from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Record, Stage, Tournament
from arena.settings.entry import parse_engine
from arena.settings.options import Settings
from arena.solver import is_solvable
from arena.stats.bars import is_clear
from arena.text import listed, printable, quoted
from arena_engines import ENGINES

if TYPE_CHECKING:
    from arena.analysis.answer import Answer, Handouts
    from arena.analysis.marks import Mark
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_FIRST_ROUNDS = 12
"""Each later look doubles the games."""
_LOSSES_GRADED = 2
_BAR = re.compile(r"(.+)=\s*(\d{1,3}(?:\.\d+)?)%?\s*")
_COPIES = "These are facts about files and moves. Shared starter code or a common method can explain them."


class Marking(Competition):
    """The run's first engines are the opponents, and `details` has their `bars` and how they were `given`."""

    schedule = "marking"
    title = "Marking"
    usual_games = 400
    usual_seed = 0
    two_seats_only = "Use `arena run` with --schedule gauntlet."
    stops_early = grows = True
    shows_standings = repeatable = waits_for_unplayed = False

    @classmethod
    def asked(cls, settings: Settings, against: Sequence[str]) -> Settings:
        given, bars = zip(*(bar for text in against for bar in _bars(text)), strict=True)
        entries = tuple(structs.replace(entry, by_person=True) for entry in settings.engines)
        details = {"given": list(given), "bars": list(bars)}
        return structs.replace(settings, schedule=cls.schedule, engines=entries, details=details)

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        opponents = []
        for entry in map(parse_engine, settings.details["given"]):
            opponents.append(entry := structs.replace(entry, added=as_rung(entry).program in ENGINES))
            if holds_several(entry, structs.replace(settings, roster=None)):
                raise InputError(f"--against: {quoted(entry.program)} is a folder of bots. Name one bot.")
        return structs.replace(settings, engines=(*opponents, *settings.engines))

    def begun(self) -> Tournament:
        return self.joined_by(())

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        opponents, bots = (
            self.run.engines[: len(self._bars)],
            (*self.run.engines[len(self._bars) :], *newcomers),
        )
        alike = [structs.replace(engine, seed_name="bot") for engine in bots]
        return structs.replace(self.run, engines=(*opponents, *alike))

    def amended(self, settings: Settings) -> tuple[Tournament, Settings]:
        if settings.details["given"] != (given := self.run.details["given"]):
            raise InputError(
                f"{settings.out} was marked against {listed(given)}. Choose another --out for others."
            )
        return structs.replace(self.run, details=settings.details), settings

    def needs(self, engine: int) -> bool:
        return engine < len(self._bars)

    def start(self, run: OpenRun) -> int:
        self._games, self._points = Counter[Table](), defaultdict[Table, float](float)
        for game in run.writer.outcomes():
            self._count(game.players, game.scores)
        most = 2 * rounds_for(self.run.games, 2)
        return sum(most - self._games[table] for table in self._open_tables())

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._count(record.job.players, record.scores)

    def rounds_at_once(self, run: OpenRun, tables: int, left: int) -> int:
        """A bot is started once for a stage, unless that would leave workers idle."""
        return left if tables >= 2 * run.slots else super().rounds_at_once(run, tables, left)

    def next_stage(self, run: OpenRun) -> Stage | None:
        """For the tables that have played least. One with games that could not be played is left."""
        done, waiting = self.games().rounds_by_table(), defaultdict(list)
        most = rounds_for(self.run.games, 2)
        for table in self._open_tables():
            if self._games[table] == 2 * done.get(table, 0) < 2 * most:
                waiting[done.get(table, 0)].append(table)
        if not waiting:
            return None
        rounds = min(waiting)
        last = min(max(2 * rounds, _FIRST_ROUNDS), most)
        return Stage(
            first_round=rounds + 1,
            last_round=last,
            engines=len(self.run.engines),
            tables=tuple(waiting[rounds]),
        )

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.answer import Answer

        if not self.run.details:  # A published report gives no marks.
            return None
        marks = self._marks(results)
        table = [["Name", "Status", "Passed", *self._opponents, "Close"]]
        for mark in marks:
            scores = [bar.score and f"{bar.score}%" for bar in mark.bars] or [""] * len(self._bars)
            table.append([mark.name, mark.status, str(mark.passed), *scores, mark.close])
        passed, close = (
            sum(mark.passed == len(self._bars) for mark in marks),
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
        from arena.analysis.answer import Handouts
        from arena.analysis.copies import copies
        from arena.analysis.marks import feedback_for, marks_csv
        from arena.store.records import games_at

        marks = self._marks(results)
        bots = {mark.engine: self.run.engines[mark.engine] for mark in marks if mark.engine is not None}
        shared = games_at(results, (results.games.round <= _FIRST_ROUNDS).nonzero()[0])
        found = [*copies(bots, load_game(self.run.conditions.game), (played.record for played in shared))]
        lines = [*map(printable, found), _COPIES] if found else ["No two bots have the same files or moves."]
        files = {"marks.csv": marks_csv(marks, self._opponents), "copies.txt": "\n".join(lines) + "\n"}
        return Handouts(files, [feedback_for(mark) for mark in marks])

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"until a bar is clearly passed or missed, and at most {self.run.games:,}"

    @property
    def _bars(self) -> list[float]:
        return list(self.run.details.get("bars", ()))

    @property
    def _opponents(self) -> list[str]:
        return [engine.name for engine in self.run.engines[: len(self._bars)]]

    def _marks(self, results: "Results") -> "list[Mark]":
        from arena.analysis.marks import compute_marks

        return compute_marks(self.run, results, self._bars, self.run.games)

    def _count(self, players: Sequence[int], scores: Sequence[float]) -> None:
        table = (min(players), max(players))
        self._games[table] += 1
        self._points[table] += scores[players.index(table[1])]

    def _open_tables(self) -> Iterator[Table]:
        bars, retired = self._bars, set(self.run.retired)
        for bot in range(len(bars), len(self.run.engines)):
            for opponent, bar in enumerate(bars):
                table = (opponent, bot)
                if bot not in retired and not is_clear(self._points[table], self._games[table], bar / 100):
                    yield table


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
