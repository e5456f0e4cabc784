"""These commands play a run: `run`, `compare`, `sweep`, `mark`, `track`, `tune`, `final` and `resume`."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from arena.api import Ending, finish, require_played, require_test, supply_to, warn
from arena.cli.options import json_option, rules_option, settings_from, settings_options
from arena.cli.stored import show_models
from arena.competitions import comparison, knockout, marking, round_robin, track, tuning
from arena.competitions.marking.plan import marking_settings
from arena.competitions.open_run import Spectator
from arena.competitions.track.play import track_settings
from arena.competitions.tuning.play import tuning_settings
from arena.errors import InputError
from arena.model.kinds import Comparison
from arena.people.confining import USUAL_MEMORY
from arena.runner.final import play_final
from arena.runner.progress import scores_in_brief
from arena.runner.resuming import resume
from arena.runner.session import Outcome
from arena.runner.tournament import run
from arena.settings.options import CLASS_KEYS, ENTRY_KEYS, SETTINGS, Settings
from arena.settings.scopes import COMPARE, OWN_SCHEDULE, PLAY, TEST_KEYS, TRACK, TUNE
from arena.store.reader import RunReader
from arena.terminal import is_watched, say
from arena.text import printable
from arena.web.hosting import watched

_PACE_FOR_AN_AUDIENCE = 700
_FINALS = ("knockout", "roundrobin")
_USUAL_GAMES, _USUAL_MATCH = round_robin.COMPETITION.usual_games, knockout.COMPETITION.usual_games


@click.command("run")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@settings_options(*PLAY, games=(SETTINGS["games"].help, f"{_USUAL_GAMES}; {_USUAL_MATCH} in a knockout"))
def run_command(engines: tuple[str, ...], **options: Any) -> None:
    """Play a tournament, then rate and report it.

    An ENGINE is [NAME=][PROTOCOL:]PROGRAM[:key=value,...], such as alphabeta:depth=4, mybot.py or
    old=./build/v1. With none, the bundled ladder plays. One alone plays the ladder, and is told
    where it stands.
    """

    settings = settings_from(engines, options, file_keys=(*TEST_KEYS, "sweep"))
    require_test(settings, settings.kind)
    play_and_conclude(settings)


@click.command("compare")
@click.argument("engines", nargs=-1, metavar="NEW OLD")
@json_option
@settings_options(*COMPARE, competition=comparison.COMPETITION, games="The most games to play.")
def compare_command(engines: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Play NEW against OLD until it is clear whether NEW is stronger.

    Each is an ENGINE, as in `arena run`. This is a sequential test (SPRT) on pairs of games. It exits 0
    for stronger, 3 for not stronger and 4 for undecided; but 1 if NEW crashes or breaks the rules.
    """

    settings = settings_from(engines, options)
    play_and_conclude(structs.replace(settings, chosen_kind=Comparison(test=settings.sprt)), as_json)


@click.command("sweep")
@click.argument("arguments", nargs=-1, metavar="ENGINE KEY=V1,V2,... [OPPONENT]...")
@settings_options(*PLAY, schedule=("roundrobin, gauntlet or adaptive.", "roundrobin"))
def sweep_command(arguments: tuple[str, ...], **options: Any) -> None:
    """Rate one engine at several values of a limit or an option.

    KEY is tc, movetime, depth, nodes or one of the engine's own options, as in `arena sweep mcts
    nodes=100,200,400`. The values play one another, and any further engines.
    """

    sweep = arguments[1] if len(arguments) > 1 else None
    settings = settings_from(arguments[:1] + arguments[2:], options | {"sweep": sweep})
    if settings.sweep is None:
        raise InputError("a sweep needs an engine, then values. For example: arena sweep mcts nodes=100,200")
    play_and_conclude(settings)


@click.command("mark")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--against",
    metavar="ENGINE=PERCENT,...",
    multiple=True,
    required=True,
    help="The opponents, each with the score that passes, such as random=90,greedy=50.",
)
@click.option(
    "--points", metavar="N,...", help="What each bar adds to the mark, in order.  [default: 1 each]"
)
@settings_options(
    *OWN_SCHEDULE,
    "mark_column",
    config=False,
    competition=marking.COMPETITION,
    memory=(SETTINGS["memory"].help, USUAL_MEMORY),
    sandbox="On unless --no-sandbox is given.",
    games="The most games against each opponent.",
)
def mark_command(
    sources: tuple[str, ...], against: tuple[str, ...], points: str | None, **options: Any
) -> None:
    """Mark a class's bots against fixed opponents.

    A SOURCE is a download from Canvas, Moodle, Blackboard or Gradescope, a folder of bots or of GitHub
    Classroom clones, or one bot. It writes marks.csv, files.csv, a page for each person in feedback/, and
    with a roster gradebook.csv. Given the same --out again, it plays only what is new or changed.
    """
    play_and_conclude(
        marking_settings(settings_from(sources, options, always_confined=True), against, points)
    )


@click.command("track")
@click.argument("folder", metavar="DIR")
@click.argument("engines", nargs=-1, metavar="ENGINE...")
@click.option(
    "--step",
    "steps",
    type=click.IntRange(0, 10**15),
    metavar="N",
    multiple=True,
    help="The training step: one for all, or one for each. By default the number in its name, or the next.",
)
@settings_options(
    *TRACK,
    config=False,
    competition=track.COMPETITION,
    games="Games for each.",
    seed="Seeds a new DIR. Later commands take DIR's own.",
)
@json_option
def track_command(
    folder: str, engines: tuple[str, ...], steps: tuple[int, ...], as_json: bool, **options: Any
) -> None:
    """Rate checkpoints on the ladder's fixed scale, and draw Elo against step.

    Each ENGINE plays the rungs nearest to it, and is added to DIR. No earlier rating moves.
    """
    play_and_conclude(track_settings(settings_from(engines, options | {"out": folder}), steps), as_json)


