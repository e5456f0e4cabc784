"""An open run is a run that is being played. It is all that a scheduler may read or change."""

import logging
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import structs

from arena.competitions.openings import CHECKED_BEFORE_PLAY, generate_openings, is_file
from arena.games import Game, load_game
from arena.model import Delivery, Job, Record, Tournament
from arena.model.game import Answer, Receipt
from arena.stats.pairing import Estimates
from arena.store.database import GameResult
from arena.store.reader import RunReader
from arena.store.spending import key_of
from arena.store.writer import RunWriter
from arena.text import counted

if TYPE_CHECKING:
    from arena.store.results import Results

MOST_GENERATED = 100_000
_LARGEST_BATCH = 256
_MOST_NOTES = 100
_log = logging.getLogger(__name__)


class Spectator(Protocol):
    """A spectator watches a run while it is played. The live view and a contest's site are spectators."""

    stays_open: bool
    """Whether the spectator takes uploads, so that the run waits for them when it has nothing to play."""

    @property
    def tells_the_result(self) -> bool:
        """Whether it shows the games to an audience at their pace, so the terminal must tell no score."""

    def begin(self, folder: Path, run: Tournament, stored: int) -> None:
        """Learn which run is about to be played, and how many games it has. This is called once, first."""

    def see(self, run: Tournament, delivery: Delivery, stored: int) -> None:
        """Take in what the workers have just sent. The runner's loop calls this, so it must be quick."""

    def estimates(self) -> Estimates | None:
        """Wait for the spectator's own ratings of all stored games, and return them if it has any."""


class OpenRun:
    """An open run gives access to the stored run and its openings, and says how play stands."""

    def __init__(
        self, writer: RunWriter, say: Callable[[str], None], spectator: Spectator | None = None
    ) -> None:
        self._writer, self.spectator = writer, spectator
        self.folder = writer.path.parent
        self.game = load_game(self.tournament.conditions.game)
        self.in_play = False
        """Whether any game that has been handed out has yet to be stored or given up."""
        self.stays_open = bool(spectator and spectator.stays_open)
        """Whether to wait for new entries when there is nothing to play."""
        self.tell: Callable[[str], None] = lambda _: None
        """This shows a message that is only progress. It does nothing if the run is quiet."""
        self.slots = 1
        """How many games can be played at once."""
        self.rounds_at_once: Callable[[int, int], int] = lambda *_: 1
        """Given the number of tables and the rounds left, this says how many rounds make a good block."""
        self.stored = 0
        """How many games the database holds."""
        spent, unfinished = writer.spending()
        self.spent = spent
        """How many tokens each entrant has spent in the run, by its id."""
        self.unfinished = unfinished
        """The games that have been paid for in part, by their keys."""
        self._say = say
        self._bits = bytearray()
        """Bit N is set if the game with id N is stored."""
        self._count(writer.stored_ids())
        self.openings = Openings(writer, self.game, self.note)

    @property
    def tournament(self) -> Tournament:
        return self._writer.tournament

    def update(self, **fields: object) -> None:
        """Store new values for these fields of the run's `Tournament`."""
        self._writer.update(structs.replace(self.tournament, **fields))

    def is_stored(self, game_id: int) -> bool:
        return game_id >> 3 < len(self._bits) and self._bits[game_id >> 3] >> (game_id & 7) & 1 == 1

    def store(self, records: Sequence[Record]) -> None:
        keys = [key_of(record.job) for record in records] if self.unfinished else []
        self._writer.add(records, [key for key in keys if self.unfinished.pop(key, None)])
        self._count(record.job.id for record in records)

    def pay(self, receipts: Sequence[Receipt]) -> None:
        """Store answers that have just been paid for."""
        self._writer.add_receipts(receipts)
        for receipt in receipts:
            self.spent[receipt.payer] += receipt.tokens
            self.unfinished[key_of(receipt.job)] = receipt.so_far

    def discard_answers(self, job: Job) -> None:
        """Have this game's last paid move chosen afresh, since its answers came to nothing."""
        if so_far := self.unfinished.get(key_of(job)):
            wasted = (*(Answer(answer.tokens, None) for answer in so_far.answers), Answer(0, None))
            self.pay([Receipt(job, structs.replace(so_far, answers=wasted))])

    def records(self) -> Iterator[Record]:
        with RunReader(self.folder, check=False) as reader:
            yield from reader.games(evals=False)

    def outcomes(self) -> Iterator[GameResult]:
        """Yield every stored game without its moves, which is much quicker than `records`."""
        return self._writer.outcomes()

    def results(self) -> "Results":
        from arena.store.results import load_results

        return load_results(self.folder, check=False)

    def estimates(self) -> Estimates:
        """Return the ratings of the entrants in play. A spectator's are used, to save a second fit."""
        if self.spectator and (estimates := self.spectator.estimates()) is not None:
            return estimates
        from arena.analysis.standings import compute_standings

        return compute_standings(self.results(), with_gaps=True).estimates(self.tournament.playing)

    def last_stored_id(self) -> int:
        return max(self._writer.stored_ids(), default=0)

    def drop_rounds_after(self, last_round: int) -> None:
        """Delete the stored games of all later rounds. Only a run that has stopped playing may do this."""
        self.stored -= self._writer.drop_rounds_after(last_round)

    def say(self, message: str) -> None:
        _log.warning("%s", message)
        self._say(message)

    def note(self, message: str) -> None:
        """Say something once, and keep it for whoever reads the results."""
        notes = self.tournament.notes
        if message not in notes and len(notes) < _MOST_NOTES:
            self.say(message)
            self.update(notes=(*notes, message))

    def _count(self, ids: Iterable[int]) -> None:
        for game_id in ids:
            if game_id >> 3 >= len(self._bits):
                self._bits += bytes((game_id >> 3) + 4096 - len(self._bits))
            self._bits[game_id >> 3] |= 1 << (game_id & 7)
            self.stored += 1


