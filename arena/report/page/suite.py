"""This module renders `report.html` for a suite of positions, which has answers and no games."""

from arena.report.contents import Contents
from arena.report.page import render, setup

_MOST_MISSES = 5000
"""How many misses the page lists for all its engines together, which keeps it to about a megabyte."""


def render_suite_page(contents: Contents) -> str:
    run = contents.results.tournament
    assert run
    return render(
        "suite.html",
        [engine.name for engine in run.engines],
        None,
        [],
        run=run,
        finding=contents.finding,
        misses_each=max(_MOST_MISSES // len(run.engines), 1),
        title=setup.title(contents),
        origins=setup.origins(contents),
        entrants=[setup.Entrant(each.name, each, str(each.limit), each.version) for each in run.engines],
    )
