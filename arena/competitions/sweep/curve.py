"""This module works out what a sweep has shown: a rating for each value, and how fast it rises."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from arena.analysis.answer import OPEN_DOT, Answer, Plot, Series
from arena.analysis.standings import Player, Pool, Standings
from arena.model import Engine, Sweep
from arena.model.roles import Swept
from arena.stats.games import Floats
from arena.stats.ratings import fit_trend
from arena.store.results import Results
from arena.text import printable

_BUDGET = re.compile(
    r"(max|num|n|move|think)?[ _-]?"
    r"(tc|time|nodes|sims|simulations|playouts|rollouts|iterations|visits|budget|threads|hash)([ _-]?ms)?",
    re.IGNORECASE,
)
_MOVES_A_GAME = 20
"""A swept clock is placed on the axis at its base time plus this many increments."""


@dataclass(frozen=True)
class Point:
    """A point is one of a sweep's values, with the rating of the entrant that had it."""

    value: str
    """This is the value as the user wrote it."""
    number: float | None
    """The point's place on the axis. It is None for every point unless all values are different numbers."""
    player: Player
    is_unsure: bool


@dataclass(frozen=True, kw_only=True)
class Curve:
    """A curve shows how the rating of a sweep's engine changes with the swept value."""

    name: str
    """The name of the swept engine, or empty if a published report withholds it."""
    key: str
    points: tuple[Point, ...]
    """The points are in the order of their numbers, or else in the order in which they were given."""
    is_budget: bool
    """Whether the numbers are amounts of work, which belong on a logarithmic axis."""
    slope: float | None
    """The Elo gained by each doubling of a budget or ply of depth, fitted to the ratings that are not
    rough.
    """
    slope_margin: float | None
    """Half the width of the slope's 95% interval."""
    zero: str
    """A clause that says what fixes the scale, such as `the average is 0`."""
    sentence: str

    @property
    def answer(self) -> Answer:
        key, players = printable(self.key, 40), [point.player for point in self.points]
        ordered = self.points[0].number is not None
        x = [point.number or 0.0 for point in self.points] if ordered else [*map(float, range(len(players)))]
        x = [*map(math.log2, x)] if self.is_budget else x
        elo, rough = [each.elo for each in players], [each.rough for each in players]
        caption = "Elo at each value, with its 95% interval."
        if any(unsure := [point.is_unsure for point in self.points]):
            caption += f" {OPEN_DOT}"
        style = "joined" if ordered and self.slope is None else "dots"
        series = [Series(x, elo, style, "", [each.interval for each in players], unsure)]
        if self.slope is not None:
            firm = np.array([x, elo])[:, ~np.array(rough)]
            ends, (middle, level) = firm[0, [0, -1]], firm.mean(axis=1)
            label = f"{round(self.slope):+d} Elo a {'doubling' if self.is_budget else 'ply'}"
            label += f" ({_interval(self.slope, self.slope_margin)})"
            series.append(
                Series(ends.tolist(), (level + self.slope * (ends - middle)).tolist(), "fit", label)
            )
        plot = Plot(
            "sweep",
            f"{printable(self.name, 40)}: rating against {key}" if self.name else f"Rating against {key}",
            caption,
            f"{key}, on a logarithmic scale" if self.is_budget else key,
            f"Elo ({self.zero})",
            series,
            [(at, point.value) for at, point in zip(x, self.points, strict=True)],
            leads=True,
        )
        return Answer(self.sentence, plots=(plot,))


def compute_curve(results: Results, standings: Standings, sweep: Sweep) -> Curve | None:
    """Return the sweep's curve, or None unless two or more of its values are rated in one pool."""
    if (run := results.tournament) is None or not standings.pools:
        return None
    key, pool = sweep.key, standings.pools[0]
    players = {player.name: player for player in pool.players}
    points = [
        Point(
            engine.role.value,
            _number(key, engine.role.value, engine),
            players[name],
            pool.is_unsure(players[name]),
        )
        for engine in run.engines
        if isinstance(engine.role, Swept) and (name := results.names[engine.id]) in players
    ]
    if len(points) < 2:
        return None
    numbers = {point.number for point in points if point.number is not None}
    if len(numbers) == len(points):
        points.sort(key=lambda point: point.number or 0)
    else:
        points, numbers = [replace(point, number=None) for point in points], set()
    is_budget = min(numbers, default=0) > 0 and bool(_BUDGET.fullmatch(key.removeprefix("option.")))
    curve = Curve(
        name=sweep.name,
        key=key,
        points=tuple(points),
        is_budget=is_budget,
        slope=None,
        slope_margin=None,
        zero=_zero_of(pool, points),
        sentence="",
    )
    concluded = _with_slope if is_budget or (numbers and key == "depth") else _with_best_value
    return concluded(curve, results, pool)


