"""Playing a run and reporting it: what the commands and `arena.run` share."""

import os
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from arena.competitions import competition_of
from arena.competitions.open_run import resume_command
from arena.competitions.track import Track
from arena.competitions.tuning import Tuning
from arena.errors import ArenaError, InputError, missing_extra
from arena.games import load_game
from arena.runner import tournament
from arena.runner.session import Outcome
from arena.settings.options import Settings, load_settings
from arena.store.reader import RunReader
from arena.terminal import say
from arena.text import counted, printable
from arena.web.hosting import watched

if TYPE_CHECKING:
    import pandas as pd

    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.environment import Environment
    from arena.report.frames import Run

_Engine = str | os.PathLike[str] | Mapping[str, object]
_Engines = _Engine | Iterable[_Engine]
# Runs in two threads would share the cores that their clocks rely on, the log, and matplotlib's settings.
_ONE_RUN_AT_A_TIME = Lock()
_QUICK_BUDGET = 0.25
"""CPU seconds a position, for games that nobody asked to have graded."""


def run(
    engines: _Engines = (),
    *,
    config: str | os.PathLike[str] | None = None,
    **options: object,
) -> "Run":
    """Play a tournament, write its run folder, and return it as `arena.load` would.

        arena.run(["mybot.py", "mcts:nodes=200"], games=40, movetime=50).standings

    Each of `engines` is an ENGINE argument, a path, or a dict with the keys of a TOML `[[engines]]` table.
    With none, the bundled ladder plays; one alone plays the ladder. `config` is a TOML file, which the
    other arguments override.
    `options` are those of `arena run`, with `_` for `-`. If `out` already holds this run, it is finished.

    Raises `arena.InputError` for bad arguments, and `arena.ArenaError` if games could not be played.
    """
    return _played(
        load_settings(None if config is None else Path(config), {**options, "engines": _list(engines)})
    )


def track(
    folder: str | os.PathLike[str], engines: _Engines, *, step: int | None = None, **options: object
) -> "pd.DataFrame":
    """Rate checkpoints on the ladder's scale, and add them to the run in `folder`, as `arena track` does.

    Returns a row for each one so far: `name`, `step`, `elo`, `low`, `high` and `games`.
    """
    import pandas as pd

    settings = load_settings(None, {**options, "out": folder, "engines": _list(engines)})
    return pd.DataFrame(_played(Track.asked(settings, [] if step is None else [step])).answer)


def tune(engine: _Engine, *keys: str, games: int, **options: object) -> "Run":
    """Tune an engine's options, as `arena tune` does. Each of `keys` is `KEY` or `KEY=LOW..HIGH`.

    The run's `answer` has the `options` and the result of their test.
    """
    return _played(Tuning.asked(load_settings(None, {**options, "games": games, "engines": [engine]}), keys))


def env(
    game: str = "connect4", opponent: object = "random", *, seat: int | None = None, **options: object
) -> "Environment":
    """A Gymnasium environment of `game`. Without `seat`, the learner's is drawn for each game.

    `opponent` is an ENGINE, which takes `options` such as `movetime=10`. Or it is a function that returns a
    move or an action, given the state and, if it takes a second argument, a seeded `random.Random`.
    """
    if not find_spec("gymnasium"):
        raise InputError(missing_extra("arena.env", "Gymnasium", "rl"))
    from arena.environment import EngineSeats, Environment, FunctionSeats

    rules = load_game(game)
    if seat is not None and seat not in range(1, rules.seats + 1):
        raise InputError(f"seat must be from 1 to {rules.seats}.")
    others = FunctionSeats(opponent) if callable(opponent) else EngineSeats(rules, opponent, options)
    return Environment(rules, others, seat)


def _list(engines: _Engines) -> list[_Engine]:
    # One engine, given bare, would otherwise be read letter by letter.
    return [engines] if isinstance(engines, str | os.PathLike | Mapping) else list(engines)


def _played(settings: Settings) -> "Run":
    with _ONE_RUN_AT_A_TIME, watched(settings) as shown:
        outcome = tournament.run(shown)
        ending = finish(outcome, settings)
    require_played(outcome)
    if ending.answer and not settings.quiet:
        say(str(ending.answer))

    from arena.report.frames import load

    return load(outcome.folder)


def grade(
    folder: str | os.PathLike[str],
    *,
    jobs: int | None = None,
    budget: float | None = None,
    quiet: bool = False,
) -> "Run":
    """Judge a run's moves against perfect play, and return it as `arena.load` would.

    Its `moves` then have `before` and `after`. The arguments are the options of `arena grade`.
    """
    if (jobs is not None and jobs < 1) or (budget is not None and not budget > 0):
        raise InputError("jobs and budget must be above 0.")
    with _ONE_RUN_AT_A_TIME:
        grade_and_report(Path(folder).expanduser(), jobs=jobs, budget=budget, report=True, quiet=quiet)

    from arena.report.frames import load

    return load(folder)


def grade_and_report(
    folder: Path, *, jobs: int | None, budget: float | None, report: bool, quiet: bool
) -> None:
    """A run that was played with no report stays without one."""
    from arena.runner.grading import grade_run

    if (
        grade_run(folder, jobs=jobs, budget=budget, quiet=quiet)
        and report
        and (folder / "report.html").exists()
    ):
        from arena.report.publish import publish_run

        publish_run(folder)


class Ending(NamedTuple):
    standings: "Standings | None" = None
    """If they are to be shown."""
    answer: "Answer | None" = None
    reported: bool = False


def finish(outcome: Outcome, settings: Settings) -> Ending:
    """Grade the games if that was asked for, and write the report unless there is to be none."""
    if settings.grade:
        from arena.runner.grading import grade_run

        grade_run(outcome.folder, jobs=settings.jobs, budget=None, quiet=settings.quiet)
    with RunReader(outcome.folder, check=False) as reader:
        competition = competition_of(reader.tournament)
    reported = bool(outcome.stored) and not settings.no_report
    if competition.shows_standings and not reported:
        return Ending()
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    results = load_results(outcome.folder, check=False)
    standings = compute_standings(results)
    if wanted := competition.to_grade(results):
        from arena.runner.grading import grade_run

        grade_run(outcome.folder, jobs=settings.jobs, budget=_QUICK_BUDGET, quiet=True, only=wanted)
    if handouts := competition.handouts(results):
        from arena.report.handouts import write_handouts

        write_handouts(handouts, outcome.folder)
    if reported:
        from arena.report.publish import publish

        publish(results, standings, outcome.folder)
    return Ending(
        standings if competition.shows_standings else None, competition.answer(results, standings), reported
    )


def require_played(outcome: Outcome) -> None:
    if outcome.unplayed:
        raise ArenaError(
            f"{counted(outcome.unplayed, 'game')} could not be played; arena.log says why. "
            f"To try again: {printable(resume_command(outcome.folder))}"
        )
