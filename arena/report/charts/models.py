"""The chart of the models' ratings against the tokens that they spend."""

from collections.abc import Sequence
from typing import Any

from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from arena.analysis.answer import OPEN_DOT
from arena.analysis.models import Model
from arena.analysis.standings import Pool
from arena.report import wording
from arena.report.charts.ratings import LEADER, MOST_ROWS, NAME_PITCH, NAME_SIZE, spread, top_rows
from arena.report.charts.style import GREY, INK, MARKERS, MUTED, PAPER, SERIES, Chart, label, labels, widest

_MOST_REFERENCES = 8
_DASHES = (0, (4, 3))


def tokens_chart(pool: Pool, models: Sequence[Model]) -> Chart | None:
    """Draw the pool's `models`. They are named in the margin, where no name can cover a dot or another."""
    if not models:
        return None
    paying = {model.player.name for model in models}
    others = [player for player in pool.players if player.name not in paying]
    others = others if len(others) <= _MOST_REFERENCES else []
    caption = "Each dot is a model"
    caption += ", and its bar the 95% interval." if any(each.player.interval for each in models) else "."
    if any(pool.is_unsure(model.player) for model in models):
        caption += f" {OPEN_DOT}"
    if others:
        caption += " A dashed line is an engine that pays for no answers."
    caption += top_rows(len(models))
    models = models[:MOST_ROWS]
    players = [*(model.player for model in models), *others]
    names = labels([player.name for player in players], NAME_SIZE, 1.8)
    height = max(NAME_PITCH * (len(players) + 8), 2.8)
    right = widest(names, NAME_SIZE) + LEADER + 0.14
    chart = Chart("tokens", "Elo against tokens", caption, height=height, left=0.65, right=right)
    axes = chart.axes
    _scale_tokens(chart, [model.tokens_a_game for model in models])
    ends = [player.elo for player in players]
    ends += [end for model in models for end in model.player.interval or ()]
    spare = max(0.07 * (max(ends) - min(ends)), 25)
    low, high = axes.set_ylim(min(ends) - spare, max(ends) + spare)
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.set_ylabel(label(f"Elo ({wording.zero_point(pool, wording.ROUGHLY)})", room=height))
    axes.grid(axis="x")

    order = sorted(range(len(players)), key=lambda at: (players[at].elo, -at))
    ratings, gap = [players[at].elo for at in order], (high - low) * NAME_PITCH / height
    # Pushing the names up and pushing them down, by halves, keeps each near its own rating.
    ups, downs = spread(ratings, gap, high), spread([-elo for elo in reversed(ratings)], gap, -low)
    heights = [(up - down) / 2 for up, down in zip(ups, reversed(downs), strict=True)]
    margin: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "clip_on": False}
    across = [1, 1 + LEADER / chart.plot_width]
    for at, level in zip(order, heights, strict=True):
        player, is_model = players[at], at < len(models)
        chart.beside(level, names[at], 1, LEADER + 0.1, size=NAME_SIZE, color=INK if is_model else MUTED)
        if not is_model:
            axes.plot([0, *across], [player.elo, player.elo, level], color=GREY, lw=1, ls=_DASHES, **margin)
            continue
        tokens, colour = models[at].tokens_a_game, SERIES[at % len(SERIES)]
        marker = MARKERS[(at + at // len(SERIES)) % len(MARKERS)]
        dot: dict[str, Any] = {
            "marker": marker,
            "ms": 6.5,
            "mec": colour,
            "mfc": PAPER if pool.is_unsure(player) else colour,
        }
        if player.interval:
            axes.vlines(tokens, *player.interval, color=colour, linewidth=5, alpha=0.28)
        axes.hlines(player.elo, tokens, axes.get_xlim()[1], color=colour, linewidth=0.6, alpha=0.45)
        axes.plot(tokens, player.elo, zorder=3, **dot)
        dot["ms"] = 4.5
        axes.plot(across, [player.elo, level], color=colour, lw=0.6, markevery=[1], **dot, **margin)
    return chart


def _scale_tokens(chart: Chart, tokens: Sequence[float]) -> None:
    """Lay out the axis of tokens. It is logarithmic if they differ tenfold, as when a model reasons."""
    axes, least, most = chart.axes, min(tokens), max(tokens)
    if least >= 1 and most >= 10 * least:
        axes.set_xscale("log")
        spare = (most / least) ** 0.1
        axes.set_xlim(least / spare, most * spare)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if most < 1000 * least else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlabel("Tokens a game (log scale)")
    else:
        most = max(most, 4)
        axes.set_xlim(-0.04 * most, 1.15 * most)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True))
        axes.set_xlabel("Tokens a game")
    axes.xaxis.set_major_formatter(FuncFormatter(_in_brief))


def _in_brief(tokens: float, _position: int) -> str:
    size, unit = (1e6, "M") if tokens >= 1e6 else (1e3, "k") if tokens >= 1e3 else (1, "")
    return f"{tokens / size:g}{unit}"
