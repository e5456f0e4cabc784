"""A knockout plays short matches between engines that are seeded in their order of entry."""

from arena.competitions.base import Competition
from arena.competitions.knockout.answer import KnockoutPresenter
from arena.competitions.knockout.play import KnockoutPlanner, KnockoutScheduler

COMPETITION = Competition(
    title="Knockout",
    command="run",
    planner=KnockoutPlanner,
    scheduler=KnockoutScheduler,
    presenter=KnockoutPresenter,
    usual_games=6,
    advice_for_more_seats="Use --schedule roundrobin.",
    takes_a_class=True,
    shows_standings=False,
)
