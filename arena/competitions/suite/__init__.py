"""A suite sets engines positions whose right moves are known, and counts their right answers."""

from arena.competitions.base import Competition
from arena.competitions.suite.answer import SuitePresenter
from arena.competitions.suite.play import SuitePlanner, SuiteScheduler

COMPETITION = Competition(
    title="Suite",
    planner=SuitePlanner,
    scheduler=SuiteScheduler,
    presenter=SuitePresenter,
    usual_games=1,
    usual_seed=0,
    takes_a_class=True,
    needs_full_table=False,
    shows_standings=False,
)
