"""The charts of one pool. Call them inside `chart_style()`."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.analysis.standings import Pool
from arena.report import wording
from arena.report.chart_style import BLUE, FAINT, GREY, INK, LOSS_TO_WIN, ORANGE, label, new_chart

_MOST_ROWS = 200
_MOST_CELLS_LABELLED = 20
_MOST_NAMES_ON_MAP = 70


def ratings_chart(pool: Pool, caption: str) -> Figure:
    players = pool.players[:_MOST_ROWS]
    title = "Ratings" if players == pool.players else f"Ratings of the top {len(players)}"
    if any(player.low is not None for player in players):
        title += ", with 95% intervals"
    row_height = 0.36 if len(players) <= 20 else 0.2
    figure, axes = new_chart(6, row_height * (len(players) + 0.4), title, caption)
    bounded = [(row, player.low, player.high) for row, player in enumerate(players) if player.low is not None]
    if bounded:
        rows, lows, highs = zip(*bounded, strict=True)
        axes.hlines(rows, lows, highs, color=BLUE, linewidth=3, alpha=0.45)
    for rough, edge, face in ((False, BLUE, BLUE), (True, ORANGE, "white")):
        rows_drawn = [row for row, player in enumerate(players) if player.rough == rough]
        ratings = [players[row].elo for row in rows_drawn]
        axes.scatter(ratings, rows_drawn, s=45, edgecolors=edge, facecolors=face, linewidths=1.5, zorder=3)
    for row, player in enumerate(players):
        interval = wording.interval(player)
        for text, offset, side, colour in (
            (wording.rating(player), 46, "right", INK),
            ("" if interval == wording.MISSING else interval, 56, "left", GREY),
        ):
            axes.annotate(
                text,
                (1, row),
                (offset, 0),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                ha=side,
                va="center",
                color=colour,
            )
    left, right = axes.get_xlim()
    spare = max(50 - (right - left), 0) / 2
    axes.set_xlim(left - spare, right + spare)
    axes.set_ylim(len(players) - 0.3, -0.7)
    axes.set_yticks(range(len(players)), [label(player.name) for player in players])
    axes.set_xlabel(f"Elo ({wording.zero_point(pool)})")
    axes.grid()
    return figure


def head_to_head_chart(pool: Pool, caption: str) -> Figure:
    count = len(pool.players)
    side = min(max(0.55 * count, 2.6), 11)
    figure, axes = new_chart(side, side, "Head to head", caption)
    colours = LOSS_TO_WIN.with_extremes(bad=FAINT)
    image = axes.imshow(pool.head_to_head, cmap=colours, vmin=0, vmax=1, interpolation="none")
    if count <= _MOST_NAMES_ON_MAP:
        names = [label(player.name) for player in pool.players]
        size = 10 if count <= 40 else 8
        axes.set_xticks(range(count), names, rotation=45, ha="right", rotation_mode="anchor", size=size)
        axes.set_yticks(range(count), names, size=size)
        edges = np.arange(count + 1) - 0.5
        axes.hlines(edges, edges[0], edges[-1], color="white", linewidth=1.2)
        axes.vlines(edges, edges[0], edges[-1], color="white", linewidth=1.2)
    else:
        places = [1, *range(20, count + 1, 20 * (count // 400 + 1))]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([place - 1 for place in places], [str(place) for place in places])
            axis.set_label_text("Place in the standings")
    if count <= _MOST_CELLS_LABELLED:
        for row, column in np.argwhere(~np.isnan(pool.head_to_head)):
            share = pool.head_to_head[row, column]
            colour = "white" if abs(share - 0.5) > 0.4 else INK
            axes.text(column, row, wording.percent(share), ha="center", va="center", color=colour, size=9)
    scale = figure.add_axes((1 + 0.2 / side, 0, 0.16 / side, 1))
    bar = figure.colorbar(image, scale, format=PercentFormatter(1), ticks=[0, 0.25, 0.5, 0.75, 1])
    bar.set_label(wording.head_to_head(pool).capitalize().replace(" that it", "\nthat it"), size=9)
    scale.spines[:].set_visible(False)
    return figure
