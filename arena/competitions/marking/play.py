"""Each bot against fixed opponents, until every bar is clearly passed or missed."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING

from msgspec import structs

from arena.analysis.answer import Answer, Handouts
from arena.bots import as_rung, holds_several
from arena.competitions.base import Competition
from arena.competitions.marking.feedback import feedback_for, games_to_grade
from arena.competitions.marking.hangs import HangLimit
from arena.competitions.marking.marks import Mark, bars_of, compute_marks
from arena.competitions.marking.sheets import files_csv, marks_csv
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import Table, rounds_for, seatings
from arena.errors import InputError
from arena.games import load_game
from arena.model import Block, Engine, Job, Record, Stage, Tournament
from arena.model.roles import Opponent
from arena.people.confining import confined
from arena.people.gradebook import gradebook
from arena.people.matching import label_of
from arena.settings.entry import Entry, parse_engine
from arena.settings.options import Settings
from arena.settings.values import absolute, number
from arena.solver import is_solvable
from arena.stats.bars import Scores, round_after_last_look
from arena.text import quoted
from arena_engines import ENGINES

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_MOST_POINTS = 1_000_000
_BAR = re.compile(r"(.+)=\s*(\d{1,3}(?:\.\d+)?)%?\s*")


class Marking(Competition):
    """Each entrant is an `Opponent` with a bar, or else a bot that is marked."""

    schedule = "marking"
    title = "Marking"
    usual_games = 400
    two_seats_only = "Use `arena run` with --schedule gauntlet."
    stops_early = grows = takes_a_class = has_private_results = True
    shows_standings = repeatable = waits_for_unplayed = False

    @classmethod
    def asked(cls, settings: Settings, against: Sequence[str], points: str | None = None) -> Settings:
        bars, opponents = [pair for text in against for pair in _bars(text)], []
        for column, ((given, bar), worth) in enumerate(zip(bars, _points(points, len(bars)), strict=True)):
            entry = structs.replace(parse_engine(given), role=Opponent(bar, column, worth))
            opponents.append(entry := structs.replace(entry, added=as_rung(entry).program in ENGINES))
            if holds_several(entry, settings):
                raise InputError(f"--against: {quoted(entry.program)} is a folder of bots. Name one bot.")
        sources = map(_as_source, settings.engines)
        return structs.replace(confined(settings), schedule=cls.schedule, engines=(*opponents, *sources))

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
        """The opponents, and each single bot that is named again. A download's work goes by its source."""
        named = {as_rung(entry).program for entry in settings.engines}
        named |= {absolute(entry.program, entry.base) for entry in settings.engines}
        return [each for each in self.run.engines if isinstance(each.role, Opponent) or each.program in named]

    def needs(self, engine: int) -> bool:
        return any(opponent.id == engine for opponent, _ in bars_of(self.run))

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.playing if not isinstance(engine.role, Opponent)]

    def start(self, run: OpenRun) -> int:
        self._scores = defaultdict[Table, Scores](Scores)
        """The scores are kept by opponent and bot."""
        self._opponent_ids = {each.id for each in self.run.engines if isinstance(each.role, Opponent)}
        for game in run.writer.outcomes():
            self._count(game.round, game.players, game.scores)
        self._hang_limit = HangLimit(self.run, run.records(), run.say)
        most = 2 * rounds_for(self.run.games, 2)
        return sum(max(most - self._scores[table].games, 0) for table, _ in self._open_tables())

    def forfeits(self, block: Block) -> list[Record]:
        return self._hang_limit.forfeits(block)

    def is_yardstick(self, engine: int) -> bool:
        return engine in self._opponent_ids

    def settled(self, records: list[Record]) -> list[Record]:
        return self._hang_limit.settled(record for record in records if record.job.id > 0)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._count(record.job.round, record.job.players, record.scores)

    def rounds_at_once(self, run: OpenRun, tables: int, left: int) -> int:
        """A table's games between two looks are one block, which the referee gives a new process."""
        return left

    def blocks(self, run: OpenRun) -> Iterator[Block | None]:
        spare_ids = count(-1, -1)
        for block in super().blocks(run):
            yield block and [*_rehearsal(block[0], self._opponent_ids, run, spare_ids), *block]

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

    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        if not (opponents := self._opponents):  # A published report gives no marks.
            return None
        marks = self._marks(results)
        namesakes = Counter(mark.name for mark in marks)
        table = [["Name", "Status", "Mark", "Passed", *opponents, "Close"]]
        for mark in marks:
            name = label_of(mark.name, mark.person.ids) if namesakes[mark.name] > 1 else mark.name
            points = "" if mark.points is None else f"{mark.points:g} of {mark.out_of:g}"
            scores = [bar.score and f"{bar.score}%" for bar in mark.bars] or [""] * len(opponents)
            table.append([name, mark.status, points, mark.passed_text, *scores, mark.close])
        passed = sum(mark.status == "marked" and mark.passed == len(opponents) for mark in marks)
        support = []
        if close := sum(bool(mark.close) for mark in marks):
            support.append(f"{close:,} too close to a bar to be sure; more --games may settle that.")
        if unsettled := sum(mark.points is None and mark.status != "missing" for mark in marks):
            support.append(
                f"{unsettled:,} in doubt, unmatched or unfinished, with no mark; marks.csv says why."
            )
        gradebook = "gradebook.csv to import, " if self.run.enrolment.roster else ""
        remarks = (
            f"The marks are in {results.sources[0].path / 'marks.csv'}. Beside it are {gradebook}the "
            "pages in feedback/, files.csv and copies.txt.",
        )
        people = sum(bool(mark.person.lines) for mark in marks) if self.run.enrolment.roster else len(marks)
        headline = f"{passed:,} of {people:,} passed every bar."
        return Answer(headline, " ".join(support), remarks=remarks, table=table)

    def to_grade(self, results: "Results") -> list[int]:
        return (
            games_to_grade(self._marks(results)) if is_solvable(load_game(self.run.conditions.game)) else []
        )

    def handouts(self, results: "Results") -> Handouts:
        from arena.competitions.marking.copies import copies_text

        marks, enrolment = self._marks(results), self.run.enrolment
        book, warnings = None, list[str]()
        if enrolment.roster and marks:
            points = {
                line: mark.points for mark in marks if mark.points is not None for line in mark.person.lines
            }
            book, warnings = gradebook(enrolment.roster, points, marks[0].out_of)
        files = {
            "marks.csv": marks_csv(marks, self._opponents),
            "gradebook.csv": book,
            "files.csv": files_csv(enrolment),
            "copies.txt": copies_text(self.run, marks, results).encode(),
        }
        return Handouts(files, [feedback_for(mark, self.run) for mark in marks], warnings)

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
            for opponent, role in bars:
                look = self._scores[opponent.id, bot.id].last_look((role.bar or 0) / 100, most)
                if not look.is_final:
                    yield (opponent.id, bot.id), look.rounds


def _rehearsal(first: Job, opponents: set[int], run: OpenRun, ids: Iterator[int]) -> Iterator[Job]:
    """List the stored games between the last look and `first`, under ids that are never stored.

    A bot may remember earlier games, so after a stop its new process must meet those again.
    """
    table = sorted(first.players, key=lambda engine: engine not in opponents)
    for round_number in range(round_after_last_look(first.round), first.round + 1):
        for seating in seatings(2, round_number):
            players = tuple(table[place] for place in seating)
            if (round_number, players) == (first.round, first.players):
                return
            yield Job(next(ids), round_number, players, run.openings.of_round(round_number))


def _bars(text: str) -> Iterator[tuple[str, float]]:
    """An ENGINE may hold commas and equals signs of its own."""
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
    """Work to mark is the file or folder of that name, even if a bundled engine or a rung has it too."""
    if as_rung(entry).program in ENGINES and os.path.lexists(absolute(entry.program, entry.base)):
        entry = structs.replace(entry, program=f"./{entry.program}")
    return structs.replace(entry, by_person=True)
