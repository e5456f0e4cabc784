"""The view is what a site knows of a run while it is played."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import astuple, replace

from arena.backends.local import clean_start
from arena.errors import InputError
from arena.games import load_game
from arena.model import Delivery, Engine, Record, Tournament
from arena.model.game import Position
from arena.model.kinds import Knockout, RoundRobin
from arena.model.roles import Submission
from arena.stats.pairing import Estimates
from arena.store.inbox import Inbox
from arena.store.reader import RunReader
from arena.text import printable, without_folders
from arena.web.scoreboard import Scoreboard, keep_scoring
from arena.web.show import Show
from arena.web.tallies import KnockoutTally, RoundRobinTally, Tally

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"
_RECENT_GAMES = 50
_SECONDS_TO_REST = 3.0
"""A contest is said to rest once no move has been made for this long, and no game is under way."""
_LEAST_REST = 0.5
"""At least this many seconds pass between two fits of the ratings."""
_GAMES_A_SECOND_OF_REST = 5000
"""The pause between fits grows by a second for this many games, since a large run's standings move slowly."""


@contextmanager
def _one_thread_for_algebra() -> Iterator[None]:
    """Give a process started meanwhile one BLAS thread. At low priority, several wait for each other."""
    is_chosen = _BLAS_THREADS in os.environ
    os.environ.setdefault(_BLAS_THREADS, "1")
    try:
        yield
    finally:
        if not is_chosen:
            del os.environ[_BLAS_THREADS]


class View:
    """The view is the site's `Spectator`.

    The runner's thread writes to it, and the server's threads read it.
    """

    def __init__(
        self, *, stays_open: bool, is_final: bool = False, pace: int = 0, is_attended: bool = False
    ) -> None:
        self._is_attended = is_attended
        self.stays_open, self.pace, self._is_final = stays_open, pace, is_final
        self.show: Show | None = None
        self._last_played = -_SECONDS_TO_REST
        self.begun = threading.Event()
        self.scoreboard = Scoreboard()
        self.fault: Exception | None = None
        """Another thread sets this to stop the run, and the runner's thread raises it."""
        self._fresh: Scoreboard | None = None
        self._under_way: dict[int, Position] = {}
        self._recent = deque[Record](maxlen=_RECENT_GAMES)
        self._changed, self._stored = threading.Event(), -1
        self._scoring, self._next_fit = threading.Lock(), 0.0
        context = multiprocessing.get_context("spawn")
        self._scorer, far_end = context.Pipe()
        self._process = context.Process(target=keep_scoring, args=(far_end,), daemon=True)
        with clean_start(), _one_thread_for_algebra():
            self._process.start()
        far_end.close()

    @property
    def tells_the_result(self) -> bool:
        return self._is_attended and self.show is not None

    def begin(self, folder: Path, run: Tournament, stored: int) -> None:
        self.folder, self.run, self.rules = folder.absolute(), run, load_game(run.conditions.game)
        self._stored = stored
        with RunReader(folder, check=False) as reader:
            if tally := self._tally():
                self.show = Show(tally, reader.games(evals=False))
            with suppress(InputError):  # A damaged game is no reason to keep a site from starting.
                if last := reader.last_game():
                    self._recent.append(replace(last, logs=()))
        self._changed.set()
        threading.Thread(target=self._keep_scoreboard, daemon=True).start()
        self.begun.set()

    @cached_property
    def inbox(self) -> Inbox:
        """A contest's people and uploads. Opening them sets up their tables, so the routes share one."""
        return Inbox(self.folder)

    def see(self, run: Tournament, delivery: Delivery, stored: int) -> None:
        if self.fault:
            raise self.fault
        # A contest stores its entrants anew as it starts, which calls for no second fit if they are the same.
        is_changed = stored != self._stored or (run is not self.run and run != self.run)
        self.run, self._stored = run, stored
        if is_changed:
            self._changed.set()
        if delivery.positions or delivery.records:
            self._last_played = time.monotonic()
        if self.show:
            self.show.see(delivery)
        under_way = self._under_way | {position.job.id: position for position in delivery.positions}
        for job in [each.job for each in delivery.records] + [each.job for each in delivery.voids]:
            under_way.pop(job.id, None)
        self._recent += [replace(each, logs=()) for each in delivery.records[-_RECENT_GAMES:]]
        self._under_way = under_way

    def estimates(self) -> Estimates | None:
        return board.estimates if (board := self._rescore()) else None

    def state(self) -> str:
        """Return `starting` until there are standings, and then `playing` or, for a contest, `resting`."""
        if not self.scoreboard.html:
            return "starting"
        is_idle = not self._under_way and time.monotonic() > self._last_played + _SECONDS_TO_REST
        return "resting" if is_idle and self.stays_open else "playing"

    def bot_of(self, person: str) -> Engine | None:
        """Return the version of a person's bot that is playing, if there is one."""
        return next((engine for engine in self.run.playing if engine.person == person), None)

    def public_name(self, index: int) -> str:
        engine = self.run.engines[index]
        return printable(
            engine.name if isinstance(engine.role, Submission) else without_folders(engine.name), 200
        )

    def game(self, wanted: int | None, after: int | None) -> Record | None:
        """Return the game with the id `wanted` if it is recent, or else the latest whose id is not `after`.

        A game that is still under way has no scores.
        """
        games = {record.job.id: record for record in list(self._recent)}
        games |= {
            job.id: Record(job, moves, [], (), "") for job, moves in map(astuple, self._under_way.values())
        }
        if wanted in games and wanted:
            return games[wanted]
        return next((record for record in reversed(games.values()) if record.job.id != after), None)

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _tally(self) -> Tally | None:
        """Return a tally if the run is to be a show. A round robin at full speed has too many games."""
        run = self.run
        if isinstance(run.kind, Knockout):
            return KnockoutTally(run, [self.public_name(each.id) for each in run.engines])
        if isinstance(run.kind, RoundRobin) and (self._is_final or self.pace) and not run.retired:
            return RoundRobinTally(run, [self.public_name(each.id) for each in run.engines])
        return None

    def _keep_scoreboard(self) -> None:
        while self._changed.wait():
            if time.monotonic() >= self._next_fit:
                self._rescore()
            time.sleep(max(self._next_fit - time.monotonic(), 0))

    def _rescore(self) -> Scoreboard | None:
        """Return the scoreboard of all the games seen so far, or None if it could not be worked out."""
        with self._scoring:
            if self._changed.is_set():
                self._changed.clear()
                self._fresh = None
                with suppress(EOFError, OSError):
                    self._scorer.send(self.folder)
                    self._fresh = self._scorer.recv()
                self.scoreboard = self._fresh or self.scoreboard
                self._next_fit = time.monotonic() + max(self._stored / _GAMES_A_SECOND_OF_REST, _LEAST_REST)
            return self._fresh
