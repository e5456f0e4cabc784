"""What the commands that play do once the games are over."""

import click

from arena.errors import ArenaError
from arena.runner.session import Outcome, resume_command
from arena.text import counted, printable


def conclude(outcome: Outcome, *, no_report: bool, quiet: bool) -> None:
    """Rate and report, then fail if games are still owed."""
    if outcome.stored and not no_report:
        from arena.report.publish import publish_run
        from arena.report.terminal import print_standings

        print_standings(publish_run(outcome.folder))
        if not quiet:
            click.echo(f"Tables and charts are in {printable(str(outcome.folder))}", err=True)
    if outcome.unplayed:
        raise ArenaError(
            f"{counted(outcome.unplayed, 'game')} could not be played; arena.log says why. "
            f"To try again: {printable(resume_command(outcome.folder))}"
        )
