"""What the commands that play do once the games are over."""

import click

from arena.api import answer, finish, require_played
from arena.cli.display import display
from arena.model import Tournament
from arena.plan.settings import Settings
from arena.runner.session import Outcome, resume_command
from arena.runner.tournament import run
from arena.store.reader import RunReader
from arena.text import counted, printable

_EXIT_STATUS = {"stronger": 0, "not stronger": 3, "undecided": 4}


def play_and_conclude(settings: Settings) -> None:
    conclude(run(settings, display(quiet=settings.quiet)), settings)


def conclude(outcome: Outcome, settings: Settings) -> None:
    """Report, print the answer that this kind of run gives, and fail if games are still owed."""
    with RunReader(outcome.folder) as reader:
        tournament = reader.tournament
    standings = finish(outcome, settings)
    if standings and not tournament.sprt:
        from arena.analysis.placement import placement
        from arena.report.terminal import print_standings

        print_standings(standings)
        if curve := answer(outcome.folder, standings):
            click.echo(f"\n{curve.sentence}")
        if place := placement(tournament, standings):
            click.echo(f"\n{place}")
    if settings.grade and outcome.stored:
        from arena.report.accuracy_text import print_accuracy

        click.echo()
        print_accuracy(outcome.folder)
    if standings and not settings.quiet:
        click.echo(f"Tables and charts are in {printable(str(outcome.folder))}", err=True)
    require_played(outcome)
    if tournament.sprt:
        click.get_current_context().exit(_print_verdict(outcome, tournament))


def _print_verdict(outcome: Outcome, tournament: Tournament) -> int:
    """Returns the exit status."""
    from arena.analysis.comparison import Comparison

    comparison = answer(outcome.folder, None)
    assert isinstance(comparison, Comparison)
    if comparison.more_games and not comparison.test.out_of_openings:
        # The estimate is a mean, and the test stops itself, so leave it room.
        games = tournament.games + 3 * comparison.more_games
        click.echo(printable(f"To go on: {resume_command(outcome.folder)} --games {games}"), err=True)
    if later := comparison.left_out:
        click.echo(f"The test leaves out {counted(later, 'game')} played past its verdict.", err=True)
    click.echo("\n".join([*comparison.details, comparison.sentence]))
    return _EXIT_STATUS[comparison.verdict]
