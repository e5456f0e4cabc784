from typing import Any

import click

from arena.cli.play_options import settings_from, sitting_options


@click.command("play")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option(
    "--people",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="People at the keyboard.  [default: 1]",
)
@click.option(
    "--seat",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Your seat in the first game.  [default: 1]",
)
@sitting_options
def command(engines: tuple[str, ...], people: int, seat: int, **options: Any) -> None:
    """Play against engines, or against each other.

    The ENGINEs fill the seats that people leave, and repeat if there are too few. With none, alphabeta
    plays. The first move passes on from game to game.
    """
    from arena.cli.sitting import sit_down

    sit_down(settings_from(engines, options), people, seat)
