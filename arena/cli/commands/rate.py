from pathlib import Path

import click

from arena.cli.rating_options import rating_options, show, standings_of


@click.command("rate")
@rating_options
def command(
    source: Path, as_json: bool, anchor: str | None, exclude: tuple[str, ...], no_prior: bool
) -> None:
    """Print the ratings of a run.

    SOURCE is a run folder. The run may still be going.
    """
    show(standings_of(source, anchor, exclude, no_prior), as_json)
