"""The figures of each model, which is any engine that paid a service for its answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.analysis.accuracy import Accuracy
from arena.analysis.standings import Player, Standings
from arena.model import MoveLog


@dataclass
class Bill:
    """What one engine paid for, over some games."""

    games: int = 0
    graded_games: int = 0
    tokens: int = 0
    answers: int = 0
    illegal: int = 0
    """How many of the answers held no legal move."""


class Bills:
    """Adds up each engine's bill, one source after another.

    A file such as a PGN holds no tokens. So an engine's games count only in the sources where it paid.
    """

    def __init__(self) -> None:
        self.by_place: dict[int, Bill] = defaultdict(Bill)
        self._payers: set[int] = set()

    def add(self, seated: Sequence[int], logs: Sequence[MoveLog]) -> None:
        """Count the logs of one game. `seated` has each seat's place in the standings."""
        for log in logs:
            if log.answers or log.illegal:
                bill = self.by_place[place := seated[log.seat - 1]]
                bill.tokens += log.tokens
                bill.answers += log.answers
                bill.illegal += log.illegal
                self._payers.add(place)

    def end_source(self, played: Counter[int], graded: Counter[int]) -> None:
        """Count the games of the source just read, given how many each place played and has grades for."""
        for place in self._payers:
            self.by_place[place].games += played[place]
            self.by_place[place].graded_games += graded[place]
        self._payers = set()


class Model(NamedTuple):
    """One model's row of the standings, with what it paid and what it made of won positions."""

    player: Player
    place: int
    pool: int
    """The index of its pool in the standings."""
    bill: Bill
    wins_held: int | None
    """How many of its graded moves were made in a position proven won, or None if none is graded."""
    wins_thrown: int

    @property
    def tokens_a_game(self) -> float:
        return self.bill.tokens / self.bill.games


def models_in(standings: Standings, bills: dict[int, Bill], accuracy: Accuracy | None) -> list[Model]:
    """Return the models in the order of the standings. `bills` and `accuracy` go by places in them."""
    players = [(pool, player) for pool, each in enumerate(standings.pools) for player in each.players]
    models = []
    for place, bill in sorted(bills.items()):
        if bill.answers:
            (pool, player), own = players[place], accuracy.engines[place] if accuracy else None
            held = own.total.in_won_positions if own and (own.total.moves or own.unknown) else None
            models.append(Model(player, place, pool, bill, held, own.total.wins_thrown if own else 0))
    return models
