"""Playing a scheduled game, and checking every move."""

import logging
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from time import perf_counter
from typing import NamedTuple

from arena.games import IllegalMoveError, State, load_game, replay
from arena.model import Block, Engine, Evaluation, Job, Limit, Record, Setup, Talk, Void
from arena.play.clock import Clock
from arena.play.conduct import IdleWatch
from arena.play.lineup import Lineup, UnstartableError
from arena.play.player import Failure, Player, illegal_move
from arena.play.rally import Rally
from arena.process.child import Child
from arena.process.faults import EngineFaultError, HostFaultError
from arena.process.shared_core import SharedCore
from arena.text import printable, quoted

_SLOW_MS = 25.0
"""A quicker move skips the checks that only a long wait calls for."""
_SPARE_NODES = 100
"""Even under a limit of one node, an engine may look at each legal move."""
_log = logging.getLogger(__name__)


class _Table(NamedTuple):
    """What the games of one seating share, until an engine is started."""

    clock: Clock
    rally: Rally


def _past_limit(evals: list[Evaluation | None], limit: Limit) -> list[int]:
    """The moves whose search went further than a sound engine's may."""
    if limit.depth:
        # Engines differ by one in how they count, and some give a huge depth for a proven result.
        deepest = limit.depth + 1
        return [
            ply for ply, said in enumerate(evals) if said and (said.depth or 0) > deepest and not said.mate
        ]
    most = 2 * limit.nodes + _SPARE_NODES
    return [ply for ply, said in enumerate(evals) if said and (said.nodes or 0) > most]


