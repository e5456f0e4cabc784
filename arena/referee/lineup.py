"""The engines that one worker keeps running between games."""

from collections.abc import Callable, Sequence
from hashlib import blake2b

from arena.games import load_game
from arena.model import Conditions, Engine, Job, Limit
from arena.protocols import RefusalError
from arena.referee.engine import Failure, RunningEngine

MOST_LIVE_ENGINES = 8


class UnstartableError(Exception):
    """An engine of the run will not get ready for a game."""

    def __init__(self, index: int, reason: str, *, changed: bool = False) -> None:
        super().__init__(reason)
        self.index = index
        self.changed = changed


class BadOptionsError(Exception):
    """An engine that starts has failed at the options of one game, and so forfeits it."""

    def __init__(self, seat: int, failure: Failure) -> None:
        self.seat, self.failure = seat, failure


def game_seed(run_seed: int, job: Job, engines: Sequence[Engine], seat: int) -> int:
    """Follows from what identifies the game, so it is the same wherever and whenever that is played."""
    identity = "\0".join(
        [f"{run_seed} {job.round} {seat}", *(each.seed_name or each.name for each in engines)]
    )
    return int.from_bytes(blake2b(identity.encode(), digest_size=8).digest()) >> 1


class Lineup:
    """Starts engines when they are needed, and ends the one longest unused to make room."""

    def __init__(self, conditions: Conditions, changed: Callable[[Engine], bool]) -> None:
        self.engines: dict[int, Engine] = {}
        """These are the engines that the lineup has been told of, by id."""
        self.before_start: Callable[[], None] = lambda: None
        self.on_start: Callable[[RunningEngine], None] = lambda _: None
        self._conditions = conditions
        self._game = load_game(conditions.game)
        self._changed = changed
        self._live: dict[int, RunningEngine] = {}

    def seated(self, job: Job, limits: Sequence[Limit]) -> list[RunningEngine]:
        """The job's players by seat, each ready for a new game."""
        live = self._live
        if len(live) > MOST_LIVE_ENGINES - len(limits):
            self._make_room(job.players)
        players = []
        for seat, index in enumerate(job.players, 1):
            if player := live.get(index):
                try:
                    self._new_game(player, job, seat, limits)
                except (Failure, RefusalError):
                    # Whatever it did after its last game is no fault.
                    self.drop(index)
                    player = None
            players.append(player or self._start(index, job, seat, limits))
        return players

    def require_unchanged(self, index: int) -> None:
        if self._changed(self.engines[index]):
            raise UnstartableError(index, "has changed since it was entered", changed=True)

    def drop(self, index: int) -> None:
        """End the engine's process at once, so that nothing it still writes can reach another game."""
        if player := self._live.pop(index, None):
            player.child.end()

    def close(self) -> None:
        for player in self._live.values():
            player.ask_to_quit()
        while self._live:
            self._live.popitem()[1].close()

    def _make_room(self, needed: Sequence[int]) -> None:
        live = self._live
        for index in needed:
            if index in live:
                live[index] = live.pop(index)
        while len(live.keys() | needed) > MOST_LIVE_ENGINES:
            live.pop(next(iter(live))).close()

    def _start(self, index: int, job: Job, seat: int, limits: Sequence[Limit]) -> RunningEngine:
        self.require_unchanged(index)
        self.before_start()
        player = None
        try:
            player = self._live[index] = RunningEngine(self.engines[index], self._game, self._conditions)
            self.on_start(player)
            self._new_game(player, job, seat, limits)
        except (Failure, RefusalError) as failure:
            self.drop(index)
            if job.options and isinstance(failure, Failure) and player and player.games:
                raise BadOptionsError(seat, failure) from None
            reason = failure.explained() if isinstance(failure, Failure) else str(failure)
            raise UnstartableError(index, reason) from None
        return player

    def _new_game(self, player: RunningEngine, job: Job, seat: int, limits: Sequence[Limit]) -> None:
        def seed() -> int:
            return game_seed(self._conditions.seed, job, [self.engines[index] for index in job.players], seat)

        player.new_game(seat, limits, seed, job.options[seat - 1] if job.options else None, job.opening)
