"""A run's games, with their ids, tables and seats, follow from its stages, and are worked out when needed."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice, permutations
from math import ceil, comb
from operator import itemgetter

from arena.model import Block, Job, Stage, Tournament

Table = tuple[int, ...]
"""A table is the ids of the entrants that play one another in a round, in every order of seats."""

MOST_TABLES = 200
"""With more than two seats, a round that could have more tables than this draws a subset of them."""

_TILE = 4
# In this Latin square each label directly follows each other once. Relabelled in these six ways it
# gives all 24 seatings, and any three rounds from the start even out who sits opposite whom.
_SQUARE = ((0, 1, 3, 2), (1, 2, 0, 3), (2, 3, 1, 0), (3, 0, 2, 1))
_LABELS = ((0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2), (0, 3, 2, 1), (0, 1, 3, 2), (0, 2, 1, 3))
_ROTATIONS = {
    2: [tuple(permutations(range(2)))],
    3: [tuple(permutations(range(3)))],
    4: [tuple(tuple(labels[place] for place in row) for row in _SQUARE) for labels in _LABELS],
}


def seatings(seats: int, round_number: int) -> tuple[tuple[int, ...], ...]:
    """Return a round's games at one table. Each lists, by seat, an engine's position in the table."""
    rotations = _ROTATIONS[seats]
    return rotations[(round_number - 1) % len(rotations)]


def games_per_round(seats: int) -> int:
    return len(seatings(seats, 1))


class Tables:
    """This gives the tables of each round of a stage. Every round has `count` of them."""

    def __init__(self, stage: Stage, seats: int, *, gauntlet: bool, seed: int) -> None:
        self._stage = stage
        self._seed = seed
        self._rounds_drawn = 0
        self._draws: Iterator[set[Table]] = self._draw_rounds()
        self._fixed = (0,) if gauntlet else ()
        self._open_seats = seats - len(self._fixed)
        self._free = range(len(self._fixed), stage.engines)
        self._newcomers = range(max(stage.newcomers_from, self._free.start), stage.engines)
        possible = comb(len(self._free), self._open_seats)
        owed = possible - comb(len(self._free) - len(self._newcomers), self._open_seats)
        self.varies = stage.tables is None and seats > 2 and possible > MOST_TABLES
        """Whether each round draws its own subset of the tables."""
        if stage.tables is not None:
            self.count = len(stage.tables)
        elif self.varies:
            enough_for_all = ceil(len(self._free) / self._open_seats)
            self.count = -(-owed * max(MOST_TABLES, enough_for_all) // possible)
        else:
            self.count = owed

    def of_round(self, round_number: int) -> list[Table]:
        if self._stage.tables is not None:
            return list(self._stage.tables)
        tables = self._drawn(round_number) if self.varies else self._all()
        # A few engines stay while the rest pass by, so that a worker seldom has to start one.
        in_order = sorted(tables, key=lambda table: (table[0] // _TILE, table[::-1]))
        return [self._fixed + table for table in in_order]

    def _all(self) -> Iterable[Table]:
        return (table for table in combinations(self._free, self._open_seats) if table[-1] in self._newcomers)

    def _drawn(self, round_number: int) -> Iterable[Table]:
        """Return a round's drawn tables. Each round evens out earlier ones, so all are drawn in order."""
        if round_number <= self._rounds_drawn:
            self._draws, self._rounds_drawn = self._draw_rounds(), 0
        skipped, self._rounds_drawn = round_number - self._rounds_drawn - 1, round_number
        return next(islice(self._draws, skipped, None))

    def _draw_rounds(self) -> Iterator[set[Table]]:
        """Yield each round's tables, filling each seat with an engine that has played and met the rest
        least.
        """
        rng = random.Random(f"{self._seed} {self._stage.engines}")
        played = [0] * self._stage.engines
        met: defaultdict[int, Counter[int]] = defaultdict(Counter)
        drawn: set[Table] = set()
        chance = 1.0
        while True:
            table = [min(self._newcomers, key=lambda index: played[index] + chance * rng.random())]
            while len(table) < self._open_seats:
                costs = {
                    index: played[index] + chance * rng.random() for index in self._free if index not in table
                }
                for seated in table:
                    for index in costs.keys() & met[seated].keys():
                        costs[index] += met[seated][index]
                table.append(min(costs, key=costs.__getitem__))
            if (chosen := tuple(sorted(table))) in drawn:
                chance *= 1.2
                continue
            chance = 1.0
            drawn.add(chosen)
            for index in table:
                played[index] += 1
                met[index].update(table)
            if len(drawn) == self.count:
                yield drawn
                drawn = set()


def rounds_for(games: int, seats: int) -> int:
    """Return the fewest whole rounds that give each table at least this many games."""
    return -(-games // games_per_round(seats))


class Schedule:
    """A schedule lists the games of a run's stages.

    Their ids count from 1 by stage, round, table and seating.
    """

    def __init__(self, tournament: Tournament, seats: int, *, gauntlet: bool = False) -> None:
        self._seats = seats
        self._per_table = games_per_round(seats)
        self._retired = frozenset(tournament.retired)
        self._stages: list[tuple[Stage, Tables, int]] = []
        self.last_id = 0
        self.rounds = max((stage.last_round for stage in tournament.stages), default=0)
        seed = tournament.conditions.seed
        for stage in tournament.stages:
            tables = Tables(stage, seats, gauntlet=gauntlet, seed=seed)
            self._stages.append((stage, tables, self.last_id + 1))
            self.last_id += (stage.last_round - stage.first_round + 1) * tables.count * self._per_table

    def rounds_by_table(self) -> dict[Table, int]:
        """Return the last scheduled round of each table that a stage lists by name."""
        return {table: stage.last_round for stage, _, _ in self._stages for table in stage.tables or ()}

    def blocks(
        self,
        opening: Callable[[int], tuple[str, ...]] = lambda _: (),
        is_stored: Callable[[int], bool] = lambda _: False,
        rounds_at_once: Callable[[int, int], int] = lambda *_: 1,
        first_stage: int = 0,
    ) -> Iterator[Block]:
        """Yield the games that are owed, in blocks that each hold a few rounds of one table.

        `opening` gives a round's opening. `rounds_at_once` is asked before each pass over the tables,
        with their number and the rounds that the stage has left.
        """
        for stage, tables, first_id in self._stages[first_stage:]:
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


def schedule_of(run: Tournament) -> Schedule:
    return Schedule(run, run.seat_count, gauntlet=run.kind.first_plays_all)
