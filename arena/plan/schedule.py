"""A run's games in order: a lazy sequence that follows from its stages and its seed."""

from collections.abc import Callable, Iterator
from operator import itemgetter

from arena.model import Block, Job, Stage, Tournament
from arena.plan.seating import Table, Tables, games_per_round, seatings


def rounds_for(games: int, seats: int) -> int:
    """The whole rounds that give each table at least `games`."""
    return -(-games // games_per_round(seats))


class Schedule:
    """Ids count from 1: by stage, then round, then table, then seating."""

    def __init__(self, tournament: Tournament, seats: int) -> None:
        self._seats = seats
        self._per_table = games_per_round(seats)
        self._retired = frozenset(tournament.retired)
        self._stages: list[tuple[Stage, Tables, int]] = []
        self.last_id = 0
        self.rounds = max((stage.last_round for stage in tournament.stages), default=0)
        gauntlet, seed = tournament.schedule == "gauntlet", tournament.conditions.seed
        for stage in tournament.stages:
            tables = Tables(stage, seats, gauntlet=gauntlet, seed=seed)
            self._stages.append((stage, tables, self.last_id + 1))
            self.last_id += (stage.last_round - stage.first_round + 1) * tables.count * self._per_table

    def blocks(
        self,
        opening: Callable[[int], tuple[str, ...]] = lambda _: (),
        is_stored: Callable[[int], bool] = lambda _: False,
        rounds_at_once: Callable[[int, int], int] = lambda *_: 1,
    ) -> Iterator[Block]:
        """The games that are owed, as one table's games for a few rounds at a time.

        `opening` gives a round's opening. `rounds_at_once` is asked before each pass over the tables,
        with their number and the rounds that the stage has left.
        """
        for stage, tables, first_id in self._stages:
            per_round = tables.count * self._per_table
            number = stage.first_round
            listed: list[Table] = []
            while number <= stage.last_round:
                left = stage.last_round - number + 1
                span = 1 if tables.varies else min(rounds_at_once(tables.count, left), left)
                if tables.varies or not listed:
                    listed = tables.of_round(number)
                games = [
                    (
                        first_id + (each - stage.first_round) * per_round + turn,
                        each,
                        itemgetter(*seating),
                        moves,
                    )
                    for each in range(number, number + span)
                    for moves in [opening(each)]
                    for turn, seating in enumerate(seatings(self._seats, each))
                ]
                for offset, table in zip(range(0, per_round, self._per_table), listed, strict=True):
                    block = [
                        Job(game_id + offset, each, seated(table), moves)
                        for game_id, each, seated, moves in games
                        if not is_stored(game_id + offset)
                    ]
                    if block and self._retired.isdisjoint(table):
                        yield block
                number += span
