"""The opening of each round, stored before it is played."""

from collections.abc import Callable, Iterator
from itertools import islice

from arena.games import Game
from arena.plan.openings import generate_openings, is_file
from arena.store.writer import RunWriter
from arena.text import counted

MOST_GENERATED = 100_000
_LARGEST_BATCH = 256


class Openings:
    """Openings are generated a few at a time, so that the first game of a long run starts at once."""

    def __init__(self, writer: RunWriter, game: Game, note: Callable[[str], None]) -> None:
        self._writer = writer
        self._note = note
        self._stored = writer.openings()
        self._source = writer.tournament.openings
        self._noted = self._source == "none"
        self._more: Iterator[tuple[str, ...]] | None = None
        if not (is_file(self._source) and self._stored):
            known = set(self._stored)
            generated = generate_openings(self._source, game, writer.tournament.conditions.seed)
            self._more = (opening for opening in generated if opening not in known)
            if is_file(self._source):
                self._keep(list(self._more), wanted=-1)

    def has_new(self, round_number: int) -> bool:
        """Whether the round has an opening that no earlier one had."""
        while round_number > len(self._stored) and self._more:
            wanted = min(len(self._stored) + 1, _LARGEST_BATCH, MOST_GENERATED - len(self._stored))
            self._keep(list(islice(self._more, wanted)), wanted)
        return round_number <= len(self._stored)

    def of_round(self, round_number: int) -> tuple[str, ...]:
        if not self.has_new(round_number) and not self._noted:
            self._noted = True
            self._note(self._shortage())
        return self._stored[(round_number - 1) % len(self._stored)] if self._stored else ()

    def _keep(self, openings: list[tuple[str, ...]], wanted: int) -> None:
        self._writer.add_openings(openings)
        self._stored += openings
        if not openings or len(openings) != wanted:
            self._more = None

    def _shortage(self) -> str:
        if not self._stored:
            return f"This game has no undecided openings of the kind {self._source}, so none are used."
        return (
            f"There are fewer openings than rounds, so the {counted(len(self._stored), 'opening')} "
            "repeat in order. --openings can give others."
        )
