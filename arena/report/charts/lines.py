"""Charts with a line for each engine, named at its end."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection

from arena.report.charts.style import GREY, MARKERS, PAPER, SERIES, Chart, label, widest
from arena.stats.games import Floats

_NAME_SIZE = 9
_NAME_PITCH = 0.165
_LEADER = 0.24


class LineChart(Chart):
    """Of more engines than there are colours, a few from first to last are named and the rest are grey."""

    def __init__(self, name: str, title: str, caption: str, names: Sequence[str]) -> None:
        named = np.unique(np.linspace(0, len(names) - 1, len(SERIES)).round()).astype(int).tolist()
        self._labels = {index: label(names[index], _NAME_SIZE, 1.25) for index in named}
        if len(named) < len(names):
            caption += f" Of the {len(names)} engines, {len(named)} are named."
        right = widest(list(self._labels.values()), _NAME_SIZE) + _LEADER + 0.14
        super().__init__(name, title, caption, height=min(max(0.17 * len(names), 2.6), 8.5), right=right)
        self.axes.grid(axis="y")

    def draw(self, x: Floats, lines: Floats, *, marked: bool = False) -> None:
        """`lines` has a row an engine, with NaN where it has no value."""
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
        heights = _spread([end[0] for end in ends], (high - low) * _NAME_PITCH / self.plot_height, high)
        across = [1, 1 + _LEADER / self.plot_width]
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
            self.beside(height, text, 1, _LEADER + 0.1, size=_NAME_SIZE)


def _spread(ascending: list[float], gap: float, top: float) -> list[float]:
    """The heights moved apart until they are `gap` from each other, and none is above `top`."""
    heights = ascending.copy()
    for index in range(1, len(heights)):
        heights[index] = max(heights[index], heights[index - 1] + gap)
    return [min(height, top - gap * (len(heights) - 1 - index)) for index, height in enumerate(heights)]
