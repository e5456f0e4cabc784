"""This module holds the functions of `import arena`, and the steps that they share with the commands."""

import os
from collections.abc import Collection, Iterable, Mapping
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from arena.bots import require_applicable
from arena.competitions import competition_of, presenter_of
from arena.competitions.open_run import resume_command
from arena.errors import ArenaError, InputError, missing_extra
from arena.games.faults import blaming_rules
from arena.model.kinds import Kind, TestedKind
from arena.rules.accepting import accept, supply_rules
from arena.runner import tournament
from arena.runner.session import Outcome
from arena.settings.options import SETTINGS, Settings, read_given
from arena.settings.scopes import ONE_ENGINE, TRACK, TUNE, Scope, settings_for, without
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
"""The solver may spend this many CPU seconds on a position of a game that is graded only for a handout."""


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
    settings = _settings(
        "arena.run", SETTINGS, _list(engines), options, None if config is None else Path(config)
    )
    require_test(settings, settings.kind)
    return _play(settings)


def track(
    folder: str | os.PathLike[str], engines: _Engines, *, step: int | None = None, **options: object
) -> "pd.DataFrame":
    """Rate checkpoints on the ladder's scale, and add them to the run in `folder`, as `arena track` does.

    Returns a row for each one so far: `name`, `step`, `elo`, `low`, `high` and `games`.
    """
    import pandas as pd

    from arena.competitions.track.play import track_settings

    settings = structs.replace(
        _settings("arena.track", TRACK, _list(engines), options), **read_given({"out": folder})
    )
    return pd.DataFrame(_play(track_settings(settings, [] if step is None else [step])).answer)


def tune(engine: _Engine, *keys: str, games: int | None = None, **options: object) -> "Run":
    """Tune an engine's options, as `arena tune` does. Each of `keys` is `KEY` or `KEY=LOW..HIGH`.

    The run's `answer` has the `options` and the result of their test.
    """
    from arena.competitions.tuning.play import tuning_settings

    return _play(tuning_settings(_settings("arena.tune", TUNE, [engine], {**options, "games": games}), keys))


def env(
    game: str = "connect4", opponent: object = "random", *, seat: int | None = None, **options: object
) -> "Environment":
    """Return a Gymnasium environment of `game`. Without `seat`, the learner's is drawn for each game.

    `opponent` is an ENGINE, which takes `options` such as `movetime=10`. Or it is a function that returns a
    move or an action, given the state and, if it takes a second argument, a seeded `random.Random`.
    With either, `openings` says where games start, and `seed` seeds a first `reset` that is given none.
    """
    if not find_spec("gymnasium"):
        raise InputError(missing_extra("arena.env", "Gymnasium", "rl"))
    from arena.environment import EngineSeats, Environment, FunctionSeats, opening_drawer

    rules = accept(game)
    if seat is not None and seat not in range(1, rules.seats + 1):
        raise InputError(f"seat must be from 1 to {rules.seats}.")
    if callable(opponent):
        settings = _settings("arena.env with a function", ("openings", "seed"), [], options)
    else:
        keys = ("openings", "seed", *without(ONE_ENGINE, "game"))
        settings = _settings("arena.env", keys, [opponent], options)
    draw_opening = opening_drawer(rules, settings.openings or "none")
    others = FunctionSeats(opponent) if callable(opponent) else EngineSeats(rules, settings)
    return Environment(rules, others, seat, draw_opening, settings.seed)


def _settings(
    function: str,
    keys: Collection[str],
    engines: Iterable[object],
    options: Mapping[str, object],
    config: Path | None = None,
) -> Settings:
    if "engines" in options:
        raise InputError(f"{function} does not take engines.")
    settings = settings_for(Scope(function, keys), config, {**options, "engines": engines})
    require_applicable(settings)
    return settings


def require_test(settings: Settings, kind: Kind) -> None:
    """Refuse `--allow-forfeits` for a kind of run that has no test for forfeits to fail."""
    if settings.allow_forfeits and not isinstance(kind, TestedKind):
        raise InputError("--allow-forfeits is for a comparison or a tuning, and this run is neither.")


def _list(engines: _Engines) -> list[_Engine]:
    # One engine, given bare, would otherwise be read letter by letter.
    return [engines] if isinstance(engines, str | os.PathLike | Mapping) else list(engines)