def _zero_of(pool: Pool, points: list[Point]) -> str:
    if len(pool.anchors) > 1:
        return f"{len(pool.anchors)} engines are fixed"
    if pool.anchors:
        [(name, elo)] = pool.anchors.items()
        return f"{printable(name, 20)} is {elo:g}"
    firm = [player for player in pool.players if not player.rough]
    if len(firm) == 1:
        return f"{printable(firm[0].name, 20)} is 0"
    dots = [point.player.name for point in points if not point.player.rough]
    if len(dots) < len(firm):
        return "0 is the mean, with opponents"
    return f"0 is the mean of the {'dots' if len(dots) == len(points) else 'filled dots'}"


def _number(key: str, value: str, engine: Engine) -> float | None:
    if key == "tc":
        return (engine.limit.bank + _MOVES_A_GAME * engine.limit.increment) / 1000
    with suppress(ValueError):
        if math.isfinite(number := float(value)):
            return number
    return None


def _with_best_value(curve: Curve, results: Results, pool: Pool) -> Curve:
    name, key = printable(curve.name, 80), printable(curve.key, 80)
    best, second = sorted(curve.points, key=lambda point: -point.player.elo)[:2]
    if best.player.rank == second.player.rank:
        return replace(curve, sentence=f"No one value of {key} is rated highest{name and f' for {name}'}.")
    sentence = f"{name or 'The engine'} is rated highest at {key}={printable(best.value, 80)}"
    gap, margin = _line_through([second, best], np.arange(2.0), results, pool)
    if margin is None:
        return replace(
            curve, sentence=f"{sentence}, but the games give no interval to show how sure that is."
        )
    lead = f"{round(gap)} Elo above {key}={printable(second.value, 80)} ({_interval(gap, margin)})"
    return replace(curve, sentence=f"{sentence}, {lead}{', which may be chance' if gap < margin else ''}.")


def _with_slope(curve: Curve, results: Results, pool: Pool) -> Curve:
    unit = f"doubling of {printable(curve.key, 80)}" if curve.is_budget else "ply of depth"
    firm = [point for point in curve.points if not point.player.rough]
    if len(firm) < 2:
        advice = f"The games are too one-sided to give the Elo per {unit}: try closer values or more games."
        return replace(curve, sentence=advice)
    numbers = np.array([point.number for point in firm], dtype=np.float64)
    slope, margin = _line_through(firm, np.log2(numbers) if curve.is_budget else numbers, results, pool)
    sentence = (
        f"Each {unit} is worth {round(slope):+d} Elo{curve.name and f' to {printable(curve.name, 80)}'} "
        f"({_interval(slope, margin)}), "
        f"on average from {printable(firm[0].value, 80)} to {printable(firm[-1].value, 80)}"
        f"{', leaving out rough ratings' if len(firm) < len(curve.points) else ''}."
    )
    return replace(curve, slope=slope, slope_margin=margin, sentence=sentence)


def _line_through(
    points: list[Point], positions: Floats, results: Results, pool: Pool
) -> tuple[float, float | None]:
    """Fit a line to the points' ratings. Return its slope, and its margin if every point has an interval."""
    rated = np.sort([results.names.index(player.name) for player in pool.players])
    games = results.games.where(np.asarray(np.isin(results.games.players, rated).all(axis=1)))
    games = replace(games, players=np.searchsorted(rated, games.players))
    members = np.searchsorted(rated, [results.names.index(point.player.name) for point in points])
    anchors = {int(rated.searchsorted(results.names.index(name))): elo for name, elo in pool.anchors.items()}
    slope, margin = fit_trend(games, len(rated), members, positions, anchors)
    measured = all(point.player.interval or point.player.name in pool.anchors for point in points)
    return slope, margin if measured and not math.isnan(margin) else None


def _interval(value: float, margin: float | None) -> str:
    if margin is None:
        return "no interval"
    return f"95% interval {round(value - margin):+d} to {round(value + margin):+d}"