class Referee:
    """Plays games one after another, and keeps engines running between them until it is closed.

    `warn` gets each remark on an engine's conduct once. `changed` says whether an engine's files differ
    from those that were entered.
    """

    def __init__(
        self,
        setup: Setup,
        warn: Callable[[str], None],
        changed: Callable[[Engine], bool],
    ) -> None:
        self._engines = setup.engines
        self._conditions = setup.conditions
        self._game = load_game(setup.conditions.game)
        self._lineup = Lineup(setup, changed)
        self._shared_core = SharedCore()
        self._lineup.before_start = self._shared_core.release
        self._lineup.on_start = self._started
        self._warn = warn
        self._warned: set[tuple[str, str]] = set()
        self._idle_watch = IdleWatch()
        self._players: list[Player] = []
        self._tables: dict[tuple[int, ...], _Table] = {}
        self._position_after = lru_cache(maxsize=256)(lambda opening: replay(self._game, opening))
        self._limits_of = lru_cache(maxsize=256)(self._look_up_limits)

    def play_block(self, block: Block) -> Iterator[Record | Void | Job]:
        """What comes of each job, in order. Those after a void game are given back unplayed."""
        for position, job in enumerate(block):
            started = perf_counter()
            outcome = self._play(job, check_files=position == 0)
            yield outcome
            if isinstance(outcome, Void):
                yield from block[position + 1 :]
                break
            if self._shared_core.is_due(perf_counter() - started, len(outcome.moves) - len(job.opening)):
                self._shared_core.hold(each.child.pid for each in self._players if not each.child.has_ended())
        self._shared_core.release()

    def close(self) -> None:
        self._lineup.close()

    def _play(self, job: Job, *, check_files: bool) -> Record | Void:
        lineup = self._lineup
        limits = self._limits_of(job.players)
        try:
            if check_files:
                for index in job.players:
                    lineup.require_unchanged(index)
            self._players = []
            self._players = lineup.seated(job, limits)
            record = self._play_out(job, self._table(job, limits))
        except UnstartableError as error:
            return Void(job, f"{self._engines[error.index].name} {error}", error.index, error.changed)
        except HostFaultError as error:
            for index in job.players:
                lineup.drop(index)
            return Void(job, str(error))
        if record.evals:
            self._check_searches(record, record.evals)
        for seat, player in enumerate(self._players, 1):
            if player.channel.stray:
                self._note_stray(player)
            if seat == record.culprit or player.protocol.one_game_only:
                self._shared_core.release()
                lineup.drop(job.players[seat - 1])
        return record

    def _table(self, job: Job, limits: tuple[Limit, ...]) -> _Table:
        table = self._tables.get(job.players)
        if table is None:
            clock = Clock(limits, self._conditions)
            table = self._tables[job.players] = _Table(clock, Rally(self._players, clock))
        table.clock.reset()
        return table

    def _play_out(self, job: Job, table: _Table) -> Record:
        clock = table.clock
        state: State = self._position_after(job.opening).copy()
        times: list[float | None] = [None] * len(job.opening)
        evals: dict[int, Evaluation | None] = {}
        talk: list[Talk] = []
        players = self._players
        allowed, banks, running = clock.allowed, clock.banks, clock.running
        failure = None
        try:
            asked = table.rally.play(state, clock, times, evals)
            while state.scores is None:
                index = state.to_move - 1
                player = players[index]
                channel, protocol = player.channel, player.protocol
                if asked:
                    move, asked = asked.awaited_move(), None
                else:
                    channel.begin(allowed[index])
                    move = protocol.move(state, banks)
                used_ms = channel.finish() * 1e6 // 1 / 1000
                if used_ms > _SLOW_MS:
                    self._after_slow_move(player, used_ms, running[index])
                state.play(move)
                times.append(used_ms)
                if running[index]:
                    clock.charge(index, used_ms)
                if protocol.remarks:
                    evals[len(times) - 1], said = protocol.remarks
                    protocol.remarks = None
                    if said:
                        talk.append(self._relay(Talk(len(times), index + 1, said)))
        except IllegalMoveError:
            failure = player.fail(illegal_move(move, state))
        except EngineFaultError as fault:
            failure = players[state.to_move - 1].fail(fault)
        evaluations = [evals.get(ply) for ply in range(len(times))] if any(evals.values()) else None
        if failure is not None:
            return self._forfeit(job, state, times, evaluations, tuple(talk), failure)
        scores = state.scores or ()
        return Record(
            job, state.moves, times, scores, "win" if 1 in scores else "draw", evaluations, tuple(talk)
        )

    def _forfeit(
        self,
        job: Job,
        state: State,
        times: list[float | None],
        evals: list[Evaluation | None] | None,
        talk: tuple[Talk, ...],
        failure: Failure,
    ) -> Record:
        culprit, seats = state.to_move, self._game.seats
        self._idle_watch.watching = []
        name = self._players[culprit - 1].engine.name
        _log.warning("game %d: %s forfeits (%s): %s", job.id, name, failure.end, failure.detail)
        scores = tuple(0.0 if seat == culprit else 1 / (seats - 1) for seat in range(1, seats + 1))
        return Record(
            job,
            state.moves,
            times,
            scores,
            failure.end,
            evals,
            talk,
            culprit,
            failure.detail,
            failure.evidence,
        )

    def _relay(self, talk: Talk) -> Talk:
        for seat, player in enumerate(self._players, 1):
            if seat != talk.seat:
                player.protocol.hear(talk.seat, talk.text)
        return talk

    def _after_slow_move(self, player: Player, used_ms: float, clock_is_running: bool) -> None:
        # In time or not, the engine was charged for the pause, and might lose on time by it later.
        if clock_is_running and player.channel.was_frozen():
            raise HostFaultError(f"the arena was suspended while {player.engine.name}'s clock ran")
        limit = player.engine.limit
        if limit.bank and used_ms > limit.movetime:
            player.channel.owed += min(player.channel.withheld(), (used_ms - limit.movetime) / 1000)
        if self._idle_watch.watching:
            for name in self._idle_watch.stop():
                self._warn_once(
                    name, "cpu", "uses the processor off its turn, which takes time from its rivals."
                )

    def _started(self, player: Player) -> None:
        _log.info("started %s", player.engine.name)
        self._tables.clear()
        # Naming the player would make a cycle, which keeps an ended engine's output until a rare collection.
        player.channel.on_long_wait = partial(self._on_long_wait, player.child)

    def _on_long_wait(self, mover: Child) -> None:
        self._shared_core.release()
        self._idle_watch.start(rival for rival in self._players if rival.child is not mover)

    def _check_searches(self, record: Record, evals: list[Evaluation | None]) -> None:
        """Only a clock can be enforced. For depth and nodes there is the engine's own word."""
        for seat, player in enumerate(self._players, 1):
            engine, limit = player.engine, player.engine.limit
            if engine.bundled or not (limit.depth or limit.nodes) or (engine.name, "limit") in self._warned:
                continue
            if any(self._mover(record, ply) == seat for ply in _past_limit(evals, limit)):
                self._warn_once(
                    engine.name,
                    "limit",
                    f"reports searching well past its limit, {limit}, which flatters its results. "
                    "A clock, such as --movetime, holds every engine.",
                )

    def _mover(self, record: Record, ply: int) -> int:
        """The seat that made this move, counted from 0."""
        if self._game.alternates:
            return ply % self._game.seats + 1
        return replay(self._game, record.moves[:ply]).to_move

    def _note_stray(self, player: Player) -> None:
        line = quoted(player.channel.stray.decode(errors="replace"))
        self._warn_once(player.engine.name, "stray", f"wrote {line} off its turn. It was discarded.")

    def _warn_once(self, name: str, kind: str, remark: str) -> None:
        if (name, kind) not in self._warned:
            self._warned.add((name, kind))
            self._warn(f"{printable(name)} {remark}")

    def _look_up_limits(self, players: tuple[int, ...]) -> tuple[Limit, ...]:
        return tuple(self._engines[index].limit for index in players)
