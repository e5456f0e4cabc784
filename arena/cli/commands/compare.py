from typing import Any

import click

from arena.cli.play_options import comparison_options, settings_from


@click.command("compare")
@click.argument("engines", nargs=-1, metavar="NEW OLD")
@comparison_options
def command(engines: tuple[str, ...], **options: Any) -> None:
    """Play NEW against OLD until it is clear whether NEW is stronger.

    Each is an ENGINE, as in `arena run`. This is a sequential test (SPRT) on pairs of games. It exits 0
    for stronger, 3 for not stronger and 4 for undecided.
    """
    from msgspec import structs

    from arena.cli.ending import play_and_conclude
    from arena.model import Sprt

    settings = settings_from(engines, options)
    play_and_conclude(structs.replace(settings, model=settings.model or Sprt().model))
