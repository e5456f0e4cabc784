from typing import Any

import click

from arena.cli.play_options import check_options, settings_from


@click.command("ask")
@click.argument("engine")
@click.argument("moves", metavar="[MOVE]...", nargs=-1)
@click.option("--seed", metavar="N", help="The seed that the engine is given.  [default: 0]")
@check_options
def command(engine: str, moves: tuple[str, ...], **options: Any) -> None:
    """Set an engine one position, and show its move.

    The position is the one after the MOVEs. Where it can be solved, the move is judged too. `arena show`
    prints this command for the move that decided a graded game.
    """
    from arena.cli.asking import ask

    ask(settings_from([engine], options), " ".join(moves))
