"""The engines that one worker keeps running between games."""

from collections.abc import Callable, Sequence
from functools import partial
from hashlib import blake2b

from arena.games import State
from arena.model import Conditions, Engine, Job, Limit
from arena.protocols import RefusalError
from arena.referee.engine import Failure
from arena.referee.player import Player

MOST_LIVE_ENGINES = 8
"""How many engines one worker may keep running at once."""


class UnstartableError(Exception):
    """The entrant whose id is `index` cannot be got ready for a game, so the game is void.

    `changed` is true if the cause is that its files are no longer those that were entered.
    """

    def __init__(self, index: int, reason: str, *, changed: bool = False) -> None:
        super().__init__(reason)
        self.index = index
        self.changed = changed


class BadOptionsError(Exception):
    """An engine passed its handshake but failed when given one game's options, so it forfeits that game."""

    def __init__(self, seat: int, failure: Failure) -> None:
        self.seat, self.failure = seat, failure


def _unstartable(index: int, fault: Failure | RefusalError) -> UnstartableError:
    return UnstartableError(index, fault.explain() if isinstance(fault, Failure) else str(fault))


def game_seed(run_seed: int, job: Job, engines: Sequence[Engine], seat: int) -> int:
    """Return the seed for the engine in `seat` of this game, where `engines` are in the order of seats.

    It depends only on the run's seed, the round, the seat and the engines' names, so it is the same wherever
    and whenever the game is played.
    """
    identity = "\0".join(
        [f"{run_seed} {job.round} {seat}", *(each.seed_name or each.name for each in engines)]
    )
    return int.from_bytes(blake2b(identity.encode(), digest_size=8).digest()) >> 1


class Lineup:
    """A worker's players. When too many are running, it ends one that the next game does not need."""

    def __init__(self, conditions: Conditions, changed: Callable[[Engine], bool]) -> None:
        self.engines: dict[int, Engine] = {}
        """The engines that the lineup has been told of, by their ids."""
        self.before_start: Callable[[], None] = lambda: None
        """This is called before any engine's process is started."""
        self.after_start: Callable[[Player], None] = lambda _: None
        """This is called with a player each time that it gets a new process."""
        self._conditions = conditions
        self._changed = changed
        self._live: dict[int, Player] = {}
        self._with_service: set[int] = set()

    def seat(self, job: Job, limits: Sequence[Limit], moves: Sequence[str]) -> list[Player]:
        """Get the job's engines ready to play on from `moves`, and return their players in order of seat.

        Raise `UnstartableError` or `BadOptionsError` if one does not get ready.
        """
        self._make_room(job.players)
        players = []
        for seat, index in enumerate(job.players, 1):
            player, options = self._player(index), job.options[seat - 1] if job.options else None
            try:
                player.new_game(seat, limits, partial(self._seed, job, seat), options, moves)
            except (Failure, RefusalError) as fault:
                if job.options and isinstance(fault, Failure) and player.games:
                    raise BadOptionsError(seat, fault) from None
                raise _unstartable(index, fault) from None
            players.append(player)
            if player.protocol.service:
                self._with_service.add(index)
        return players

    def seat_alone(self, index: int, state: State) -> Player:
        """Get the engine with this id ready for one move in `state`, with the run's own seed.

        Raise `UnstartableError` if it refuses or does not get through its handshake, and `Failure` if it
        fails after that.
        """
        self._make_room((index,))
        player = self._player(index)
        try:
            player.get_ready_for(state, self._conditions.seed)
        except (Failure, RefusalError) as fault:
            if isinstance(fault, Failure) and player.games:
                raise
            raise _unstartable(index, fault) from None
        return player

    def require_unchanged(self, index: int) -> None:
        """Raise `UnstartableError` if the files of the engine with this id are not as they were entered."""
        if self._changed(self.engines[index]):
            raise UnstartableError(index, "has changed since it was entered", changed=True)

    def drop(self, index: int) -> None:
        """End the process of the engine with this id at once, so that its output reaches no other game."""
        if player := self._live.pop(index, None):
            player.end()

    def close(self) -> None:
        """Ask all the engines to quit together, then end each that has not."""
        for player in self._live.values():
            player.ask_to_quit()
        while self._live:
            self._live.popitem()[1].close()

    def _make_room(self, needed: Sequence[int]) -> None:
        live = self._live
        # The client of a service is large, and is quick to start beside the time that its answers take.
        for index in [each for each in self._with_service if each not in needed]:
            self._with_service.remove(index)
            if player := live.pop(index, None):
                player.close()
        if len(live) + len(needed) <= MOST_LIVE_ENGINES:
            return
        for index in needed:
            if index in live:
                live[index] = live.pop(index)
        while len(live.keys() | needed) > MOST_LIVE_ENGINES:
            live.pop(next(iter(live))).close()

    def _player(self, index: int) -> Player:
        """Return the player of the engine with this id, which need not have a process yet."""
        if not (player := self._live.get(index)):
            player = self._live[index] = Player(self.engines[index], self._conditions)
            player.before_start, player.after_start = partial(self._before_start, index), self.after_start
        return player

    def _before_start(self, index: int) -> None:
        self.require_unchanged(index)
        self.before_start()

    def _seed(self, job: Job, seat: int) -> int:
        return game_seed(self._conditions.seed, job, [self.engines[index] for index in job.players], seat)
