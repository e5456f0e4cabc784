"""These commands host a contest: `serve` runs its site, `invite` lets people in, and `backup` copies it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from arena.cli.options import SECONDS, settings_from, settings_options
from arena.competitions import contest
from arena.errors import InputError
from arena.model import Conditions
from arena.model.kinds import Contest
from arena.people.confining import USUAL_MEMORY
from arena.people.inviting import Invitations, Invitee, find_invitee, invitations
from arena.people.roster import Roster, comparable_name, read_roster
from arena.runner.tournament import holds_run
from arena.settings.options import Settings
from arena.settings.scopes import SERVE
from arena.store.backup import back_up
from arena.store.inbox import INBOX, USUAL_QUOTA_MB, Inbox
from arena.store.reader import RunReader
from arena.terminal import say
from arena.text import quoted
from arena.web.checker import MOVES_ALLOWED_FOR, USUAL_SECONDS
from arena.web.deadline import NEVER, read_deadline
from arena.web.hosting import USUAL_HANG, serve
from arena.web.site import Site

_NO_JOINING = "off"
_CODE_LENGTHS = range(8, 101)


def _join_code(text: str) -> str:
    if text == _NO_JOINING:
        return ""
    if len(text) not in _CODE_LENGTHS or text != text.strip() or not text.isprintable():
        raise InputError(
            f"--join takes a code of {_CODE_LENGTHS[0]} to {_CODE_LENGTHS[-1]} printable characters, with no "
            f"space at either end, or {_NO_JOINING}."
        )
    return text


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
    "--play-time",
    type=click.IntRange(0, 3600),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="The time that a person's bot may run in an hour to play them; 0 turns that off.",
)
@click.option(
    "--join",
    type=_join_code,
    metavar="CODE",
    help=f"Let people sign themselves up with this code, or stop that with {_NO_JOINING}.",
)
@click.option(
    "--join-rate",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    metavar="N",
    help="People who may sign up in an hour.",
)
@click.option(
    "--until",
    type=read_deadline,
    metavar="TIME",
    help=f'Close uploads then, as in "2030-01-31 17:00 Europe/Berlin", or {NEVER}.',
)
@click.option(
    "-c",
    "--config",
    metavar="FILE",
    help="A TOML file with engines and any of the options below; the command line overrides it.",
)
@settings_options(
    *SERVE,
    config=False,
    games=("The most games for a pairing whose order stays in doubt.", contest.COMPETITION.usual_games),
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
    serve(settings_from(engines, options | {"out": folder}, always_confined=True, takes_uploads=True), site)


@click.command("backup")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("out", metavar="COPY", type=click.Path(path_type=Path))
def backup_command(folder: Path, out: Path) -> None:
    """Copy a contest, which may be running, to a new folder.

    COPY holds its people, uploads and games, and `arena serve COPY` goes on from there.
    """
    back_up(folder, out)
    say(f"Copied the contest to {out}.")


@click.command("invite")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("people", nargs=-1, metavar="[NAME]...")
@click.option("--roster", metavar="FILE", help="A CSV of names and ids. Those invited before are left out.")
@settings_options("name_column", "id_column", config=False)
@click.option("--revoke", is_flag=True, help="End their tokens instead. Their bots play on.")
@click.option("--withdraw", is_flag=True, help="End their tokens, and take their bots out of play.")
def invite_command(
    folder: Path, people: tuple[str, ...], roster: str | None, revoke: bool, withdraw: bool, **columns: Any
) -> None:
    """Give people tokens for a contest, which may be running.

    It prints a line a person: the name, a tab and the token. Naming somebody again replaces their token.
    """
    if not (people or roster):
        raise InputError("name somebody, or give --roster FILE.")
    if any(columns.values()) and not roster:
        raise InputError("--name-column and --id-column are for a --roster.")
    listing = read_roster(roster, Settings(**columns).columns) if roster else None
    for note in listing.notes if listing else ():
        say(note)
    if has_run := holds_run(folder):
        with RunReader(folder, check=False) as reader:
            if not isinstance(reader.tournament.kind, Contest):
                raise InputError(f"{folder} holds a run that is no contest. Choose another folder.")
    is_new = not has_run and not (folder / INBOX).exists()
    if revoke or withdraw:
        if is_new:
            raise InputError(f"{folder} holds no contest.")
        _revoke(Inbox(folder), people, listing, withdraw=withdraw)
        return
    before = Inbox(folder).invitees() if (folder / INBOX).exists() else []
    found = invitations(listing, before) if listing else Invitations([], [], [])
    everybody = list({each.name: each for each in (*before, *found.known, *found.new)}.values())
    chosen, refusals = _choose_invitees(people, everybody)
    invited = {each.name: each for each in (*chosen, *found.new)}
    if invited or found.known:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = {each.name for each in before}
        new = [each for each in invited.values() if each.name not in earlier]
        tokens = Inbox(folder).invite(list(invited), new=new, known=found.known)
        namesakes = Counter(each.own_name for each in everybody)
        for each, token in zip(invited.values(), tokens, strict=True):
            is_plain = namesakes[each.own_name] < 2 and comparable_name(each.name) == each.own_name
            click.echo(f"{each.name if is_plain else each.label}\t{token}")
    for doubt in found.doubts:
        say(doubt)
    if invited and is_new:
        say(f"There was no contest in {folder}, so a new contest was made there.")
    if invited:
        say("Each person's link is the site's address, then submit/#TOKEN.")
    elif not (found.doubts or refusals):
        say("All were invited before.")
    if refusals:
        raise InputError(" ".join(refusals))


def _choose_invitees(names: Sequence[str], people: Sequence[Invitee]) -> tuple[list[Invitee], list[str]]:
    """Return the people whom the host has named, and a message for each name that will not do."""
    chosen, refusals = [], []
    for name in names:
        try:
            chosen.append(find_invitee(name, people))
        except InputError as error:
            refusals.append(str(error))
    return chosen, refusals


def _revoke(inbox: Inbox, names: Sequence[str], roster: Roster | None, *, withdraw: bool) -> None:
    people = inbox.invitees()
    found = invitations(roster, people) if roster else Invitations([], [], [])
    if found.new or found.doubts:
        strangers = [f"{quoted(each.listed_name or each.name)} was never invited." for each in found.new]
        raise InputError(f"no token was ended. {[*strangers, *found.doubts][0]}")
    chosen = [*(find_invitee(name, people) for name in names), *found.known]
    inbox.revoke([each.name for each in chosen], withdraw=withdraw)
