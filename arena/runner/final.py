"""The best of one run, as the field of another."""

from datetime import datetime
from pathlib import Path

from msgspec import structs

from arena.bots.ready import ready_again
from arena.bots.snapshots import keep_snapshots
from arena.bots.versions import changed_files
from arena.competitions import competition_of, kind_of
from arena.competitions.open_run import resume_command
from arena.competitions.openings import resolve_openings
from arena.errors import InputError
from arena.games import load_game
from arena.model import Tournament
from arena.runner.backend import require_backend
from arena.runner.resuming import play_stored
from arena.runner.session import Outcome
from arena.runner.signals import on_stop_signal
from arena.runner.tournament import holds_run, new_dated_folder
from arena.settings.options import Settings
from arena.store.writer import RunWriter
from arena.text import printable


def play_final(source: Path, top: int, settings: Settings) -> Outcome:
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    settings = structs.replace(settings.seeded(), schedule=settings.schedule or "knockout")
    results = load_results(source)
    earlier = results.tournament
    assert earlier
    game, kind = load_game(earlier.conditions.game), kind_of(settings)
    if game.seats != 2:
        raise InputError(f"a final needs two seats, and {game.spec} has {game.seats}.")
    standings = compute_standings(results)
    rivals = {engine.name: engine for engine in competition_of(earlier).contestants()}
    engines = [
        rivals[each.name] for pool in standings.pools[:1] for each in pool.players if each.name in rivals
    ][:top]
    if len(engines) < 2:
        raise InputError(f"a final needs two rated bots, and {source} has {len(engines)}.")
    if settings.out and holds_run(settings.out):
        raise InputError(f"{settings.out} already holds a run. To finish it: {resume_command(settings.out)}")
    require_backend(settings)
    keep_snapshots(engines, source)
    for engine in engines:
        if not engine.recipe.snapshot and changed_files(engine):
            raise InputError(
                f"The files of {printable(engine.name)} have changed since it qualified. Put them back."
            )
    run = Tournament(
        conditions=structs.replace(earlier.conditions, seed=settings.seed),
        engines=tuple(structs.replace(engine, seed_name="") for engine in engines),
        games=settings.games or kind.usual_games,
        limit=earlier.limit,
        schedule=kind.schedule,
        openings=resolve_openings(settings.openings or earlier.openings, game),
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    with on_stop_signal():
        run = competition_of(ready_again(run)).begun()
        with RunWriter.create(settings.out or new_dated_folder(), run) as writer:
            return play_stored(writer, settings)
