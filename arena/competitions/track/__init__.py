"""A track rates a network's checkpoints on the ladder's fixed scale."""

from arena.competitions.base import Competition
from arena.competitions.track.answer import TrackPresenter
from arena.competitions.track.play import USUAL_GAMES, TrackPlanner, TrackScheduler

COMPETITION = Competition(
    title="Tracking",
    planner=TrackPlanner,
    scheduler=TrackScheduler,
    presenter=TrackPresenter,
    usual_games=USUAL_GAMES,
    usual_seed=0,
    advice_for_more_seats="Use `arena run` with one engine.",
    needs_full_table=False,
    shows_standings=False,
)
