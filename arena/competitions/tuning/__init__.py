"""A tuning plays an engine against itself at nudged values, then tests the best ones against its defaults."""

from arena.competitions.base import Competition
from arena.competitions.tuning.answer import TuningPresenter
from arena.competitions.tuning.play import TuningPlanner, TuningScheduler

COMPETITION = Competition(
    title="Tuning",
    planner=TuningPlanner,
    scheduler=TuningScheduler,
    presenter=TuningPresenter,
    usual_games=5000,
    advice_for_more_seats="Use `arena sweep`.",
    needs_full_table=False,
    stops_early=True,
    shows_standings=False,
    has_private_answer=True,
)
