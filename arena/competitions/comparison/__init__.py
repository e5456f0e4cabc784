"""A comparison plays two engines until a sequential test says whether the new one is stronger."""

from arena.competitions.base import Competition
from arena.competitions.comparison.answer import ComparisonPresenter
from arena.competitions.comparison.play import ComparisonPlanner, ComparisonScheduler

COMPETITION = Competition(
    title="Comparison",
    command="compare",
    planner=ComparisonPlanner,
    scheduler=ComparisonScheduler,
    presenter=ComparisonPresenter,
    usual_games=4000,  # The default test seldom needs half as many.
    advice_for_more_seats="Use `arena run` with both engines and some opponents.",
    stops_early=True,
    shows_standings=False,
)
