"""The referee, which takes scheduled games, plays them between engines, and gives back their records."""

import logging
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from time import perf_counter, sleep

from msgspec.structs import replace

from arena.games import State, load_game, replay
from arena.games.faults import RulesError, StuckError, fault_behind
from arena.games.watch import stop_stuck_calls
from arena.model import Conditions, Engine, Job, Limit, MoveLog, Record, Void
from arena.model.game import ANSWERED, Order, Position, Receipt
from arena.model.roles import Opponent
from arena.process.child import Child, HostFaultError
from arena.process.machine import SharedCore
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply, ServiceFaultError
from arena.referee.fast_path import FastPath
from arena.referee.game import Sheet, forfeit, play_game
from arena.referee.lineup import BadOptionsError, Lineup, UnstartableError
from arena.referee.paying import AllowanceSpentError, catch_up, seats_of
from arena.referee.player import Player
from arena.referee.warnings import Warnings
from arena.text import printable

_MOVES_AT_THE_END = 4
"""The last position of a paced game stays in view for as long as this many moves do."""
_log = logging.getLogger(__name__)


class Referee:
    """Plays games one after another, and keeps engines running between them until it is closed.

    `warn` is called once with each warning about an engine. `changed` says whether an engine's files differ
    from those that were entered. `show` is called with each position of a game that has a spectator, and
    `report` with each answer that a bot pays for.
    """

    def __init__(
        self,
        conditions: Conditions,
        warn: Callable[[str], None],
        changed: Callable[[Engine], bool],
        show: Callable[[Position], None] = lambda _: None,
        report: Callable[[Receipt], None] = lambda _: None,
    ) -> None:
        self._conditions, self._show, self._report = conditions, show, report
        game = load_game(conditions.game)
        if game.file:
            stop_stuck_calls()
        self._lineup = Lineup(conditions, changed)
        self._shared_core = SharedCore()
        self._lineup.before_start = self._shared_core.release
        self._lineup.after_start = self._started
        self._warnings = Warnings(game, warn)
        self._players: list[Player] = []
        self._seatings: dict[tuple[int, ...], tuple[Clock, FastPath, bool]] = {}
        """The clock and fast path that games with the same ids in the same seats share.

        With them is whether a player has a service. Starting any process empties it.
        """
        self._position_after = lru_cache(maxsize=256)(partial(replay, game))
        self._limits_of = lru_cache(maxsize=256)(self._look_up_limits)

    def play_block(self, order: Order) -> Iterator[Record | Void | Job]:
        """Play the order's jobs in turn, and yield a `Record` for each game, or a `Void` if it was spoiled.

        The jobs after a void game are yielded as they came, unplayed. So are those after a marked game that
        was lost on time, since the runner may now give up on that engine.
        """
        self._lineup.engines |= order.engines
        for position, job in enumerate(order.jobs):
            started = perf_counter()
            outcome = self._play(job, order.pace, check_files=position == 0)
            yield outcome
            if isinstance(outcome, Void) or (outcome.end == "time" and self._is_marked(job)):
                yield from order.jobs[position + 1 :]
                break
            moves = len(outcome.moves) - len(job.opening)
            if self._players and self._shared_core.is_due(perf_counter() - started, moves):
                self._shared_core.hold(each.child.pid for each in self._players if not each.child.has_ended())
        self._shared_core.release()
        if self._is_marked(order.jobs[0]):
            # What a process remembers of other blocks would make a mark depend on how they were dealt.
            for index in order.jobs[0].players:
                if not self._lineup.engines[index].bundled:
                    self._lineup.drop(index)

    def close(self) -> None:
        """Ask every running engine to quit, and end those that do not."""
        self._lineup.close()

    def _play(self, job: Job, pace: float | None, *, check_files: bool) -> Record | Void:
        lineup = self._lineup
        try:
            for index in job.players if check_files else ():
                lineup.require_unchanged(index)
            self._players = []
            return self._play_game(job, pace) if len(job.players) > 1 else self._set_position(job)
        except RulesError as error:
            return Void(job, str(error), by_the_rules=True)
        except UnstartableError as error:
            return Void(job, f"{lineup.engines[error.index].name} {error}", error.index, error.changed)
        except BadOptionsError as error:
            return forfeit(job, error.seat, error.failure)
        except AllowanceSpentError:
            return Void(job.as_scheduled(), "a bot has spent its allowance", is_paused=True)
        except ServiceFaultError as error:
            engine = error.engine
            reason = f"{printable(engine.name)} cannot play: {error}"
            return Void(job.as_scheduled(), reason, unavailable=engine.id, retry_seconds=error.retry_seconds)
        except HostFaultError as error:
            for index in job.players:
                lineup.drop(index)
            return Void(job, str(error))
        except (Exception, SystemExit, StuckError) as error:
            if fault := fault_behind(error):
                return Void(job, str(fault), by_the_rules=True)
            raise

    def _set_position(self, job: Job) -> Record:
        """Ask the job's one engine for a move after the opening, and return the record of its answer."""
        [index], earlier, state = job.players, len(job.opening), self._position_after(job.opening).copy()
        try:
            player = self._lineup.seat_alone(index, state)
            [seat] = seats_of([player], job, Sheet(earlier), self._report)
            reply = seat.play(state, player.own_clock())
        except Failure as failure:
            name = self._lineup.engines[index].name
            _log.warning("position %d: %s fails (%s): %s", job.round, name, failure.end, failure.detail)
            return replace(forfeit(job.as_scheduled(), 1, failure), scores=(), logs=_of_one_seat(failure.log))
        evals = [*[None] * earlier, reply.evaluation] if reply.evaluation else None
        times, logs = [*[None] * earlier, reply.time_ms], _of_one_seat(reply.log)
        return Record(job.as_scheduled(), state.moves, times, (), ANSWERED, evals, logs=logs)

    def _play_game(self, job: Job, pace: float | None) -> Record:
        lineup, limits, so_far = self._lineup, self._limits_of(job.players), job.so_far
        moves = tuple(so_far.moves) if so_far else job.opening
        players = self._players = lineup.seat(job, limits, moves)
        if job.players not in self._seatings:
            clock = Clock(limits, self._conditions)
            has_service = any(player.protocol.service for player in players)
            self._seatings[job.players] = clock, FastPath(players, clock), has_service
        clock, fast_path, has_service = self._seatings[job.players]
        clock.reset()
        state = self._position_after(moves).copy()
        watch = self._moved if pace is None else partial(self._moved_in_view, job.as_scheduled(), pace)
        if has_service:
            sheet = Sheet(len(moves), so_far)
            if so_far:
                catch_up(players, job, so_far, clock)
            seats = seats_of(players, job, sheet, self._report)
            record = play_game(job.as_scheduled(), state, seats, clock, watch, sheet=sheet)
        else:
            record = play_game(job, state, players, clock, watch, None if pace else fast_path)
        self._warnings.game_ended(record, players)
        for seat, player in enumerate(players, 1):
            if seat == record.culprit:
                _log.warning(
                    "game %d: %s forfeits (%s): %s", job.id, player.engine.name, record.end, record.detail
                )
            if seat == record.culprit or player.protocol.one_game_only:
                self._shared_core.release()
                lineup.drop(job.players[seat - 1])
        return record

    def _is_marked(self, job: Job) -> bool:
        """Say whether the game is part of a marking, which it is if an opponent with a bar plays in it."""
        roles = (self._lineup.engines[index].role for index in job.players)
        return any(isinstance(role, Opponent) and role.bar is not None for role in roles)

    def _moved(self, state: State, seat: int, reply: Reply) -> None:
        self._warnings.move_ended()

    def _moved_in_view(self, job: Job, pace: float, state: State, seat: int, reply: Reply) -> None:
        self._moved(state, seat, reply)
        self._show(Position(job, state.moves.copy()))
        if pace:
            sleep(pace * (_MOVES_AT_THE_END if state.scores else 1))

    def _started(self, player: Player) -> None:
        _log.info("started %s", player.engine.name)
        self._seatings.clear()
        # Naming the player would make a cycle, which keeps an ended engine's output until a rare collection.
        player.channel.on_long_wait = partial(self._on_long_wait, player.child)

    def _on_long_wait(self, mover: Child) -> None:
        self._shared_core.release()
        self._warnings.long_move_began(rival for rival in self._players if rival.child is not mover)

    def _look_up_limits(self, players: tuple[int, ...]) -> tuple[Limit, ...]:
        return tuple(self._lineup.engines[index].limit for index in players)


def _of_one_seat(log: MoveLog | None) -> tuple[MoveLog, ...]:
    """Return the logs for the record of a single position, whose only player counts as seat 1."""
    return (replace(log, seat=1),) if log else ()
