from pathlib import Path

import click

from arena.cli.rating_options import rated, rating_options, show


@click.command("rate")
@rating_options
def command(
    sources: tuple[Path, ...], as_json: bool, anchor: str | None, exclude: tuple[str, ...], no_prior: bool
) -> None:
    """Print the ratings of a run.

    SOURCE is a run folder. The run may still be going.
    """
    show(rated(sources, anchor, exclude, no_prior)[1], as_json)
