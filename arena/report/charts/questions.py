"""The charts that go with a competition's answer."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from arena.analysis.answer import Plot, Series
from arena.report.charts.style import (
    BLUE,
    GREY,
    MUTED,
    ORANGE,
    PAPER,
    WIDTH,
    Chart,
    labels,
    text_width,
    widest,
)

_MOST_POINTS = 2000


def plot_chart(plot: Plot, width: float = WIDTH) -> Chart:
    has_legend = any(series.label for series in plot.series)
    above = 0.35 if has_legend else 0.1
    chart = Chart(
        plot.name, plot.title, plot.caption, width=width, height=2.8, left=0.7, right=0.2, above=above
    )
    axes = chart.axes
    for series in plot.series:
        _draw(chart, series)
    axes.margins(0.04 if plot.bounds else 0.08)
    axes.set_xlabel(plot.x_label, color=MUTED)
    axes.set_ylabel(plot.y_label, color=MUTED)
    if plot.ticks:
        _label_ticks(chart, plot.ticks)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if plot.bounds:
        _shade(chart, plot)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 2.5, 5, 10]))
        axes.grid(axis="y")
    if has_legend:
        axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1.02), borderaxespad=0, borderpad=0)
    return chart


def _draw(chart: Chart, series: Series) -> None:
    kept = np.unique(np.linspace(0, len(series.x) - 1, _MOST_POINTS).round().astype(int))
    axes, x, y = chart.axes, np.array(series.x, float)[kept], np.array(series.y, float)[kept]
    if series.style == "line":
        axes.plot(x, y, color=BLUE, lw=1.6, marker="o", markevery=[-1], ms=8, mec=PAPER, label=series.label)
    elif series.style == "trail":
        axes.plot(x, y, color=BLUE, lw=1.6, label=series.label)
    elif series.style in ("fit", "level"):
        axes.plot(x, y, color=ORANGE, lw=1.3, ls=(0, (4, 3)), label=series.label)
        if series.style == "level":
            axes.plot(x[-1], y[-1], "o", color=ORANGE, ms=8, mec=PAPER)
    else:
        low, high = np.array([each or (None, None) for each in series.intervals], float)[kept].T
        axes.vlines(x, low, high, color=BLUE, lw=min(7, 300 / len(x)), alpha=0.28)
        axes.plot(x, y, color=BLUE, lw=1.6 if series.style == "joined" else 0)
        hollow = np.array(series.hollow)[kept]
        for chosen, face in ((~hollow, BLUE), (hollow, PAPER)):
            axes.plot(x[chosen], y[chosen], "o", ms=6.5, mec=BLUE, mfc=face, mew=1.3)


def _label_ticks(chart: Chart, wanted: Sequence[tuple[float, str]]) -> None:
    """Label the x axis with as many of the `wanted` ticks, each (position, text), as there is room for."""
    left, right = chart.axes.get_xlim()
    ticks: dict[float, str] = {}
    for (at, _), text in zip(wanted, labels([value for _, value in wanted], room=0.9), strict=True):
        room = (
            (widest([text, *list(ticks.values())[-1:]]) + text_width("n")) / chart.plot_width * (right - left)
        )
        if not ticks or at - max(ticks) >= room:
            ticks[at] = text
    chart.axes.set_xticks(list(ticks), list(ticks.values()))


def _shade(chart: Chart, plot: Plot) -> None:
    axes, path, ((lower, _), (upper, _)) = chart.axes, plot.series[0].y, plot.bounds
    spare = (upper - lower) * 0.14
    edges = min(*path, lower) - spare, max(*path, upper) + spare
    for (bound, verdict), edge, colour in zip(plot.bounds, edges, (ORANGE, BLUE), strict=True):
        axes.axhspan(bound, edge, color=colour, alpha=0.1, lw=0)
        axes.axhline(bound, color=colour, lw=1, ls=(0, (4, 3)))
        chart.beside((bound + edge) / 2, verdict, 0, 0.1, color=colour, weight="bold")
    axes.axhline(0, color=GREY, lw=0.7)
    axes.set(xlim=(0, None), ylim=edges)
    axes.set_yticks([lower, 0, upper], [f"\N{MINUS SIGN}{-lower:.2f}", "0", f"{upper:.2f}"])
