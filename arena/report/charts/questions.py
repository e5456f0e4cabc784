"""The charts that answer `arena compare` and `arena sweep`."""

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from arena.analysis.comparison import Comparison
from arena.analysis.sweep import Curve
from arena.report.charts.style import BLUE, GREY, MUTED, ORANGE, PAPER, Chart, label, text_width, widest
from arena.text import printable

_MOST_POINTS = 2000


def llr_chart(comparison: Comparison) -> Chart | None:
    if not comparison.path:
        return None
    caption = "The log-likelihood ratio after each pair of games. A bound ends the test."
    chart = Chart("llr", "The path of the test", caption, height=2.8, right=0.2)
    axes, path = chart.axes, np.array([0, *comparison.path])
    pairs = np.unique(np.linspace(0, len(path) - 1, _MOST_POINTS).round().astype(int))
    spare = (comparison.upper - comparison.lower) * 0.14
    bottom, top = min(path.min(), comparison.lower) - spare, max(path.max(), comparison.upper) + spare
    for bound, edge, colour, verdict in (
        (comparison.upper, top, BLUE, "Stronger"),
        (comparison.lower, bottom, ORANGE, "Not stronger"),
    ):
        axes.axhspan(bound, edge, color=colour, alpha=0.1, lw=0)
        axes.axhline(bound, color=colour, lw=1, ls=(0, (4, 3)))
        chart.beside((bound + edge) / 2, verdict, 0, 0.1, color=colour, weight="bold")
    axes.axhline(0, color=GREY, lw=0.7)
    axes.plot(2 * pairs, path[pairs], color=BLUE, lw=1.6, marker="o", markevery=[-1], ms=8, mec=PAPER)
    axes.set(xlim=(0, 2 * pairs[-1] * 1.03), ylim=(bottom, top), xlabel="Games played")
    bounds = [comparison.lower, 0, comparison.upper]
    axes.set_yticks(
        bounds, [f"{bound:.2f}".replace("-", "\N{MINUS SIGN}") if bound else "0" for bound in bounds]
    )
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return chart


def sweep_chart(curve: Curve) -> Chart:
    key, players = printable(curve.key, 40), [point.player for point in curve.points]
    caption = "Elo at each value, with its 95% interval."
    if any(player.rough for player in players):
        caption += " An open dot is rough: the games are too one-sided."
    chart = Chart("sweep", f"Rating against {key}", caption, height=2.8, right=0.2)
    axes, ordered = chart.axes, curve.points[0].number is not None
    x = np.array([point.number for point in curve.points] if ordered else range(len(players)), float)
    x = np.log2(x) if curve.is_budget else x
    elo, low, high = np.array([(each.elo, *(each.interval or (None, None))) for each in players], float).T
    rough = np.array([player.rough for player in players])
    axes.vlines(x, low, high, color=BLUE, lw=7, alpha=0.28)
    if ordered:
        axes.plot(x, elo, color=BLUE, lw=1.6)
    for chosen, face in ((~rough, BLUE), (rough, PAPER)):
        axes.plot(x[chosen], elo[chosen], "o", ms=6.5, mec=BLUE, mfc=face, mew=1.3)
    axes.margins(0.08)
    left, right = axes.get_xlim()
    ticks: dict[float, str] = {}
    for at, point in zip(x, curve.points, strict=True):
        text = label(point.value, room=0.9)
        room = (
            (widest([text, *list(ticks.values())[-1:]]) + text_width("n")) / chart.plot_width * (right - left)
        )
        if not ticks or at - max(ticks) >= room:
            ticks[at] = text
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 2.5, 5, 10]))
    axes.grid(axis="y")
    axes.set_xlabel(f"{key}, on a logarithmic scale" if curve.is_budget else key, color=MUTED)
    return chart
