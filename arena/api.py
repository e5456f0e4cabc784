"""Playing a run and reporting it: what the commands and `arena.run` share."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from arena.competitions import competition_of
from arena.competitions.open_run import resume_command
from arena.errors import ArenaError, InputError
from arena.runner import tournament
from arena.runner.session import Outcome
from arena.settings.options import Settings, load_settings
from arena.store.reader import RunReader
from arena.terminal import say
from arena.text import counted, printable

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.report.frames import Run

# Runs in two threads would share the cores that their clocks rely on, the log, and matplotlib's settings.
_ONE_RUN_AT_A_TIME = Lock()


def run(
    engines: Iterable[str | os.PathLike[str] | Mapping[str, object]] = (),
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
    # One engine, given bare, would otherwise be read letter by letter.
    entered = [engines] if isinstance(engines, str | os.PathLike | Mapping) else list(engines)
    settings = load_settings(None if config is None else Path(config), {**options, "engines": entered})
    with _ONE_RUN_AT_A_TIME:
        outcome = tournament.run(settings)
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
