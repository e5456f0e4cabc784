"""A sweep rates one engine at each value of a limit or an option."""

from dataclasses import replace

from arena.competitions import round_robin
from arena.competitions.sweep.answer import SweepPresenter
from arena.competitions.sweep.play import SweepPlanner, make_scheduler

COMPETITION = replace(
    round_robin.COMPETITION,
    title="Sweep",
    command="sweep",
    planner=SweepPlanner,
    scheduler=make_scheduler,
    presenter=SweepPresenter,
)
