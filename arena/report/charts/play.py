"""The charts of how the games went: results by seat, lengths, move times, accuracy and endings."""

import math

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter, StrMethodFormatter

from arena.analysis.accuracy import STAGES
from arena.analysis.breakdown import Breakdown
from arena.analysis.survey import Survey
from arena.model import FORFEITS
from arena.report import wording
from arena.report.charts.ratings import MOST_ROWS, LineChart, top_rows
from arena.report.charts.style import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    MUTED,
    PAPER,
    SEAT_COLOURS,
    Chart,
    RowChart,
    widest,
)
from arena.stats.games import Flags
from arena.text import percent

_MOST_BARS = 60
_SHORTEST_SHOWN_MS = 0.01


def seats_chart(breakdown: Breakdown) -> Chart:
    games, points = breakdown.by_seat.sum(axis=2), breakdown.seat_points
    games, points = (np.vstack([table.sum(axis=0), table[:MOST_ROWS]]) for table in (games, points))
    scores = points / np.where(games > 0, games, np.nan)
    names = ["All engines", *(player.name for player in breakdown.players[:MOST_ROWS])]
    caption = "The share of the points taken from each seat." + top_rows(len(breakdown.players))
    chart = RowChart("seats", "Results by seat", caption, names, right=0.22, above=0.35)
    axes, rows = chart.axes, np.arange(len(names))
    axes.axhspan(-0.5, 0.5, color=GREY, alpha=0.16, lw=0)
    axes.hlines(rows, np.nanmin(scores, axis=1), np.nanmax(scores, axis=1), color=GREY, lw=2)
    seats = list(zip(wording.SEATS[: scores.shape[1]], SEAT_COLOURS, MARKERS, strict=False))
    for seat, (_, colour, marker) in enumerate(seats):
        size = chart.mark_size + (2 if seat == 0 else -0.5)
        axes.plot(scores[:, seat], rows, marker, color=colour, ms=size, mec=PAPER, mew=0.7)
    chart.key([(f"Moving {seat}", colour, marker) for seat, colour, marker in seats])
    axes.set_xlim(-0.03, 1.03)
    axes.set_xticks(np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("Score")
    return chart


def lengths_chart(breakdown: Breakdown, survey: Survey, forfeited: Flags) -> Chart | None:
    known = survey.lengths > 0
    if not known.any():
        return None
    lengths, winner = survey.lengths[known], breakdown.winner[known]
    shortest, longest = int(lengths.min()), int(lengths.max())
    step = (longest - shortest) // _MOST_BARS + 1
    bins = (lengths - shortest) // step
    caption = f"Games by their number of moves, with the opening. The median is {np.median(lengths):,.0f}."
    chart = Chart("lengths", "Game length", caption, height=2.2, left=0.55, above=0.35)
    axes = chart.axes
    starts = shortest - 0.5 + step * np.arange(bins.max() + 1)
    # One outline a colour, with gaps between the bars, draws far faster than a patch a bar.
    edges = (starts[:, None] + np.array([0.08, 0.92]) * step).ravel()
    seats = breakdown.by_seat.shape[1]
    kinds = [
        (seat + 1, f"{wording.SEATS[seat].capitalize()} won", SEAT_COLOURS[seat]) for seat in range(seats)
    ]
    # A forfeit cuts a game short, so its length is not that of a win.
    winner = np.where(forfeited[known], -1, winner)
    kinds += [(0, wording.ENDINGS["draw"], GREY), (-1, "Forfeited", MUTED)]
    kinds = [kind for kind in kinds if (winner == kind[0]).any()]
    below = np.zeros(len(edges) - 1)
    for seat, _, colour in kinds:
        above = below.copy()
        above[::2] += np.bincount(bins[winner == seat], minlength=len(starts))
        axes.stairs(above, edges, baseline=below, fill=True, color=colour, lw=0)
        below = above
    chart.key([(text, colour, "s") for _, text, colour in kinds])
    spare = max(12 - (longest - shortest), 1) / 2
    axes.set_xlim(max(edges[0] - spare, 0), edges[-1] + spare)
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y")
    axes.set_xlabel("Moves")
    return chart


def times_chart(breakdown: Breakdown, survey: Survey) -> Chart | None:
    timed = [
        (player.name, used) for player, used in zip(breakdown.players, survey.times, strict=True) if used
    ]
    if not timed:
        return None
    caption = (
        "The dot and the figure are the median. The bar holds half of the moves and the line 90%; "
        f"the tick is the longest.{top_rows(len(timed))}"
    )
    names, times = zip(*timed[:MOST_ROWS], strict=True)
    medians = [wording.duration(used.median) for used in times]
    right = widest(medians) + 0.25
    chart = RowChart("times", "Time per move", caption, names, right=right)
    axes, rows = chart.axes, range(len(names))
    spans = [
        (each.low, each.lower_quartile, each.median, each.upper_quartile, each.high, each.longest)
        for each in times
    ]
    low, lower, median, upper, high, longest = np.maximum(spans, _SHORTEST_SHOWN_MS).T
    # Plotted as powers of ten, since a logarithmic axis works out ticks that are never shown.
    low, lower, median, upper, high, longest = np.log10([low, lower, median, upper, high, longest])
    axes.hlines(rows, low, high, color=BLUE, lw=1.1)
    axes.hlines(rows, lower, upper, color=BLUE, lw=chart.mark_size, alpha=0.28)
    axes.plot(median, rows, "o", color=BLUE, ms=chart.mark_size - 0.5)
    axes.plot(longest, rows, "|", color=INK, ms=chart.mark_size + 1, mew=1.1)
    for row, text in enumerate(medians):
        chart.beside(row, text, 1, right, ha="right", size=chart.text_size)
    first, last = math.floor(low.min()), math.floor(longest.max()) + 1
    axes.set_xticks(range(first, last + 1, (last - first) // 5 + 1))
    axes.set_xlim(first - 0.06, last + 0.06)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda power, _: f"{10.0**power:g} ms" if power < 3 else f"{10.0 ** (power - 3):g} s")
    )
    axes.set_xlabel("Time, on a logarithmic scale")
    return chart


def accuracy_chart(breakdown: Breakdown, survey: Survey) -> Chart | None:
    if (accuracy := survey.accuracy) is None or not accuracy.is_exact:
        return None
    judged = [place for place, engine in enumerate(accuracy.engines) if engine.total.critical]
    if not judged:
        return None
    caption = "Where some move would have given away a win or a draw, how often the engine avoided it."
    names = [breakdown.players[place].name for place in judged]
    chart = LineChart("accuracy", "Accuracy by stage of the game", caption, names)
    shares = np.array(
        [[stage.accuracy for stage in accuracy.engines[place].stages] for place in judged], float
    )
    chart.draw(np.arange(len(STAGES), dtype=float), shares, marked=True)
    stages = zip(STAGES, accuracy.stage_labels, strict=True)
    axes = chart.axes
    axes.set_xticks(range(len(STAGES)), [f"{stage.capitalize()}\nmoves {moves}" for stage, moves in stages])
    axes.set_xlim(left=-0.15)
    low, high = axes.get_ylim()
    step = 10 if high - low > 0.3 else 5 if high - low > 0.12 else 1
    axes.set_yticks([share / 100 for share in range(0, 101, step) if low <= share / 100 <= high])
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return chart


def endings_chart(breakdown: Breakdown) -> Chart:
    endings = breakdown.endings
    bars = [
        (f"{wording.SEATS[seat].capitalize()} seat won", wins, SEAT_COLOURS[seat])
        for seat, wins in enumerate(breakdown.seat_wins)
    ]
    bars.append((wording.ENDINGS["draw"], endings["draw"], GREY))
    forfeits = [(wording.ENDINGS[kind], endings[kind], MUTED) for kind in FORFEITS if endings[kind]]
    caption = "Wins on the board, draws, and then forfeits by kind." if forfeits else "No game was forfeited."
    names, counts, colours = zip(*bars, *forfeits, strict=True)
    figures = [f"{count:,}" for count in counts]
    right = widest(figures) + 0.75
    chart = RowChart("endings", "How games ended", caption, names, right=right)
    shares = np.array(counts) / breakdown.games
    chart.axes.barh(range(len(names)), shares, 0.56, color=colours)
    for row, (figure, share) in enumerate(zip(figures, shares, strict=True)):
        chart.beside(row, figure, 1, right - 0.55, ha="right")
        chart.beside(row, percent(share, 1), 1, right, ha="right", color=MUTED)
    chart.axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    chart.axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    chart.axes.set_xlabel("Share of the games")
    return chart
