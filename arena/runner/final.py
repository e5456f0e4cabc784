"""A final is a new run between the best entrants of an earlier one."""

from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import structs

from arena.bots import changed_files, has_new_play, keep_snapshots, ready_again
from arena.competitions import competition_of, planner_of
from arena.competitions.admission import admit
from arena.competitions.open_run import Spectator, resume_command
from arena.competitions.openings import resolve_openings
from arena.errors import InputError
from arena.games import load_game
from arena.model import Engine, Tournament
from arena.model.engine import NOT_ADMITTED
from arena.model.kinds import Contest
from arena.model.roles import Player
from arena.runner.changed_files import describe_change
from arena.runner.session import Outcome
from arena.runner.tournament import holds_run, start_or_finish
from arena.settings.options import Settings
from arena.store.reader import RunReader
from arena.text import listed, printable


def play_final(source: Path, top: int, settings: Settings, spectator: Spectator | None = None) -> Outcome:
    """Play the `top` best of the run in `source`. If `out` already holds that very final, finish it."""
    settings = structs.replace(settings, schedule=settings.schedule or "knockout")
    return start_or_finish(settings, partial(_plan, source, top), spectator)


def _plan(source: Path, top: int, settings: Settings) -> Tournament:
    earlier, ranked = _rank_entrants(source)
    finalists, game = ranked[:top], load_game(earlier.conditions.game)
    if isinstance(earlier.kind, Contest) and settings.out and holds_run(settings.out):
        finalists = _as_first_seeded(finalists, settings.out)
    keep_snapshots(finalists, source)
    for engine in finalists:
        if not engine.recipe.snapshot and changed_files(engine):
            raise InputError(f"{describe_change(engine)}. Put back the files with which it qualified.")
        if has_new_play(engine, game.spec):
            raise InputError(f"{printable(engine.name)} has played otherwise since the arena was upgraded.")
    run = Tournament(
        conditions=structs.replace(earlier.conditions, seed=settings.with_seed().seed),
        engines=(),
        games=settings.games or competition_of(settings.kind).usual_games,
        seats=game.seats,
        limit=earlier.limit,
        kind=settings.kind,
        openings=resolve_openings(settings.openings or earlier.openings, game),
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    entering = (structs.replace(each, id=NOT_ADMITTED, role=Player(), seed_name="") for each in finalists)
    return planner_of(ready_again(admit(run, entering))).begin()


def _as_first_seeded(finalists: list[Engine], out: Path) -> list[Engine]:
    """Return the finalists in the order of the final in `out`, if it has the same names.

    A contest's standings go on moving, and that must not keep a stopped final from being finished.
    """
    with RunReader(out, check=False) as reader:
        seeded = [engine.name for engine in reader.tournament.engines]
    by_name = {engine.name: engine for engine in finalists}
    return [by_name[name] for name in seeded] if by_name.keys() == set(seeded) else finalists


def _rank_entrants(source: Path) -> tuple[Tournament, list[Engine]]:
    """Return the run and those who may qualify from it, best first.

    Refuse it if one of them has no rating.
    """
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    results = load_results(source)
    run = results.tournament
    assert run
    if (game := load_game(run.conditions.game)).seats != 2:
        raise InputError(f"a final needs two seats, and {game.spec} has {game.seats}.")
    waiting = {engine.name: engine for engine in planner_of(run).contestants()}
    rated = [player.name for pool in compute_standings(results).pools[:1] for player in pool.players]
    ranked = [waiting.pop(name) for name in rated if name in waiting]
    if waiting:
        raise InputError(
            f"{source} has no rating yet that places {listed(list(waiting))} among the rest. Let it play on "
            f"first: {resume_command(source)}"
        )
    if len(ranked) < 2:
        raise InputError(f"a final needs two rated bots, and {source} has {len(ranked)}.")
    return run, ranked
