from pathlib import Path

import click

from arena.cli.rating_options import rated, rating_options, show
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
    sources: tuple[Path, ...],
    as_json: bool,
    anchor: str | None,
    exclude: tuple[str, ...],
    no_prior: bool,
    out: Path | None,
) -> None:
    """Write a run's standings and charts.

    SOURCE is a run folder. The ratings are printed too, as by `arena rate`.
    """
    _, standings = rated(sources, anchor, exclude, no_prior)

    from arena.report.publish import publish

    out = out or sources[0]
    publish(standings, out)
    show(standings, as_json)
    if standings.pools:
        click.echo(printable(f"Wrote standings.csv and charts/ in {out}"), err=True)
