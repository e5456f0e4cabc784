"""This module shows a run's progress in the terminal while it is played."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs

from arena.bots import detection_report
from arena.competitions import competition_of
from arena.competitions.open_run import OpenRun
from arena.competitions.scheduler import Scheduler
from arena.model import Record, Tournament
from arena.store.reader import RunReader
from arena.terminal import Meter, is_watched, say
from arena.text import counted, printable, short_names

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_ROWS = 15
_WIDE_ENOUGH = 76


@contextmanager
def progress(
    run: OpenRun, scheduler: Scheduler[Any], owed: int, *, quiet: bool
) -> Iterator[Callable[[Sequence[Record]], None]]:
    """Show the run's progress, and yield the function that is to be called with games as they are stored."""
    if quiet:
        yield lambda _: None
        return
    tournament, stops_early = run.tournament, competition_of(run.tournament.kind).stops_early
    game, engines = tournament.conditions.game, len(tournament.playing)
    if tournament.kind.plays_games:
        bound = "At most " if stops_early else ""
        work = f"{bound}{counted(owed, 'game')} of {game} to play among {engines} engines"
        if run.spectator and run.spectator.tells_the_result:
            meter = _Progress(run, scheduler, owed, "games", stops_early)
        else:
            meter = _Scoreboard(run, scheduler, owed, stops_early)
        verb, noun = "Played", "game"
    else:
        work = f"{counted(owed, 'answer')} to get from {counted(engines, 'engine')} in positions of {game}"
        meter, verb, noun = _Progress(run, scheduler, owed, "answered"), "Got", "answer"
    say(f"{work}, with seed {tournament.conditions.seed}, into {printable(str(run.folder))}")
    try:
        with meter.shown():
            yield meter.add
    finally:
        if meter.done:
            say(f"{verb} {counted(meter.done, noun)} in {meter.elapsed}.")
        if run.spent:
            say(_tokens_spent(run))


def _tokens_spent(run: OpenRun) -> str:
    """Return a sentence with the tokens that each entrant has spent in the whole run, or "" if none has."""
    shares = [
        f"{printable(engine.name, 40)} {run.spent[engine.id]:,}"
        + (f" of {engine.tokens:,}" if engine.tokens else "")
        for engine in run.tournament.engines
        if engine.id in run.spent
    ]
    return f"Tokens: {'; '.join(shares)}." if shares else ""


def say_news(run: Tournament, before: Tournament | None, *, quiet: bool) -> None:
    """Say which protocols were detected, who cannot play, and any notes, unless `before` had them already.

    If `quiet`, say none of it. But always name a suite's bots that cannot play, as its scores omit them.
    """
    if quiet:
        before = run
    before = before or structs.replace(run, engines=(), unranked=(), notes=())
    named = before.unranked if run.kind.plays_games else ()
    for line in (
        *detection_report(run.engines[len(before.engines) :]),
        *(f"Unranked: {printable(bot.name)} {bot.reason}" for bot in run.unranked if bot not in named),
        *(note for note in run.notes if note not in before.notes),
    ):
        say(line)


class _Progress(Meter):
    def __init__(
        self, run: OpenRun, scheduler: Scheduler[Any], owed: int, verb: str, stops_early: bool = False
    ) -> None:
        super().__init__(owed, verb, may_stop_early=stops_early)
        self._run, self._scheduler, self.status = run, scheduler, scheduler.status

    def add(self, records: Sequence[Record]) -> None:
        tokens = _tokens_spent(self._run) if self._run.spent else ""
        self.status, self.is_costly = f"{self._scheduler.status} {tokens}".strip(), bool(tokens)
        self.advance(len(records))


class _Scoreboard(_Progress):
    def __init__(self, run: OpenRun, scheduler: Scheduler[Any], owed: int, stops_early: bool) -> None:
        super().__init__(run, scheduler, owed, "games" if is_watched() else "played", stops_early)
        self._results: Counter[tuple[Sequence[int], Sequence[float], int | None]] = Counter()
        if is_watched():
            self._results.update((game.players, game.scores, game.culprit) for game in run.outcomes())

    def add(self, records: Sequence[Record]) -> None:
        if self._live:
            self._results.update((game.job.players, game.scores, game.culprit) for game in records)
        super().add(records)

    def above(self, width: int, height: int) -> list["RenderableType"]:
        from rich.table import Column, Table

        engines = self._run.tournament.engines
        tallies, points = [[0, 0, 0, 0] for _ in engines], [0.0] * len(engines)
        for (players, scores, culprit), times in self._results.items():
            for seat, (index, score) in enumerate(zip(players, scores, strict=True), 1):
                tallies[index][1 if 0 not in scores else 0 if score else 2] += times
                tallies[index][3] += times if seat == culprit else 0
                points[index] += score * times
        shares = [total / (sum(tally[:3]) or 1) for total, tally in zip(points, tallies, strict=True)]
        ranked = sorted(range(len(shares)), key=lambda index: -shares[index])
        # In a narrow window columns go and names shorten, so that no number is cut.
        titles = ("Score", "Games", "Wins", "Draws", "Losses", "Forfeits")[
            : 6 if width >= _WIDE_ENOUGH else 2
        ]
        names = Column("Engine", no_wrap=True, max_width=max(width - 9 * len(titles) - 7, 6))
        table = Table(
            Column("#", justify="right"), names, *(Column(each, justify="right") for each in titles), box=None
        )
        shown = min(_MOST_ROWS, max(height - 8, 2))
        for rank, index in enumerate(ranked[:shown], 1):
            counts = [f"{count:,}" for count in (sum(tallies[index][:3]), *tallies[index])][: len(titles) - 1]
            table.add_row(str(rank), printable(engines[index].name, 40), f"{shares[index]:.1%}", *counts)
        if len(ranked) > shown:
            table.add_row("", f"and {len(ranked) - shown} more")
        return ["", table, ""]


def scores_in_brief(folder: Path) -> str:
    """Return a line of scores, and one of any forfeits, for a run that gets no report."""
    points, games, forfeits = defaultdict[int, float](float), Counter[int](), Counter[int]()
    with RunReader(folder, check=False) as run:
        names = short_names([printable(engine.name) for engine in run.tournament.engines], 40)
        results = Counter((game.players, game.scores, game.culprit) for game in run.outcomes())
    for (players, scores, culprit), times in results.items():
        for seat, (index, score) in enumerate(zip(players, scores, strict=True), 1):
            points[index] += score * times
            games[index] += times
            forfeits[index] += times if seat == culprit else 0
    ranked = sorted(games, key=lambda index: -points[index] / games[index])
    shares = [f"{names[index]} {points[index] / games[index]:.1%}" for index in ranked]
    failed = [f"{count:,} by {names[index]}" for index, count in forfeits.most_common() if count]
    return "\n".join(
        f"{label}: {', '.join(items[:8])}{f' and {len(items) - 8} more' if len(items) > 8 else ''}."
        for label, items in (("Scores", shares), ("Forfeits", failed))
        if items
    )
