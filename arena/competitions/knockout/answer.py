"""A knockout's answer is its bracket and its winner."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from arena.analysis.answer import Answer, Match
from arena.competitions.knockout.bracket import MOST_TIE_BREAKS, Bracket, Tie
from arena.competitions.presenter import Presenter
from arena.model.kinds import Knockout
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_TITLES = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}


class KnockoutPresenter(Presenter[Knockout]):
    def answer(self, results: "Results", standings: "Standings") -> Answer:
        bracket, names = self._bracket(results), results.names
        shown = titled_matches(bracket, names)
        if (champion := bracket.rounds()[-1][0].winner) is None:
            return Answer("The knockout is under way.", bracket=shown)
        support = "Short matches crown a winner, and say little of who is strongest."
        return Answer(f"{printable(names[champion], 80)} wins the knockout.", support, bracket=shown)

    def games_owed(self, results: "Results") -> int | None:
        return None if self._bracket(results).rounds()[-1][0].winner is None else 0

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{2 * Bracket(self.run).pairs_a_match:,} a match"
        yield "Tie-break", f"up to {MOST_TIE_BREAKS} more pairs of games, then the higher seed"

    def _bracket(self, results: "Results") -> Bracket:
        bracket, games = Bracket(self.run), results.games
        for players, scores in zip(games.players.tolist(), games.scores.tolist(), strict=True):
            bracket.count(players, scores)
        return bracket


def titled_matches(bracket: Bracket, names: Sequence[str]) -> list[tuple[str, list[Match]]]:
    """Return each round of the bracket as its title and its matches."""
    return [
        (_TITLES.get(len(ties), f"Round of {2 * len(ties)}"), [_match(tie, bracket, names) for tie in ties])
        for ties in bracket.rounds()
    ]


def _match(tie: Tie, bracket: Bracket, names: Sequence[str]) -> Match:
    first, second = ("" if side is None else names[side] for side in tie.sides)
    table = tie.table
    points = (bracket.points[table], bracket.points[table[::-1]]) if table and bracket.games[table] else None
    winner = None if tie.winner is None else tie.sides.index(tie.winner)
    return Match((first, second), points, winner, tie.remark)
