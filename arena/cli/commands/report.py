from pathlib import Path

import click

from arena.cli.rating_options import rating_options, show, standings_of
from arena.text import printable


@click.command("report")
@rating_options
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="By default, the run folder.",
)
def command(
    source: Path,
    as_json: bool,
    anchor: str | None,
    exclude: tuple[str, ...],
    no_prior: bool,
    out: Path | None,
) -> None:
    """Write a run's standings and charts.

    SOURCE is a run folder. The ratings are printed too, as by `arena rate`.
    """
    standings = standings_of(source, anchor, exclude, no_prior)

    from arena.report.publish import publish

    out = out or source
    publish(standings, out)
    show(standings, as_json)
    if standings.pools:
        click.echo(printable(f"Wrote standings.csv and charts/ in {out}"), err=True)
