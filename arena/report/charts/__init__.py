"""The charts of a report, drawn with matplotlib."""

from collections.abc import Iterator
from dataclasses import replace

from arena.analysis.history import rating_history
from arena.analysis.models import models_in
from arena.report import wording
from arena.report.charts.models import tokens_chart
from arena.report.charts.play import accuracy_chart, endings_chart, lengths_chart, seats_chart, times_chart
from arena.report.charts.questions import plot_chart
from arena.report.charts.ratings import head_to_head_chart, history_chart, ratings_chart
from arena.report.charts.style import WIDE, Chart, Picture, chart_style, markup_of, picture_of
from arena.report.contents import Contents

NAMES = (
    "llr",
    "sweep",
    "track",
    r"option-\d+",
    "ratings",
    "head-to-head",
    "progress",
    "tokens",
    "seats",
    "times",
    "accuracy",
    "lengths",
    "endings",
)
_MOST_POOLS_DRAWN = 10


def draw_charts(contents: Contents) -> list[Picture]:
    """Draw every chart of a report, leaving out those for which the games give nothing to show."""
    pictures: list[Picture] = []
    if not contents.standings.pools:
        return pictures
    standings = contents.standings
    words = [*contents.results.names, standings.game, standings.openings, *standings.limits]
    words += [str(plot._replace(series=())) for plot in contents.finding.plots]
    with chart_style(only_ascii="".join(words).isascii()):
        for chart, games in _charts(contents):
            if chart:
                chart.footer(wording.conditions_of(contents.standings, games))
                pictures.append(picture_of(chart))
        # The answer's plots come first.
        for at, plot in enumerate(contents.finding.plots):
            if plot.leads:
                wide = plot_chart(plot._replace(name=f"{plot.name}-wide"), WIDE)
                pictures[at] = replace(pictures[at], inline_wide=markup_of(wide))
    return pictures


def _charts(contents: Contents) -> Iterator[tuple[Chart | None, int]]:
    """Yield each chart, or None for one with nothing to show, with the number of games behind it."""
    breakdown, survey = contents.breakdown, contents.survey
    models = models_in(contents.standings, survey.bills, survey.accuracy)
    for plot in contents.finding.plots:
        yield plot_chart(plot), plot.games or breakdown.games
    for number, pool in enumerate(contents.standings.pools[:_MOST_POOLS_DRAWN], 1):
        history = rating_history(contents.results, pool)
        tokens = tokens_chart(pool, [model for model in models if model.pool == number - 1])
        for chart in (ratings_chart(pool), head_to_head_chart(pool), history_chart(pool, history), tokens):
            if chart and number > 1:
                chart.name += f"-pool{number}"
                chart.title += f", pool {number}"
            yield chart, pool.games
    for chart in (
        seats_chart(breakdown),
        times_chart(breakdown, survey),
        accuracy_chart(breakdown, survey),
        lengths_chart(breakdown, survey, contents.results.games.culprit > 0),
        endings_chart(breakdown),
    ):
        yield chart, breakdown.games
