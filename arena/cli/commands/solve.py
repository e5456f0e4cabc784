import sys
from typing import Any

import click

from arena.cli.solver_options import SECONDS, game_option


@click.command("solve")
@click.argument("positions", nargs=-1, metavar="[POSITION]...")
@game_option
@click.option("--weak", is_flag=True, help="Only win, draw or loss: 1, 0 or -1. Faster.")
@click.option("--columns", is_flag=True, help="Add the score of every legal move, as a=-2 b=0 ...")
@click.option("--no-book", is_flag=True, help="Search even the first moves of the standard game.")
@click.option("--cold", is_flag=True, help="Clear the table, untimed, before each position.")
@click.option("--stats", is_flag=True, help="Add the nodes and microseconds.")
@click.option("--budget", type=SECONDS, metavar="SECONDS", help="Give up on a position after this CPU time.")
@click.option("--table", type=click.IntRange(16, 1 << 20), default=64, metavar="MB", help="The table's size.")
def command(positions: tuple[str, ...], spec: str, **options: Any) -> None:
    """Print `POSITION SCORE` for each position, given as arguments or one a line on standard input.

    A position is its moves, such as 4453 or d d e c; an empty line is the empty board. The score is for the
    player to move: 0 is a draw, 1 a win with their last disc, 2 with the one before, and a loss is negative.
    A bad line gets a message, the rest go on, and the exit status is 2.
    """
    from arena.cli.solving import Request, read_lines, solve_lines
    from arena.games import load_game
    from arena.solver import solvable

    game = solvable(load_game(spec), "no scores")
    if not positions and sys.stdin.isatty():
        click.echo("Type a position a line, such as 4453. Ctrl-D ends.", err=True)
    status = solve_lines(game, positions or read_lines(sys.stdin.buffer), Request(**options))
    click.get_current_context().exit(status)
