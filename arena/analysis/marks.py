"""Each person's results against the bars, as a row for a gradebook and as a page of their own."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.analysis.answer import Feedback
from arena.bots.roster import IN_DOUBT, NOTHING
from arena.model import Tournament
from arena.stats.bars import is_clear
from arena.store.escaping import to_cell
from arena.store.results import Results
from arena.text import counted

_GAMES_SHOWN = 6
"""Against each opponent."""


@dataclass
class Bar:
    """One bot's games against one opponent."""

    opponent: str
    needed: float
    """In percent."""
    points: float = 0.0
    forfeits: list[int] = field(default_factory=list)
    losses: list[int] = field(default_factory=list)
    others: list[int] = field(default_factory=list)
    """Each of these three holds the ids of games."""

    @property
    def games(self) -> int:
        return len(self.forfeits) + len(self.losses) + len(self.others)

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


def compute_marks(run: Tournament, results: Results, needed: Sequence[float], most_games: int) -> list[Mark]:
    """By name. The run's first engines are the opponents."""
    bars: defaultdict[int, list[Bar]] = defaultdict(
        lambda: [Bar(engine.name, share) for engine, share in zip(run.engines, needed, strict=False)]
    )
    games = results.games
    columns = (results.ids, games.players, games.scores, games.culprit)
    for game_id, players, scores, culprit in zip(*(column.tolist() for column in columns), strict=True):
        seat = players.index(max(players))
        bar = bars[players[seat]][min(players)]
        bar.points += scores[seat]
        (bar.forfeits if culprit == seat + 1 else bar.others if scores[seat] else bar.losses).append(game_id)
    marks = []
    for index, engine in enumerate(run.engines):
        if index >= len(needed) and index not in run.retired:
            finished = all(not bar.close or bar.games >= most_games for bar in bars[index])
            status = "marked" if finished else "unfinished"
            marks.append(Mark(engine.name, status, run.people.get(engine.name, {}), index, bars[index]))
    for bot in run.unranked:
        status = {NOTHING: "missing", IN_DOUBT: "in doubt"}.get(bot.reason, "did not start")
        marks.append(Mark(bot.name, status, run.people.get(bot.name, {}), reason=bot.reason))
    return sorted(marks, key=lambda mark: mark.name.casefold())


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
    names = {mark.engine: mark.name} | {index: bar.opponent for index, bar in enumerate(mark.bars)}
    shown = [game for bar in reversed(mark.bars) for game in bar.shown]
    return Feedback(mark.name, headline, "", rows, names, shown, sum(bar.games for bar in mark.bars))
