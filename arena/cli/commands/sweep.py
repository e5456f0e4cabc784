from typing import Any

import click

from arena.cli.play_options import play_options, settings_from
from arena.errors import InputError


@click.command("sweep")
@click.argument("arguments", nargs=-1, metavar="ENGINE KEY=V1,V2,... [OPPONENT]...")
@play_options
def command(arguments: tuple[str, ...], **options: Any) -> None:
    """Rate one engine at several values of a limit or an option.

    KEY is tc, movetime, depth, nodes or one of the engine's own options, as in `arena sweep mcts
    nodes=100,200,400`. The values play one another, and any further engines.
    """
    from arena.cli.ending import play_and_conclude

    sweep = arguments[1] if len(arguments) > 1 else None
    settings = settings_from(arguments[:1] + arguments[2:], options | {"sweep": sweep})
    if settings.sweep is None:
        raise InputError("a sweep needs an engine, then values. For example: arena sweep mcts nodes=100,200")
    play_and_conclude(settings)
