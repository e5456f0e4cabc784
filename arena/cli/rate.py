"""These commands rate stored games: `arena rate` prints the standings, and `arena report` writes the page."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import rules_option
from arena.errors import InputError
from arena.games import load_game
from arena.terminal import say
from arena.text import printable, quoted

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


def rating_options(command: Callable[..., None]) -> Callable[..., None]:
    decorators = [
        click.argument(
            "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the standings as JSON."),
        click.option(
            "--anchor",
            metavar="NAME=ELO|ladder",
            multiple=True,
            help="Fix this engine's rating, or every rung's; may be repeated. By default the mean is 0.",
        ),
        click.option(
            "--exclude",
            metavar="NAME",
            multiple=True,
            help="Leave out an engine and its games; may be repeated.",
        ),
        click.option("--no-prior", is_flag=True, help="Plain maximum likelihood, as in Ordo; no intervals."),
    ]
    for decorate in reversed(decorators):
        command = decorate(command)
    return command


def _parse_anchors(texts: tuple[str, ...]) -> dict[str, float]:
    anchors: dict[str, float] = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        try:
            elo = float(number)
        except ValueError:
            elo = math.nan
        if not (name and math.isfinite(elo)):
            raise InputError(f"--anchor {quoted(text)}: expected NAME=ELO, such as random=0, or ladder.")
        if anchors.setdefault(name, elo) != elo:
            raise InputError(f"--anchor gives {quoted(name)} two ratings, {anchors[name]:g} and {elo:g}.")
    return anchors


def rate_sources(
    sources: tuple[Path, ...],
    anchor: tuple[str, ...],
    exclude: tuple[str, ...],
    no_prior: bool,
    *,
    for_report: bool = False,
) -> tuple["Results", "Standings"]:
    # The matrices are small, and BLAS threads that wait for a busy core cost more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from arena.analysis.standings import compute_standings
    from arena.store.sources import load_sources

    anchors = _parse_anchors(tuple(text for text in anchor if text != "ladder"))
    results = load_sources(sources)
    return results, compute_standings(
        results,
        anchors=anchors,
        ladder="ladder" in anchor,
        exclude=exclude,
        prior=not no_prior,
        for_report=for_report,
    )


def show_standings(standings: "Standings", as_json: bool) -> None:
    import json

    from arena.report.formats import summary
    from arena.report.terminal import print_standings

    if as_json:
        click.echo(json.dumps(summary(standings), indent=2, allow_nan=False))
    else:
        print_standings(standings)


@click.command("rate")
@rating_options
@click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "markdown", "csv", "json"], case_sensitive=False),
    help="How to print the standings; text by default.",
)
def rate_command(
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
    _, standings = rate_sources(sources, anchor, exclude, no_prior)

    from arena.report.formats import as_csv, as_markdown

    if layout == "markdown":
        click.echo(as_markdown(standings).encode(), nl=False)
    elif layout == "csv":
        click.echo(as_csv(standings).encode(), nl=False)
        for note in standings.notes:
            say(printable(note))
    else:
        show_standings(standings, as_json or layout == "json")


@click.command("report")
@rating_options
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="By default the run folder; for other sources, or to publish, a folder in results/.",
)
@click.option(
    "--anonymise",
    "--anonymize",
    "anonymous",
    is_flag=True,
    help="Replace the names, and leave out paths, table talk and the engines' own output.",
)
@click.option(
    "--public",
    is_flag=True,
    help="Leave out paths, ids, the seed and the engines' own output. Names stay, except in a marking.",
)
@rules_option
def report_command(
    sources: tuple[Path, ...],
    as_json: bool,
    anchor: tuple[str, ...],
    exclude: tuple[str, ...],
    no_prior: bool,
    out: Path | None,
    anonymous: bool,
    public: bool,
    rules: str | None,
) -> None:
    """Write report.html, the standings and the charts.

    A SOURCE is a run folder, whose run may still be going, or a PGN, CSV or JSONL file. Several are reported
    together. The ratings are printed too, as by `arena rate`.
    """
    results, standings = rate_sources(sources, anchor, exclude, no_prior, for_report=True)

    from arena.analysis.anonymity import aliases_of, anonymise, public_names, retired_names
    from arena.competitions import competition_of
    from arena.report.aliases import key_file, read_key, write_key
    from arena.report.destination import private_folder, published_folder
    from arena.report.publish import PAGE, publish
    from arena.report.terminal import print_models
    from arena.rules.accepting import supply_rules
    from arena.store.records import lacks_own_rules

    if rules is not None:
        supply_rules(rules, results.game)
    if lacks_own_rules(results):
        try:
            load_game(results.game)
        except InputError as error:
            say(f"The report has no boards, times or accuracy: {error}")
    if public or anonymous:
        out = published_folder(sources, out, "anonymous" if anonymous else "public")
    else:
        out = private_folder(sources, out)
    has_marks = any(
        competition_of(source.tournament.kind).has_private_results if source.tournament else source.is_private
        for source in results.sources
    )
    anonymous = anonymous or (public and has_marks)
    if anonymous and (
        retired := retired_names(results, lambda run: competition_of(run.kind).has_private_results)
    ):
        # Superseded work, people who have left and former opponents are no part of the marks.
        exclude = (*exclude, *retired)
        results, standings = rate_sources(sources, anchor, exclude, no_prior)
    if anonymous:
        aliases = aliases_of(results, standings, read_key(key := key_file(sources[0], out)))
        write_key(key, aliases)
    elif public:
        aliases = public_names(results, standings)
    unmasked = results
    if anonymous or public:
        results, standings = anonymise(results, standings, aliases, exclude=exclude, prior=not no_prior)
    contents = publish(results, standings, out, anonymous=anonymous or public, unmasked=unmasked)
    show_standings(standings, as_json)
    if not as_json:
        is_own_run = results.tournament and not contents.anonymous
        print_models(standings, contents.survey, results.sources[0].path if is_own_run else None)
    if anonymous:
        for name, alias in aliases.items():
            if alias != name:
                say(printable(f"{alias} is {name}"))
        say(printable(f"The key is {key}. Keep it to yourself."))
    if contents.unfinished:
        say(contents.unfinished)
    say(printable(f"The report is {out / PAGE}"))