@click.command("tune")
@click.argument("engine")
@click.argument("keys", nargs=-1, metavar="[KEY[=LOW..HIGH]]...")
@settings_options(
    *TUNE, config=False, competition=tuning.COMPETITION, games="Games to tune with; the test comes on top."
)
@json_option
def tune_command(engine: str, keys: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find better values for an engine's options, then test them against its defaults.

    With no KEY it tunes every number that the engine declares, apart from resources such as Hash. It exits as
    `arena compare` does.
    """
    play_and_conclude(tuning_settings(settings_from([engine], options), keys), as_json)


@click.command("final")
@click.argument("folder", metavar="RUN", type=click.Path(path_type=Path))
@click.option(
    "--top", type=click.IntRange(2), default=8, show_default=True, metavar="N", help="How many take part."
)
@settings_options(
    *("cluster", "patience", "seed", "out", "live", "no_report", "grade", "quiet"),
    config=False,
    games=("Games in a match.", f"{_USUAL_MATCH}; {_USUAL_GAMES} in a round robin"),
    openings=(SETTINGS["openings"].help, "those of RUN"),
    schedule=(f"{' or '.join(_FINALS)}.", _FINALS[0]),
    jobs=(
        SETTINGS["jobs"].help,
        f"{SETTINGS['jobs'].default}; 1 with --live in a terminal, unless --pace is given",
    ),
    pace=(SETTINGS["pace"].help, f"{SETTINGS['pace'].default}; {_PACE_FOR_AN_AUDIENCE} in a terminal"),
)
@rules_option
def final_command(folder: Path, top: int, rules: str | None, **options: Any) -> None:
    """Play the best of a run or contest against each other, on fresh games.

    They are seeded from its standings, and play under its limits.
    """
    from arena.web.closing import catch_up

    supply_to(folder, rules)
    settings = settings_from((), options)
    if settings.schedule not in (None, *_FINALS):
        raise InputError(f"a final's schedule is {' or '.join(_FINALS)}, not {settings.schedule}.")
    if settings.live and is_watched() and settings.pace is None:
        settings = structs.replace(settings, pace=_PACE_FOR_AN_AUDIENCE, jobs=settings.jobs or 1)
    catch_up(folder, settings)
    play_and_conclude(settings, play=partial(play_final, folder, top), is_final=True)


@click.command("resume")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@settings_options(
    *ENTRY_KEYS,
    *CLASS_KEYS,
    "allow_forfeits",
    "jobs",
    "patience",
    "cluster",
    "live",
    "pace",
    "no_report",
    "grade",
    "quiet",
    config=False,
    games=("Lengthen the run to this many games per pairing in all.", None),
)
@rules_option
def resume_run_command(folder: Path, engines: tuple[str, ...], rules: str | None, **options: Any) -> None:
    """Finish a run, lengthen it, or add late entries.

    A comparison goes on with its test, and exits as `arena compare` does.
    """
    supply_to(folder, rules)
    settings = settings_from(engines, options)
    if settings.allow_forfeits or settings.live or settings.grade:
        with RunReader(folder, check=False) as reader:
            kind = reader.tournament.kind
        require_test(settings, kind)
        if not kind.plays_games and (settings.live or settings.grade):
            flag = "--live" if settings.live else "--grade"
            raise InputError(f"{folder} holds answers to positions, and no games, so it takes no {flag}.")
    play_and_conclude(settings, play=partial(resume, folder))


def play_and_conclude(
    settings: Settings,
    as_json: bool = False,
    *,
    play: Callable[[Settings, Spectator | None], Outcome] = run,
    is_final: bool = False,
) -> None:
    """Play, report and print the result. Any live view is served until the command ends.

    But a show is closed before the result is printed, since its audience may see the terminal too.
    """
    view = click.get_current_context().with_resource(ExitStack())
    spectator = view.enter_context(watched(settings, is_final))
    outcome = play(settings, spectator)
    ending = finish(outcome, settings)
    if spectator and spectator.tells_the_result and not outcome.unplayed:
        view.close()
    _conclude(outcome, ending, settings, as_json)


def _conclude(outcome: Outcome, ending: Ending, settings: Settings, as_json: bool) -> None:
    """Print the run's answer, and fail if games are still owed."""
    standings, answer, reported = ending
    if standings and not as_json:
        from arena.report.terminal import print_standings

        print_standings(standings)
        if answer:
            click.echo(f"\n{answer}")
    if settings.grade and outcome.stored and not as_json:
        from arena.report.terminal import print_accuracy

        click.echo()
        print_accuracy(outcome.folder)
    if not (standings or answer or settings.quiet) and outcome.stored:
        say(scores_in_brief(outcome.folder))
    is_silent = settings.quiet and not (standings or answer or settings.grade)
    if (
        not (as_json or is_silent)
        and outcome.stored
        and show_models(outcome.folder)
        and answer
        and not standings
    ):
        click.echo()
    last_word = f"The report is {printable(str(outcome.folder / 'report.html'))}"
    if reported and not settings.quiet:
        click.get_current_context().call_on_close(lambda: say(last_word))
    warn(answer)
    require_played(outcome)
    if answer and not standings:
        for remark in answer.remarks:
            say(printable(remark))
        if as_json:
            click.echo(json.dumps(answer.fields, indent=2, allow_nan=False))
        else:
            from arena.report.terminal import answer_lines

            click.echo("\n".join(answer_lines(answer)))
        click.get_current_context().exit(answer.exit_status)
