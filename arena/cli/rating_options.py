"""The sources and the options that `rate` and `report` share."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.errors import InputError
from arena.text import quoted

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
            metavar="NAME=ELO",
            multiple=True,
            help="Fix this engine's rating; may be repeated. By default the mean is 0.",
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
            raise InputError(f"--anchor {quoted(text)}: expected NAME=ELO, such as random=0.")
        if anchors.setdefault(name, elo) != elo:
            raise InputError(f"--anchor gives {quoted(name)} two ratings, {anchors[name]:g} and {elo:g}.")
    return anchors


def rated(
    sources: tuple[Path, ...], anchor: tuple[str, ...], exclude: tuple[str, ...], no_prior: bool
) -> tuple["Results", "Standings"]:
    # The matrices are small, and BLAS threads that wait for a busy core cost more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from arena.analysis.standings import compute_standings
    from arena.store.sources import load_sources

    anchors = _parse_anchors(anchor)
    results = load_sources(sources)
    return results, compute_standings(results, anchors=anchors, exclude=exclude, prior=not no_prior)


def show(standings: "Standings", as_json: bool) -> None:
    import json

    from arena.report.summary import summary
    from arena.report.terminal import print_standings

    if as_json:
        click.echo(json.dumps(summary(standings), indent=2, allow_nan=False))
    else:
        print_standings(standings)
