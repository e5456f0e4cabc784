"""The charts of one pool's ratings."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from arena.analysis.answer import OPEN_DOT
from arena.analysis.history import History
from arena.analysis.standings import Pool
from arena.report import wording
from arena.report.charts.style import (
    BLUE,
    GREY,
    MARKERS,
    MUTED,
    ORANGE,
    PAPER,
    SERIES,
    TEXT_SIZE,
    WIDE,
    WIDTH,
    Chart,
    RowChart,
    label,
    labels,
    widest,
)
from arena.stats.games import Floats
from arena.text import percent

NAME_SIZE = 9
NAME_PITCH = 0.165
LEADER = 0.24
MOST_ROWS = 50
_MOST_COLUMNS = 4
_MOST_CELLS_LABELLED = 12
_MOST_NAMES_IN_HALF_WIDTH = 20
_MOST_NAMES_ON_MAP = 70


class LineChart(Chart):
    """A chart with a line for each engine, named at its right-hand end.

    If there are more engines than colours, a few from first to last are named and the rest are grey.
    """

    def __init__(self, name: str, title: str, caption: str, names: Sequence[str]) -> None:
        named = np.unique(np.linspace(0, len(names) - 1, len(SERIES)).round()).astype(int).tolist()
        self._labels = dict(
            zip(named, labels([names[index] for index in named], NAME_SIZE, 1.25), strict=True)
        )
        if len(named) < len(names):
            caption += f" Of the {len(names)} engines, {len(named)} are named."
        right = widest(list(self._labels.values()), NAME_SIZE) + LEADER + 0.14
        super().__init__(
            name, title, caption, height=min(max(0.17 * len(names), 2.6), 5), left=0.65, right=right
        )
        self.axes.grid(axis="y")

    def draw(self, x: Floats, lines: Floats, *, marked: bool = False) -> None:
        """Draw and name the lines. `lines` has a row for each engine, with its value at each `x` or NaN."""
        axes = self.axes
        rest = [np.column_stack([x, line]) for index, line in enumerate(lines) if index not in self._labels]
        axes.add_collection(LineCollection(rest, colors=GREY, linewidths=0.6, alpha=0.5))
        ends = []
        for (index, text), colour, marker in zip(self._labels.items(), SERIES, MARKERS, strict=False):
            line = lines[index]
            if len(known := np.flatnonzero(~np.isnan(line))):
                axes.plot(
                    x, line, color=colour, lw=1.8, marker=marker if marked else "", ms=4.5, clip_on=False
                )
                ends.append((line[known[-1]], text, colour, marker))
        axes.autoscale_view()
        axes.set_xlim(right=x[-1])
        low, high = axes.set_ylim(axes.get_ylim())
        # Of lines that end level, the first is named on top.
        ends = sorted(ends, key=lambda end: -end[0])[::-1]
        heights = spread([end[0] for end in ends], (high - low) * NAME_PITCH / self.plot_height, high)
        across = [1, 1 + LEADER / self.plot_width]
        for (value, text, colour, marker), height in zip(ends, heights, strict=True):
            axes.plot(
                across,
                [value, height],
                color=colour,
                lw=0.6,
                marker=marker,
                markevery=[1],
                ms=6.5,
                mec=PAPER,
                transform=axes.get_yaxis_transform(),
                clip_on=False,
            )
            self.beside(height, text, 1, LEADER + 0.1, size=NAME_SIZE)


def spread(ascending: list[float], gap: float, top: float) -> list[float]:
    """Return the ascending heights moved apart, so that neighbours differ by `gap` and none
    is above `top`.
    """
    heights = ascending.copy()
    for index in range(1, len(heights)):
        heights[index] = max(heights[index], heights[index - 1] + gap)
    return [min(height, top - gap * (len(heights) - 1 - index)) for index, height in enumerate(heights)]


def top_rows(count: int) -> str:
    """Return the sentence for a caption which says that only the top engines are shown, or
    nothing if all fit.
    """
    return f" The top {MOST_ROWS} are shown." if count > MOST_ROWS else ""


def _ratings_in_columns(pool: Pool) -> Chart:
    """Draw the ratings of a large field of engines, in several columns that share one scale."""
    players = pool.players[: MOST_ROWS * _MOST_COLUMNS]
    columns = -(-len(players) // MOST_ROWS)
    rows = -(-len(players) // columns)
    caption = f"Each dot is a rating ({wording.zero_point(pool)}), and its bar the 95% interval."
    unsure = np.array([pool.is_unsure(each) for each in players])
    if unsure.any():
        caption += f" {OPEN_DOT}"
    if len(players) < len(pool.players):
        caption += f" The top {len(players)} are shown."
    chart = Chart("ratings", "Ratings", caption, width=WIDE, height=0.15 * rows, left=0, right=0, below=0.3)
    elo = np.array([(each.elo, *(each.interval or (each.elo, each.elo))) for each in players])
    column, row = np.divmod(np.arange(len(players)), rows)
    x = column[:, None] + 0.64 + 0.32 * (elo - elo.min()) / max(np.ptp(elo), 50)
    axes, names = chart.axes, labels([each.name for each in players], 7.5, 0.4 * WIDE / columns)
    axes.hlines(row, column + 0.64, column + 0.96, color=GREY, linewidth=0.3)
    axes.hlines(row, x[:, 1], x[:, 2], color=BLUE, linewidth=4.5, alpha=0.28)
    for chosen, face in ((~unsure, BLUE), (unsure, PAPER)):
        axes.plot(x[chosen, 0], row[chosen], "o", ms=3.5, mec=BLUE, mfc=face)
    for player, name, left, y in zip(players, names, column, row, strict=True):
        cells = (
            (0.07, str(player.rank), "right"),
            (0.09, name, "left"),
            (0.61, wording.signed(wording.rating(player)), "right"),
        )
        for offset, text, side in cells:
            axes.text(left + offset, y, text, size=7.5, ha=side, va="center_baseline")
    axes.set(xlim=(0, columns), ylim=(rows - 0.5, -0.5), yticks=[])
    axes.set_xticks(np.arange(columns) + 0.58, ["Elo"] * columns)
    return chart


def ratings_chart(pool: Pool) -> Chart:
    if len(players := pool.players) > MOST_ROWS:
        return _ratings_in_columns(pool)
    bounded = [(row, *each.interval) for row, each in enumerate(players) if each.interval]
    caption = "Each dot is a rating, and its bar the 95% interval." if bounded else "Each dot is a rating."
    if any(map(pool.is_unsure, players)):
        caption += f" {OPEN_DOT}"
    names, figures = (
        [each.name for each in players],
        [wording.signed(wording.rating(each)) for each in players],
    )
    right = widest(figures) + 0.15
    chart = RowChart("ratings", "Ratings", caption, names, right=right)
    axes, size = chart.axes, chart.mark_size
    if bounded:
        rows, lows, highs = zip(*bounded, strict=True)
        axes.hlines(rows, lows, highs, color=BLUE, linewidth=size, alpha=0.28)
    for unsure, face in ((False, BLUE), (True, PAPER)):
        drawn = [row for row, player in enumerate(players) if pool.is_unsure(player) == unsure]
        axes.plot([players[row].elo for row in drawn], drawn, "o", ms=size - 0.5, mec=BLUE, mfc=face, mew=1.3)
    for row, figure in enumerate(figures):
        chart.beside(row, figure, 1, right, ha="right", size=chart.text_size)
    left, right = axes.get_xlim()
    spare = max(50 - (right - left), 0) / 2
    axes.set_xlim(left - spare, right + spare)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.set_xlabel(label(f"Elo ({wording.zero_point(pool, wording.ROUGHLY)})", room=chart.plot_width + 0.5))
    return chart


def head_to_head_chart(pool: Pool) -> Chart:
    count = min(len(pool.players), _MOST_NAMES_ON_MAP)
    width = WIDTH if count <= _MOST_NAMES_IN_HALF_WIDTH else WIDE
    size = TEXT_SIZE if count <= 16 else 8
    names = labels([player.name for player in pool.players[:count]], size)
    left = widest(names, size) + 0.42
    height = min(max(2.45, count * 0.15), count * 0.8, 9)
    caption = (
        f"{wording.head_to_head(pool).capitalize()}, in percent. The columns are in the order of the rows."
    )
    if count < len(pool.players):
        caption += f" These are the top {count} of {len(pool.players):,}."
    chart = Chart(
        "head-to-head",
        "Head to head",
        caption,
        width=width,
        height=height,
        left=left,
        right=0,
        above=0.25,
        below=0.45,
    )
    axes = chart.axes
    axes.imshow(_shades(pool.head_to_head[:count, :count]), aspect="auto", interpolation="none")
    axes.set_axis_off()
    for place, name in enumerate(names):
        chart.beside(place, name, 0, -0.34, ha="right", size=size)
        chart.beside(place, str(place + 1), 0, -0.08, ha="right", size=size - 1, color=MUTED)
        top = 1 + 0.07 / height
        axes.text(
            place,
            top,
            str(place + 1),
            transform=axes.get_xaxis_transform(),
            ha="center",
            size=size - 1,
            color=MUTED,
        )
    edges = np.arange(1, count) - 0.5
    axes.hlines(edges, -0.5, count - 0.5, color=PAPER, linewidth=1.5)
    axes.vlines(edges, -0.5, count - 0.5, color=PAPER, linewidth=1.5)
    if count <= _MOST_CELLS_LABELLED:
        for row, column in np.argwhere(~np.isnan(pool.head_to_head)):
            share = percent(pool.head_to_head[row, column])
            axes.text(column, row, share[:-1], ha="center", va="center_baseline", size=9 if count <= 9 else 8)
    _scale(chart)
    return chart


def _shades(shares: Floats) -> Floats:
    """Return an RGBA colour for each score: blue above a half and orange below.

    The colours fade towards an even score, so that they suit both a light page and a dark one.
    """
    colours = np.where((shares > 0.5)[..., None], to_rgb(BLUE), to_rgb(ORANGE))
    strength = np.abs(shares - 0.5)[..., None] * 2
    colours = np.where(strength < 0.01, to_rgb(GREY), colours)
    return np.concatenate([colours, np.nan_to_num(0.1 + 0.55 * strength)], axis=-1)


def _scale(chart: Chart) -> None:
    axes, span = chart.axes, 1.6 / chart.plot_width
    limits = axes.get_xlim(), axes.get_ylim()
    left, right, low, high = (
        0.5 - span / 2,
        0.5 + span / 2,
        -0.3 / chart.plot_height,
        -0.2 / chart.plot_height,
    )
    shades = _shades(np.linspace(0, 1, 11)[None])
    axes.imshow(
        shades,
        extent=(left, right, low, high),
        transform=axes.transAxes,
        aspect="auto",
        interpolation="none",
        clip_on=False,
    )
    for x, text, side in ((left - span / 25, "0%", "right"), (right + span / 25, "100%", "left")):
        axes.text(
            x,
            (low + high) / 2,
            text,
            transform=axes.transAxes,
            ha=side,
            va="center_baseline",
            size=8,
            color=MUTED,
        )
    axes.set(xlim=limits[0], ylim=limits[1])


def history_chart(pool: Pool, history: History) -> Chart | None:
    if len(history.games) < 3:
        return None
    caption = "Elo from the games so far. Lines that still cross are not yet settled."
    chart = LineChart(
        "progress", "Ratings as games accumulate", caption, [each.name for each in pool.players]
    )
    chart.draw(history.games.astype(float), history.elo.T)
    axes = chart.axes
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 2.5, 5, 10]))
    axes.set_xlabel("Games played")
    axes.set_ylabel("Elo")
    return chart
