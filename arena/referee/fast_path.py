"""The short path for engines that answer at once.

Such a game costs little but the runner's own work, and each Python call would add several percent to that. So
this loop calls only the system and the rules. At the first thing out of the ordinary it leaves the rest of
the game to the referee.
"""

import select
from collections.abc import Sequence
from os import read, write
from time import perf_counter

from arena.games import IllegalMoveError, State
from arena.games.refereeing import referee_for
from arena.model import Evaluation
from arena.process.deadline import SLICE_MS
from arena.protocols.search_output import usual_report
from arena.protocols.ugi import START, Ugi
from arena.referee.clock import Clock
from arena.referee.player import Player

_START = START.encode()
_READ = 8192
_LONGEST_USUAL = 100


class FastPath:
    """Plays the instant moves of games between these players, in these seats, under the limits of `clock`.

    It holds the players' pipes, so it must be made again when any of them gets a new process.
    """

    def __init__(self, players: Sequence[Player], clock: Clock) -> None:
        self._players = players
        self._engines = [player.protocol for player in players if isinstance(player.protocol, Ugi)]
        self._possible = len(self._engines) == len(players) and all(each.plain for each in self._engines)
        self._possible &= not any(player.log for player in players)
        outputs = select.poll()
        self._poll = outputs.poll
        self._seats = {}
        for index, engine in enumerate(self._engines):
            stdin, stdout, note = engine.channel.wires
            outputs.register(stdout, select.POLLIN)
            answered = [(stdout, select.POLLIN)]
            go, quick = engine.fixed_go, min(clock.least_allowed(index), SLICE_MS / 1000)
            self._seats[index + 1] = index, stdin, stdout, answered, note, go, engine.usual_answers, quick

    def play(
        self, state: State, clock: Clock, times: list[float | None], evals: dict[int, Evaluation | None]
    ) -> None:
        """Make moves in `state` for as long as the answers are instant and ordinary.

        Their figures are added to `times` and `evals`. It makes none unless every player is a plain UGI
        engine that has answered before. If it stops before the game is over, the player to move may have been
        asked already, and then has its `awaited_move` set.
        """
        seats, poll, play = self._seats, self._poll, referee_for(state)
        if not (self._possible and all(map(Ugi.is_settled, self._engines))) or poll(0):
            return
        with_moves = " ".join([START, "moves", *state.moves]).encode()
        position = with_moves if state.moves else _START
        seconds: list[float] = []
        while state.scores is None:
            index, stdin, stdout, answered, note, go, usual_answers, quick = seats[state.to_move]
            request = position + (go or self._engines[index].go_with_clocks(clock.banks))
            written, answer = 0, b""
            started = perf_counter()
            try:
                written = write(stdin, request)
                # Every seat is polled, so output off an engine's turn is seen before it is next asked.
                if poll(SLICE_MS) == answered:
                    answer = read(stdout, _READ)
                    while answer.rfind(b"bestmove") < 0:
                        if (
                            len(answer) > _READ
                            or perf_counter() - started > quick
                            or poll(SLICE_MS) != answered
                        ):
                            break
                        if not (more := read(stdout, _READ)):
                            break
                        answer += more
                used = perf_counter() - started
                if used > quick:
                    break
                if len(answer) < _LONGEST_USUAL and answer in usual_answers:
                    move, word = usual_answers[answer]
                    play(move)
                else:
                    evaluation, line = usual_report(answer)
                    move, word = usual_answers[line]
                    play(move)
                    evals[len(times) + len(seconds)] = evaluation
            except (OSError, KeyError, IllegalMoveError):
                break
            note((request, answer))
            seconds.append(used)
            if not go:
                clock.charge(index, used * 1000)
            position = with_moves = with_moves + word
        times += [used * 1e6 // 1 / 1000 for used in seconds]
        if state.scores is None:
            asked = self._players[index]
            asked.channel.take_over(started, clock.allowed[index], request, written, answer)
            asked.awaited_move = self._engines[index].awaited_move
