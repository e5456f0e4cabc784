"""A marking plays each person's bot against fixed opponents, and turns its scores into a mark."""

from arena.competitions.base import Competition
from arena.competitions.marking.answer import MarkingPresenter
from arena.competitions.marking.plan import USUAL_GAMES, MarkingPlanner
from arena.competitions.marking.play import MarkingScheduler

COMPETITION = Competition(
    title="Marking",
    planner=MarkingPlanner,
    scheduler=MarkingScheduler,
    presenter=MarkingPresenter,
    usual_games=USUAL_GAMES,
    advice_for_more_seats="Use `arena run` with --schedule gauntlet.",
    takes_a_class=True,
    needs_full_table=False,
    stops_early=True,
    shows_standings=False,
    has_private_answer=True,
    has_private_results=True,
)
