"""`arena serve` and `arena invite`."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import OWN_SCHEDULE, SECONDS, settings_from, settings_options
from arena.competitions.contest import Contest
from arena.errors import InputError
from arena.model import Conditions
from arena.model.people import Columns
from arena.people.confining import USUAL_MEMORY
from arena.people.roster import read_roster
from arena.runner.tournament import holds_run
from arena.store.inbox import USUAL_QUOTA_MB, Inbox
from arena.terminal import say
from arena.web.checker import MOVES_ALLOWED_FOR, USUAL_SECONDS
from arena.web.hosting import USUAL_HANG, Site, serve


@click.command("serve")
@click.argument("folder", metavar="DIR")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="0 takes any free one.",
)
@click.option(
    "--upload-size",
    type=click.IntRange(1, 500),
    default=32,
    show_default=True,
    metavar="MB",
    help="The largest upload.",
)
@click.option(
    "--upload-rate",
    type=click.IntRange(1),
    default=30,
    show_default=True,
    metavar="N",
    help="A person's uploads an hour.",
)
@click.option(
    "--quota",
    type=click.IntRange(1, 10**9),
    metavar="MB",
    help=f"Disk for all of a person's uploads and versions.  [default: {USUAL_QUOTA_MB}]",
)
@click.option(
    "--check-time",
    type=SECONDS,
    metavar="SECONDS",
    help="The deadline for unpacking, building and trying out an upload.  "
    f"[default: {USUAL_SECONDS}, plus {MOVES_ALLOWED_FOR} moves on the clock]",
)
@click.option(
    "-c",
    "--config",
    metavar="FILE",
    help="A TOML file with engines and any of the options below; the command line overrides it.",
)
@settings_options(
    *(key for key in OWN_SCHEDULE if key not in ("out", "live", "roster", "grade", "no_report")),
    config=False,
    games=("The most games for a pairing whose order stays in doubt.", Contest.usual_games),
    hang=(
        "Time for a move that has no clock.",
        f"{USUAL_HANG:g} with --depth or --nodes, otherwise {Conditions().hang:g}",
    ),
    memory=("Resident memory per engine; 0 for no limit.", USUAL_MEMORY),
    sandbox=("Always on here.", None),
    pace=("A pause after each move, off the clocks.", 0),
)
def serve_command(folder: str, engines: tuple[str, ...], **options: Any) -> None:
    """Run a contest: a site that takes uploads, and keeps playing them.

    Each ENGINE is a fixed opponent. DIR is a run folder like any other, and the same command takes the
    contest up again. `arena invite` lets people in.
    """
    site = Site(*map(options.pop, Site._fields))
    serve(settings_from(engines, options | {"out": folder}), site)


@click.command("invite")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("people", nargs=-1, metavar="[NAME]...")
@click.option(
    "--roster", metavar="FILE", help="A CSV with a `name` column. Those invited before are left out."
)
@click.option("--revoke", is_flag=True, help="End their tokens instead. Their bots play on.")
@click.option("--withdraw", is_flag=True, help="End their tokens, and take their bots out of play.")
def invite_command(
    folder: Path, people: tuple[str, ...], roster: str | None, revoke: bool, withdraw: bool
) -> None:
    """Give people tokens for a contest, which may be running.

    It prints a line a person: the name, a tab and the token. Naming somebody again replaces their token.
    """
    listed_names = [row.name for row in read_roster(roster, Columns()).rows] if roster else []
    if not (people or listed_names):
        raise InputError("name somebody, or give --roster FILE.")
    holds_run(folder)
    folder.mkdir(parents=True, exist_ok=True)
    inbox, names = Inbox(folder), [name.strip() for name in people]
    if revoke or withdraw:
        inbox.revoke(names + listed_names, withdraw=withdraw)
        return
    known = set(inbox.people())
    names = list(dict.fromkeys(names + [name for name in listed_names if name not in known]))
    for name, token in zip(names, inbox.invite(names), strict=True):
        click.echo(f"{name}\t{token}")
    say(
        "Each person's link is the site's address, then submit/#TOKEN."
        if names
        else "All were invited before."
    )
