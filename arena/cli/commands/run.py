from typing import Any

import click

from arena.cli.play_options import play_options, settings_from


@click.command("run")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@play_options
def command(engines: tuple[str, ...], **options: Any) -> None:
    """Play a tournament, then rate and report it.

    An ENGINE is [NAME=][PROTOCOL:]PROGRAM[:key=value,...], such as alphabeta:depth=4, mybot.py or
    old=./build/v1. With none, the bundled ladder plays. One alone plays the ladder, and is told
    where it stands.
    """
    from arena.cli.ending import play_and_conclude

    play_and_conclude(settings_from(engines, options))
