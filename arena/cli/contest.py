"""`arena serve` and `arena invite`."""

from pathlib import Path
from typing import Any

import click

from arena.bots.roster import matched, read_roster
from arena.cli.options import OWN_SCHEDULE, settings_from, settings_options
from arena.competitions.contest import Contest
from arena.errors import InputError
from arena.runner.tournament import holds_run
from arena.store.inbox import Inbox
from arena.terminal import say
from arena.web.hosting import USUAL_MEMORY, serve


@click.command("serve")
@click.argument("folder", metavar="DIR")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="8000; 0 takes any free one."
)
@click.option(
    "--upload-size", type=click.IntRange(1, 500), default=32, metavar="MB", help="The largest upload; 32."
)
@click.option(
    "--upload-rate", type=click.IntRange(1), default=30, metavar="N", help="A person's uploads an hour; 30."
)
@settings_options(
    *(key for key in OWN_SCHEDULE if key not in ("out", "live", "roster", "grade", "no_report")),
    games=("The most games for a pairing whose order stays in doubt.", Contest.usual_games),
    memory=("Resident memory per engine.", USUAL_MEMORY),
    sandbox=("Always on here.", None),
    pace=("A pause after each move, off the clocks.", 0),
)
def serve_command(
    folder: str,
    engines: tuple[str, ...],
    host: str,
    port: int,
    upload_size: int,
    upload_rate: int,
    **options: Any,
) -> None:
    """Run a contest: a site that takes uploads, and keeps playing them.

    Each ENGINE is a fixed opponent. DIR is a run folder like any other, and the same command takes the
    contest up again. `arena invite` lets people in.
    """
    serve(settings_from(engines, options | {"out": folder}), host, port, upload_size, upload_rate)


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
    listed_names = [person.name for person in matched([], read_roster(roster))[0]] if roster else []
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
        "Each person's link is the site's address, then submit/TOKEN."
        if names
        else "All were invited before."
    )
