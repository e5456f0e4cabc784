"""The short path for engines that answer at once.

Such a game costs little but the runner's own work, and each Python call would add several percent to that. So
this loop calls only the system and the rules. At the first thing out of the ordinary it leaves the rest of
the game to the referee.
"""

from collections.abc import Sequence
from os import read, write
from time import perf_counter

from arena.games import IllegalMoveError, State
from arena.play.clock import Clock
from arena.play.player import Player
from arena.process.channel import SMALL_READ
from arena.process.deadline import SLICE_MS
from arena.protocols.ugi import START, Ugi

_START = START.encode()


def rally(state: State, players: Sequence[Player], clock: Clock, times: list[float | None]) -> Ugi | None:
    """Play moves and add their times. Returns the engine to move, if it was asked and is not yet heard."""
    engines = [player.protocol for player in players]
    seats = {}
    for index, engine in enumerate(engines):
        if not (isinstance(engine, Ugi) and engine.can_rally()):
            return None
        quick = min(clock.least_allowed(index), SLICE_MS / 1000)
        seats[index + 1] = (*engine.channel.wires, engine.fixed_go, engine.usual_answers, quick, engine)
    with_moves = " ".join([START, "moves", *state.moves]).encode()
    position = with_moves if state.moves else _START
    play = state.play
    while state.scores is None:
        stdin, stdout, poll, note, go, usual_answers, quick, engine = seats[state.to_move]
        if poll(0):
            return None
        request = position + (go or engine.go_with_clocks(clock.banks))
        written, answer = 0, b""
        started = perf_counter()
        try:
            written = write(stdin, request)
            if not poll(SLICE_MS):
                break
            answer = read(stdout, SMALL_READ)
            used = perf_counter() - started
            if used > quick or written < len(request):
                break
            move, word = usual_answers[answer]
            play(move)
        except (OSError, KeyError, IllegalMoveError):
            break
        note((request, answer))
        times.append(used * 1e6 // 1 / 1000)
        if not go:
            clock.charge(engine.seat - 1, used * 1000)
        position = with_moves = with_moves + word
    else:
        return None
    engine.channel.take_over(started, clock.allowed[engine.seat - 1], request, written, answer)
    return engine
