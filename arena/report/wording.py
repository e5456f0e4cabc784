"""The wording of numbers and captions, which tables and charts share."""

import re
from pathlib import PurePath

from arena.analysis.standings import Player, Pool, Standings
from arena.model import Unranked
from arena.model.grade import VALUE_NAMES, Mistake, name_moves
from arena.stats.intervals import WIDEST_MARGIN
from arena.text import counted, listed, percent, printable

MISSING = "-"
ROUGHLY = "\N{ALMOST EQUAL TO}"
"""The mark of a rough rating in charts and pages, where a small tilde would look like a minus sign."""
ENDINGS = {
    "win": "Won on the board",
    "draw": "Drawn",
    "illegal": "Illegal move",
    "time": "Out of time",
    "crash": "Crash",
    "memory": "Out of memory",
    "protocol": "Protocol error",
}
SEATS = ("first", "second", "third", "fourth")


def elo(value: float) -> str:
    return str(round(value))


def rating(player: Player) -> str:
    return ("~" if player.rough else "") + elo(player.elo)


def interval(player: Player) -> str:
    if player.interval:
        return " to ".join(map(elo, player.interval))
    return "rough" if player.rough else MISSING if player.low is None else "too wide"


def duration(ms: float) -> str:
    """Format a time in milliseconds to about three digits, in whichever of ms, s, min and h suits it."""
    for unit, size, below in (("ms", 1, 999.5), ("s", 1000, 99.95), ("min", 60_000, 99.95)):
        if ms / size < below:
            return f"{round(ms / size, 3):.3g} {unit}"
    return f"{ms / 3_600_000:,.1f} h"


def likelihood(chance: float | None) -> str:
    if chance is None:
        return MISSING
    return ">99%" if chance > 0.99 else f"{chance:.0%}"


def signed(figures: str) -> str:
    """Return figures with typographic minus signs, dashes and `≈` in place of ASCII. Pass it no names."""
    if figures == MISSING:
        return "\N{EN DASH}"
    return re.sub(r"-(?=\d)", "\N{MINUS SIGN}", figures.replace("~", f"{ROUGHLY}\N{NO-BREAK SPACE}"))


def conditions(standings: Standings, pool: Pool) -> str:
    return conditions_of(standings, pool.games)


def conditions_of(standings: Standings, games: int) -> str:
    """Return a line that says how the games were played, such as `connect4, 200 games, movetime=100`."""
    parts = [standings.game, counted(games, "game")]
    if len(standings.limits) == 1:
        parts += standings.limits
    if standings.openings:
        parts.append(f"openings: {PurePath(standings.openings).name}")
    return printable(", ".join(filter(None, parts)), 200)


def zero_point(pool: Pool, rough_mark: str = "~") -> str:
    """Return a clause that says what fixes the pool's Elo scale, such as `the average is 0`."""
    if len(pool.anchors) > 2:
        return f"{listed(list(pool.anchors))} are fixed"
    if pool.anchors:
        return " and ".join(f"{printable(name, 40)} is fixed at {at:g}" for name, at in pool.anchors.items())
    main = [player for player in pool.players if not player.rough]
    if len(main) == len(pool.players):
        return "the average is 0"
    return (
        f"{printable(main[0].name, 40)} is 0" if len(main) == 1 else f"those without {rough_mark} average 0"
    )


def legend(pool: Pool, rough_mark: str = "~") -> str:
    return f"Elo: {zero_point(pool, rough_mark)}. LOS: the likelihood of being stronger than the next."


def seat_advantage(pool: Pool) -> str:
    if any(margin and margin > WIDEST_MARGIN for margin in pool.seat_margins):
        first = percent(pool.seat_scores[0], 1)
        return f"The first seat scored {first}, in too few games to show what a seat is worth."
    gains = [
        f"{round(gain):+d} Elo" + (f" ({elo(gain - margin)} to {elo(gain + margin)})" if margin else "")
        for gain, margin in zip(pool.seat_advantage[:-1], pool.seat_margins, strict=False)
    ]
    if len(gains) == 1:
        return f"First-move advantage: {gains[0]}; the first seat scored {percent(pool.seat_scores[0], 1)}."
    seats = ", ".join(f"seat {seat} {gain}" for seat, gain in enumerate(gains, 1))
    return f"Advantage over the last seat: {seats}."


def unranked(bot: Unranked) -> str:
    """Return an unranked bot's name with the first line of its reason. The later lines are only evidence."""
    cause, _, _ = bot.reason.partition("\n")
    return f"{bot.name}: {cause}"


def mistake(made: Mistake, in_columns: bool = True) -> str:
    """Return a sentence such as `Move 10, column a, turned a draw into a loss.` for a mistake."""
    before, after = made.grade.before, made.grade.after
    if before is None or after is None:
        cost = "walked into a forced loss" if before is None else "missed a forced win"
    else:
        cost = f"turned {VALUE_NAMES[before]} into {VALUE_NAMES[after]}"
    return f"Move {made.ply}, {name_moves([made.move], in_columns)}, {cost}."


def head_to_head(pool: Pool) -> str:
    """Return the phrase that explains what a cell of the pool's crosstable shows."""
    if len(pool.seat_advantage) == 2:
        return "the row's score against the column"
    return "the row's score against the column, in the games that tell between them"
