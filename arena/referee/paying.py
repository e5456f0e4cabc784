"""How a game is played so that no answer which a bot has paid for is lost, and no cap is passed."""

from collections.abc import Callable, Sequence

from arena.games import State, replay
from arena.model.game import Answer, Job, Receipt, SoFar
from arena.process.child import HostFaultError
from arena.protocols.ugi import Ugi
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply
from arena.referee.game import Seat, Sheet
from arena.referee.player import Player


class AllowanceSpentError(Exception):
    """A bot has spent the tokens that it was allowed for this game. The runner may allow it more."""


class PayingSeat:
    """The seat of a bot with a service. It reports each answer, with the game so far, as it is paid for."""

    def __init__(
        self, player: Player, seat: int, job: Job, sheet: Sheet, report: Callable[[Receipt], None]
    ) -> None:
        self._player, self._seat, self._sheet, self._report = player, seat, sheet, report
        self._job = job.as_scheduled()
        self._allowance = job.allowances[seat - 1] if job.allowances else None
        self._earlier = list(job.so_far.answers) if job.so_far and job.so_far.seat == seat else []
        self.hear = player.hear

    def play(self, state: State, clock: Clock) -> Reply:
        service, (earlier, self._earlier) = self._player.protocol.service, (self._earlier, list[Answer]())
        assert service
        has_answers = any(answer.text is not None for answer in earlier)
        if self._allowance is not None and self._allowance <= 0 and not has_answers:
            raise AllowanceSpentError

        def report() -> None:
            if self._allowance is not None:
                self._allowance -= service.answers[-1].tokens
            self._report(Receipt(self._job, self._sheet.so_far(state, self._seat, service.answers)))

        service.answers, service.on_answer = earlier.copy(), report
        reply = self._player.play(state, clock)
        # The time that an earlier answer took is not known.
        return reply._replace(time_ms=None) if has_answers else reply


def seats_of(
    players: Sequence[Player], job: Job, sheet: Sheet, report: Callable[[Receipt], None]
) -> list[Seat]:
    """Return what plays each seat: its player, or a `PayingSeat` for one that has a service."""
    return [
        PayingSeat(player, seat, job, sheet, report) if player.protocol.service else player
        for seat, player in enumerate(players, 1)
    ]


def catch_up(players: Sequence[Player], job: Job, so_far: SoFar, clock: Clock) -> None:
    """Bring the clocks and the players to where an unfinished game stood.

    A player with no clock and no service chooses its moves again, and is not heeded. Its random numbers are
    then where they would have been, so that the seed gives the same game with or without a break.
    """
    state = replay(players[0].game, job.opening)
    for move, used_ms in list(zip(so_far.moves, so_far.times_ms, strict=True))[len(job.opening) :]:
        player = players[state.to_move - 1]
        if isinstance(player.protocol, Ugi) and not (player.protocol.service or player.engine.limit.timed):
            try:
                player.play(state.copy(), clock)
            except Failure as failure:
                raise HostFaultError(
                    f"{player.engine.name} {failure.detail}, in a move made before"
                ) from None
        elif used_ms and clock.running[state.to_move - 1]:
            clock.charge(state.to_move - 1, used_ms)
        state.play(move)
    for seat, player in enumerate(players, 1):
        if player.log:
            player.log.go_on_from(log for log in so_far.logs if log.seat == seat)
