"""A tally counts a show's games in the order in which they are shown, and says how things stand."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Protocol

from arena.competitions import presenter_of
from arena.competitions.knockout.answer import titled_matches
from arena.competitions.knockout.bracket import Bracket
from arena.model import Tournament
from arena.report.page import templates
from arena.text import listed


class Tally(Protocol):
    def count(self, players: Sequence[int], scores: Sequence[float]) -> None:
        """Count one more game."""

    def caption(self, players: Sequence[int]) -> str:
        """Return the title of the next game, which is between `players`."""

    def verdict(self) -> str:
        """Return the sentence that names the winner, or empty text until the last game is counted."""

    def html(self, players: Sequence[int]) -> str:
        """Return the score so far, with the match between `players` marked."""


class KnockoutTally:
    def __init__(self, run: Tournament, names: Sequence[str]) -> None:
        self._bracket, self._names = Bracket(run), names

    def count(self, players: Sequence[int], scores: Sequence[float]) -> None:
        self._bracket.count(players, scores)

    def caption(self, players: Sequence[int]) -> str:
        stage, _ = self._place_of(players)
        title, _ = titled_matches(self._bracket, self._names)[stage]
        played, usual = self._bracket.games[tuple(players)], 2 * self._bracket.pairs_a_match
        if played >= usual:
            return f"{title}: tie-break, game {played - usual + 1}"
        return f"{title}: game {played + 1:,} of {usual:,}"

    def verdict(self) -> str:
        champion = self._bracket.rounds()[-1][0].winner
        return "" if champion is None else f"{self._names[champion]} wins the knockout."

    def html(self, players: Sequence[int]) -> str:
        bracket = titled_matches(self._bracket, self._names)
        return _render(bracket=bracket, current=self._place_of(players), verdict=self.verdict())

    def _place_of(self, players: Sequence[int]) -> tuple[int, int]:
        """Return the indexes of the round and of the match in which `players` meet, or -1 for each."""
        for stage, ties in enumerate(self._bracket.rounds()):
            for place, tie in enumerate(ties):
                if set(tie.sides) == set(players):
                    return stage, place
        return -1, -1


class RoundRobinTally:
    """This ranks by points, which unlike ratings can be followed from one game to the next."""

    def __init__(self, run: Tournament, names: Sequence[str]) -> None:
        self._names, self._counted, self._planned = names, 0, presenter_of(run).planned_games()
        self._points, self._games = defaultdict[int, float](float), Counter[int]()

    def count(self, players: Sequence[int], scores: Sequence[float]) -> None:
        self._counted += 1
        for player, score in zip(players, scores, strict=True):
            self._points[player] += score
            self._games[player] += 1

    def caption(self, players: Sequence[int]) -> str:
        return f"Game {self._counted + 1:,} of {self._planned:,}"

    def verdict(self) -> str:
        if self._counted < self._planned:
            return ""
        first = [self._names[player] for rank, player in self._ranking() if rank == 1]
        return f"{listed(first)} share first place." if first[1:] else f"{first[0]} wins the round robin."

    def html(self, players: Sequence[int]) -> str:
        rows = [
            (rank, self._names[player], self._points[player], self._games[player], player in players)
            for rank, player in self._ranking()
        ]
        return _render(bracket=(), rows=rows, verdict=self.verdict())

    def _ranking(self) -> list[tuple[int, int]]:
        """Return each entrant's rank and id, best first."""
        # Thirds of a point add up differently in different orders.
        points = [round(self._points[player], 6) for player in range(len(self._names))]
        return sorted((1 + sum(other > own for other in points), player) for player, own in enumerate(points))


def _render(**values: object) -> str:
    return templates().get_template("tally.html").render(values)
