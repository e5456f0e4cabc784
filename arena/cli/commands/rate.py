from pathlib import Path

import click

from arena.cli.rating_options import rated, rating_options, show
from arena.errors import InputError
from arena.text import printable


@click.command("rate")
@rating_options
@click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "markdown", "csv", "json"], case_sensitive=False),
    help="How to print the standings; text by default.",
)
def command(
    sources: tuple[Path, ...],
    as_json: bool,
    anchor: tuple[str, ...],
    exclude: tuple[str, ...],
    no_prior: bool,
    layout: str | None,
) -> None:
    """Print the ratings of runs, or of results from other tools.

    A SOURCE is a run folder, whose run may still be going, or a PGN, CSV or JSONL file. Several are rated
    together.
    """
    if as_json and layout not in (None, "json"):
        raise InputError(f"--json and --format {layout} ask for different things. Give one of them.")
    _, standings = rated(sources, anchor, exclude, no_prior)

    from arena.report.formats import as_csv, as_markdown

    if layout == "markdown":
        click.echo(as_markdown(standings).encode(), nl=False)
    elif layout == "csv":
        click.echo(as_csv(standings).encode(), nl=False)
        for note in standings.notes:
            click.echo(printable(note), err=True)
    else:
        show(standings, as_json or layout == "json")