class Openings:
    """This gives each round its opening, which is stored before the round is played.

    Openings are generated a few at a time, so that the first game of a long run starts at once.
    """

    def __init__(self, writer: RunWriter, game: Game, note: Callable[[str], None]) -> None:
        self._writer = writer
        self._note = note
        self._stored = writer.openings()
        self._source = writer.tournament.openings
        self._noted = self._source == "none"
        self._more: Iterator[tuple[str, ...]] | None = None
        seed, self._most = writer.tournament.conditions.seed, MOST_GENERATED
        if not is_file(self._source):
            known = set(self._stored)
            self._more = (each for each in generate_openings(self._source, game, seed) if each not in known)
            return
        self._most = sys.maxsize
        if not self._stored:
            self._more = generate_openings(self._source, game, seed)
            self._keep(list(islice(self._more, CHECKED_BEFORE_PLAY)), CHECKED_BEFORE_PLAY)
        elif len(self._stored) >= CHECKED_BEFORE_PLAY:
            self._more = _rest_of_file(self._source, game, self._stored[:])

    def has_new(self, round_number: int) -> bool:
        """Whether the round has an opening that no earlier one had."""
        while round_number > len(self._stored) and self._more:
            wanted = min(len(self._stored) + 1, _LARGEST_BATCH, self._most - len(self._stored))
            self._keep(list(islice(self._more, wanted)), wanted)
        return round_number <= len(self._stored)

    def of_round(self, round_number: int) -> tuple[str, ...]:
        if not self.has_new(round_number) and not self._noted:
            self._noted = True
            self._note(self._shortage())
        return self._stored[(round_number - 1) % len(self._stored)] if self._stored else ()

    def _keep(self, openings: list[tuple[str, ...]], wanted: int) -> None:
        self._writer.add_openings(openings)
        self._stored += openings
        if not openings or len(openings) != wanted:
            self._more = None

    def _shortage(self) -> str:
        if not self._stored:
            return f"This game has no undecided openings of the kind {self._source}, so none are used."
        return (
            f"There are fewer openings than rounds, so the {counted(len(self._stored), 'opening')} "
            f"{'repeats' if len(self._stored) == 1 else 'repeat in order'}. --openings can give others."
        )


def _rest_of_file(path: str, game: Game, stored: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Yield the openings of a file after the stored ones, if the file is still there and starts with
    those.
    """
    if os.path.isfile(path):
        openings = generate_openings(path, game, 0)
        if list(islice(openings, len(stored))) == stored:
            yield from openings


def has_changed(path: str, game: Game, stored: list[tuple[str, ...]]) -> bool:
    """Whether a file of openings would now give a run different ones from those that it has `stored`."""
    openings = generate_openings(path, game, 0)
    if list(islice(openings, len(stored))) != stored:
        return True
    # A short file was stored whole.
    return len(stored) < CHECKED_BEFORE_PLAY and next(openings, None) is not None


def resume_command(folder: Path, *options: str) -> str:
    return shlex.join(["arena", "resume", str(folder), *options])
