"""The adaptive schedule: one round robin, then stages that each follow from the results before them."""

from collections.abc import Callable
from math import comb

from arena.model import Stage
from arena.plan.schedule import Schedule, rounds_for
from arena.runner.session import Outcome, Session


def play_adaptive(session: Session, announce: Callable[[int], None]) -> Outcome:
    """Plays as many games in all as a round robin of the same length would."""
    tournament = session.tournament
    active = [index for index in range(len(tournament.engines)) if index not in tournament.retired]
    retired = set(tournament.retired)
    budget = 2 * rounds_for(tournament.games, 2) * comb(len(active), 2)
    spent = sum(retired.isdisjoint(players) for _, _, players, *_ in session.writer.outcomes())
    scheduled = session.outcome().unplayed
    announce(max(budget - spent, scheduled))
    session.play()
    pairs_left = (budget - spent - scheduled) // 2
    # A stage is chosen only once every earlier game is in, so the order in which they end cannot matter.
    while pairs_left > 0 and not session.outcome().unplayed:
        stage = _next_stage(session, active, pairs_left)
        session.add_stage(stage)
        pairs_left -= session.outcome().unplayed // 2
        session.play()
    return session.outcome()


def _next_stage(session: Session, active: list[int], pairs_left: int) -> Stage:
    from arena.stats.adaptive import next_step
    from arena.store.results import load_results

    step = next_step(load_results(session.folder).games, active, pairs_left)
    done = Schedule(session.tournament, 2).rounds
    return Stage(
        first_round=done + 1,
        last_round=done + step.rounds,
        engines=len(session.tournament.engines),
        tables=step.tables,
    )
