"""The game loop, which is the same for engines, people and practice partners."""

import typing
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from arena.games import State
from arena.model import Evaluation, Job, MoveLog, Record, Talk
from arena.model.game import Answer, SoFar
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply
from arena.referee.fast_path import FastPath

Watcher = Callable[[State, int, Reply], object]
"""A function that is called after each move with the new position, the seat that moved, and its reply."""


class Seat(typing.Protocol):
    """Whatever makes the moves for one seat of a game: an engine's player, a person or a practice partner."""

    def play(self, state: State, clock: Clock) -> Reply:
        """Make one move in `state` and return it, or raise `Failure` and so lose the game."""

    def hear(self, seat: int, text: str) -> None:
        """Tell this seat's player the table talk `text`, which the player in another `seat` has just said."""


class Sheet:
    """What is written down of a game besides its moves."""

    __slots__ = ("evals", "logs", "talk", "times")

    def __init__(self, moves: int, so_far: SoFar | None = None) -> None:
        """Begin the sheet of a game that has this many moves already, or go on with that of `so_far`."""
        self.times: list[float | None] = so_far.times_ms.copy() if so_far else [None] * moves
        self.evals: dict[int, Evaluation | None] = so_far.evals.copy() if so_far else {}
        self.talk: tuple[Talk, ...] = so_far.talk if so_far else ()
        self.logs: tuple[MoveLog, ...] = so_far.logs if so_far else ()

    def so_far(self, state: State, seat: int, answers: Sequence[Answer]) -> SoFar:
        """Return the game as it stands in `state`, where `seat` has paid for these answers."""
        moves, times, evals = state.moves.copy(), self.times.copy(), self.evals.copy()
        return SoFar(moves, times, evals, self.talk, self.logs, seat, tuple(answers))


def play_game(
    job: Job,
    state: State,
    seats: Sequence[Seat],
    clock: Clock,
    watch: Watcher | None = None,
    fast_path: FastPath | None = None,
    sheet: Sheet | None = None,
) -> Record:
    """Play from `state` until the game is over or a seat forfeits, and return the game's record.

    The moves are made in `state` itself. Raise `HostFaultError` if the machine spoils the game.
    """
    sheet = sheet or Sheet(len(state.moves))
    times, evals = sheet.times, sheet.evals
    try:
        if fast_path:
            fast_path.play(state, clock, times, evals)
        while state.scores is None:
            seat = state.to_move
            reply = seats[seat - 1].play(state, clock)
            evals[len(times)] = reply.evaluation
            times.append(reply.time_ms)
            if reply.log:
                sheet.logs += (reply.log,)
            if reply.talk:
                sheet.talk += (Talk(len(times), seat, reply.talk),)
                tell_the_others(seats, seat, reply.talk)
            if watch:
                watch(state, seat, reply)
    except Failure as failure:
        return replace(
            forfeit(job, state.to_move, failure),
            moves=state.moves,
            times_ms=times,
            evals=_by_move(evals, times),
            talk=sheet.talk,
            logs=(*sheet.logs, *filter(None, [failure.log])),
        )
    scores = tuple(map(float, state.scores)) if state.game.version else state.scores
    end = "win" if 1 in scores else "draw"
    return Record(job, state.moves, times, scores, end, _by_move(evals, times), sheet.talk, logs=sheet.logs)


def forfeit(job: Job, culprit: int, failure: Failure) -> Record:
    """Return the record of a game that seat `culprit`, counted from 1, forfeits right after the opening."""
    seats = len(job.players)
    scores = tuple(0.0 if seat == culprit else 1 / (seats - 1) for seat in range(1, seats + 1))
    played = Record(job, list(job.opening), [None] * len(job.opening), scores, failure.end)
    return replace(
        played, culprit=culprit, detail=failure.detail, evidence=failure.evidence, late_ms=failure.late_ms
    )


def tell_the_others(seats: Sequence[Seat], speaker: int, text: str) -> None:
    """Pass the table talk of the seat `speaker`, counted from 1, to every other seat."""
    for number, seat in enumerate(seats, 1):
        if number != speaker:
            seat.hear(speaker, text)


def _by_move(
    evals: dict[int, Evaluation | None], times: list[float | None]
) -> list[Evaluation | None] | None:
    """Return a list with each move's evaluation, or None if no engine reported any."""
    return list(map(evals.get, range(len(times)))) if any(evals.values()) else None