def _play(settings: Settings) -> "Run":
    with _ONE_RUN_AT_A_TIME, blaming_rules(), watched(settings) as spectator:
        outcome = tournament.run(settings, spectator)
        ending = finish(outcome, settings)
    warn(ending.answer)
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
    game: str | os.PathLike[str] | None = None,
) -> "Run":
    """Judge a run's moves against perfect play, and return it as `arena.load` would.

    Its `moves` then have `before` and `after`. The arguments are the options of `arena grade`.
    """
    if any(each is not None and not (isinstance(each, Real) and float(each) > 0) for each in (jobs, budget)):
        raise InputError("jobs and budget must be above 0.")
    jobs = read_given({"jobs": jobs}).get("jobs")
    supply_to(Path(folder).expanduser(), None if game is None else os.fspath(game))
    with _ONE_RUN_AT_A_TIME, blaming_rules():
        grade_and_report(Path(folder).expanduser(), jobs=jobs, budget=budget, report=True, quiet=quiet)

    from arena.report.frames import load

    return load(folder)


def supply_to(folder: Path, rules: str | None) -> None:
    """Let the run in `folder` use this file as its own game, if one is given."""
    if rules is not None:
        with RunReader(folder, check=False) as run:
            supply_rules(rules, run.tournament.conditions.game)


def grade_and_report(
    folder: Path, *, jobs: int | None, budget: float | None, report: bool, quiet: bool
) -> None:
    """Grade the run in `folder`. If `report` is set, write its report again, provided that it has one."""
    from arena.runner.grading import grade_run

    if (
        grade_run(folder, jobs=jobs, budget=budget, quiet=quiet)
        and report
        and (folder / "report.html").exists()
    ):
        from arena.report.publish import publish_run

        publish_run(folder)


class Ending(NamedTuple):
    """An ending holds what a command has to show once its run has been played."""

    standings: "Standings | None" = None
    """The standings are None unless this kind of run shows them and a report was written."""
    answer: "Answer | None" = None
    reported: bool = False
    """Whether `report.html` was written."""


def finish(outcome: Outcome, settings: Settings) -> Ending:
    """Grade the games if that was asked for, and write the report unless there is to be none."""
    if settings.grade:
        from arena.runner.grading import grade_run

        grade_run(outcome.folder, jobs=settings.jobs, budget=None, quiet=settings.quiet)
    with RunReader(outcome.folder, check=False) as reader:
        competition, presenter = competition_of(reader.tournament.kind), presenter_of(reader.tournament)
    reported = bool(outcome.stored) and not settings.no_report
    if competition.shows_standings and not reported:
        return Ending()
    from arena.analysis.standings import compute_standings
    from arena.store.results import load_results

    results = load_results(outcome.folder, check=False)
    standings = compute_standings(results, for_report=True)
    if wanted := presenter.games_to_grade(results):
        from arena.runner.grading import grade_run

        grade_run(outcome.folder, jobs=settings.jobs, budget=_QUICK_BUDGET, quiet=True, only=wanted)
    if handouts := presenter.handouts(results):
        from arena.report.handouts import write_handouts

        write_handouts(handouts, outcome.folder)
    if reported:
        from arena.report.publish import publish

        publish(results, standings, outcome.folder)
    return Ending(
        standings if competition.shows_standings else None, presenter.answer(results, standings), reported
    )


def warn(answer: "Answer | None") -> None:
    for warning in answer.warnings if answer else ():
        say(warning)


def require_played(outcome: Outcome) -> None:
    """Raise `ArenaError` if the run still owes games or positions, and say how to try again."""
    if outcome.unplayed and outcome.is_capped:
        unplayed = counted(outcome.unplayed, outcome.job_noun)
        raise ArenaError(
            f"{unplayed} could not be played. To go on, type the command again with a larger tokens=, and "
            f"{printable(str(outcome.folder))} as its folder."
        )
    if outcome.unplayed:
        raise ArenaError(
            f"{counted(outcome.unplayed, outcome.job_noun)} could not be played; arena.log says why. "
            f"To try again: {printable(resume_command(outcome.folder))}"
        )
