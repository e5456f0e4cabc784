"""Each person's results against the bars, as a row for a gradebook and as a page of their own."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from arena.analysis.answer import Feedback
from arena.bots.roster import IN_DOUBT, NOTHING
from arena.model import Engine, Tournament
from arena.model.roles import Opponent
from arena.stats.bars import Scores, is_clear
from arena.store.escaping import to_cell
from arena.text import counted

if TYPE_CHECKING:
    from arena.store.results import Results

_GAMES_SHOWN = 6
"""Against each opponent."""


@dataclass
class Bar:
    """One bot's games against one opponent."""

    opponent: str
    opponent_id: int
    needed: float
    """In percent."""
    is_final: bool
    """Whether all the games that decide it have been played."""
    points: float = 0.0
    forfeits: list[int] = field(default_factory=list)
    losses: list[int] = field(default_factory=list)
    others: list[int] = field(default_factory=list)
    """Each of these three holds the ids of games."""

    @property
    def ids(self) -> list[int]:
        return [*self.forfeits, *self.losses, *self.others]

    @property
    def games(self) -> int:
        return len(self.ids)

    @property
    def passed(self) -> bool:
        return bool(self.games) and 100 * self.points >= self.needed * self.games

    @property
    def close(self) -> bool:
        return not is_clear(self.points, self.games, self.needed / 100)

    @property
    def score(self) -> str:
        return f"{100 * self.points / self.games:.1f}" if self.games else ""

    @property
    def shown(self) -> list[int]:
        return [*self.forfeits[:2], *self.losses[:3], *self.others][:_GAMES_SHOWN]


@dataclass
class Mark:
    name: str
    status: str
    ids: dict[str, str]
    engine: int | None = None
    bars: Sequence[Bar] = ()
    reason: str = ""

    @property
    def passed(self) -> int:
        return sum(bar.passed for bar in self.bars)

    @property
    def close(self) -> str:
        return ", ".join(bar.opponent for bar in self.bars if bar.games and bar.close)


def bars_of(run: Tournament) -> list[tuple[Engine, float]]:
    """The run's opponents in the order of their columns, each with the percentage that passes."""
    found = [
        (engine.role.column, engine, engine.role.bar)
        for engine in run.playing
        if isinstance(engine.role, Opponent) and engine.role.bar is not None
    ]
    return [(engine, bar) for _, engine, bar in sorted(found, key=lambda each: each[0])]


def compute_marks(run: Tournament, bots: Sequence[Engine], results: "Results") -> list[Mark]:
    """A mark for each of `bots` and for everybody who has none that plays, sorted by name."""
    by_table, games = defaultdict[tuple[int, int], list[_Game]](list), results.games
    columns = (results.ids, games.round, games.players, games.scores, games.culprit)
    for game, number, players, scores, culprit in zip(*(column.tolist() for column in columns), strict=True):
        for seat in (0, 1):
            by_table[players[seat], players[1 - seat]].append(
                _Game(number, game, scores[seat], culprit == seat + 1)
            )
    marks, opponents, most_rounds = [], bars_of(run), -(-run.games // 2)
    for bot in bots:
        bars = [_bar(each, needed, by_table[bot.id, each.id], most_rounds) for each, needed in opponents]
        status = "marked" if all(bar.is_final for bar in bars) else "unfinished"
        marks.append(Mark(bot.name, status, run.people.get(bot.name, {}), bot.id, bars))
    for absent in run.unranked:
        status = {NOTHING: "missing", IN_DOUBT: "in doubt"}.get(absent.reason, "did not start")
        marks.append(Mark(absent.name, status, run.people.get(absent.name, {}), reason=absent.reason))
    return sorted(marks, key=lambda mark: mark.name.casefold())


class _Game(NamedTuple):
    """A game as one of its two players had it."""

    round: int
    id: int
    points: float
    forfeited: bool


def _bar(opponent: Engine, needed: float, games: Sequence[_Game], most_rounds: int) -> Bar:
    scores = Scores()
    for game in games:
        scores.add(game.round, game.points)
    look = scores.last_look(needed / 100, most_rounds)
    bar = Bar(opponent.name, opponent.id, needed, look.is_final)
    for game in games:
        if game.round <= look.rounds:
            bar.points += game.points
            (bar.forfeits if game.forfeited else bar.others if game.points else bar.losses).append(game.id)
    return bar


def marks_csv(marks: Sequence[Mark], opponents: Sequence[str]) -> str:
    headings = list(dict.fromkeys(heading for mark in marks for heading in mark.ids))
    rows = [["name", *headings, "status", "passed", *opponents, "close", "games", "forfeits", "reason"]]
    for mark in marks:
        rows.append(
            [
                mark.name,
                *(mark.ids.get(heading, "") for heading in headings),
                mark.status,
                str(mark.passed),
                *([bar.score for bar in mark.bars] or [""] * len(opponents)),
                mark.close,
                str(sum(bar.games for bar in mark.bars)),
                str(sum(len(bar.forfeits) for bar in mark.bars)),
                mark.reason.partition("\n")[0],
            ]
        )
    csv.writer(text := io.StringIO()).writerows([map(to_cell, row) for row in rows])
    # Without the mark, Excel reads names in a local code page.
    return ("" if text.getvalue().isascii() else "\ufeff") + text.getvalue()


def feedback_for(mark: Mark) -> Feedback:
    rows = [["Opponent", "Score", "Needed", "Result", "Games", "Forfeits"]]
    for bar in mark.bars:
        result = ("passed" if bar.passed else "missed") + ", but it is close" * bar.close
        figures = [f"{bar.score or 0}%", f"{bar.needed:g}%", result, str(bar.games), str(len(bar.forfeits))]
        rows.append([bar.opponent, *figures])
    if mark.engine is None:
        headline = "The bot did not start." if mark.status == "did not start" else "No bot was found."
        return Feedback(mark.name, headline, f"{mark.name} {mark.reason}", rows, {}, [], 0)
    headline = f"The bot passed {mark.passed} of {counted(len(mark.bars), 'bar')}."
    headline += " Some of its games could not be played." * (mark.status != "marked")
    names = {mark.engine: mark.name} | {bar.opponent_id: bar.opponent for bar in mark.bars}
    shown = [game for bar in reversed(mark.bars) for game in bar.shown]
    return Feedback(mark.name, headline, "", rows, names, shown, sum(bar.games for bar in mark.bars))
