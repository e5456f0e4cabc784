from pathlib import Path

import click

from arena.cli.rating_options import rated, rating_options, show
from arena.store.schema import DATABASE
from arena.text import printable


@click.command("report")
@rating_options
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="By default the run folder, or for other sources results/NAME-report.",
)
@click.option(
    "--anonymise",
    "--anonymize",
    "anonymous",
    is_flag=True,
    help="Replace the names, and leave out paths, table talk and the engines' own output.",
)
def command(
    sources: tuple[Path, ...],
    as_json: bool,
    anchor: tuple[str, ...],
    exclude: tuple[str, ...],
    no_prior: bool,
    out: Path | None,
    anonymous: bool,
) -> None:
    """Write report.html, the standings and the charts.

    A SOURCE is a run folder, whose run may still be going, or a PGN, CSV or JSONL file. Several are reported
    together. The ratings are printed too, as by `arena rate`.
    """
    results, standings = rated(sources, anchor, exclude, no_prior)

    from arena.analysis.anonymity import aliases_of, anonymised
    from arena.report.publish import PAGE, publish

    key = aliases_of(results, standings) if anonymous else {}
    if anonymous:
        results, standings = anonymised(results, standings, exclude=exclude, prior=not no_prior)
    out = out or _default_folder(sources)
    publish(results, standings, out, anonymous=anonymous)
    show(standings, as_json)
    for name, alias in key.items():
        click.echo(printable(f"{alias} is {name}"), err=True)
    click.echo(printable(f"The report is {out / PAGE}"), err=True)


def _default_folder(sources: tuple[Path, ...]) -> Path:
    """Never a run's own folder, unless the report is of that run alone."""
    first, *others = sources
    if others:
        return Path("results", "combined-report")
    if first.name == DATABASE:
        return first.parent
    return first if first.is_dir() else Path("results", f"{first.stem}-report")
