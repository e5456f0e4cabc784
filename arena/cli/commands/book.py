import secrets
from itertools import islice

import click

from arena.cli.solver_options import SECONDS, game_option

_VALUES = {"win": 1, "draw": 0, "loss": -1}


@click.command("book")
@game_option
@click.option("--count", type=click.IntRange(1, 10**9), default=100, metavar="N", help="Openings to print.")
@click.option("--plies", type=click.IntRange(1, 400), metavar="N", help="Their length; 8 on the 7x6 board.")
@click.option(
    "--value",
    type=click.Choice(list(_VALUES), case_sensitive=False),
    help="Only those with this value for the player to move.",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Fixes which, and their order.")
@click.option("--budget", type=SECONDS, default=5, metavar="SECONDS", help="CPU time for one position.")
def command(
    spec: str, count: int, plies: int | None, value: str | None, seed: int | None, budget: float
) -> None:
    """Print openings of proven value, one a line, for --openings FILE.

    By default there are 100, and they are drawn with perfect play; won ones follow if those run out. No two
    reach the same position or its mirror image. A game that cannot be solved gets random openings.
    """
    from arena.games import load_game
    from arena.plan.openings import generate_openings
    from arena.plan.proven_openings import proven_openings, usual_plies
    from arena.solver import is_solvable, solvable
    from arena.text import counted

    game = load_game(spec)
    seed = secrets.randbelow(10**9) if seed is None else seed
    if value or is_solvable(game):
        rules = solvable(game, "--value needs perfect play")
        plies = plies or usual_plies(rules)
        openings = proven_openings(rules, plies, _VALUES.get(value or ""), seed, budget)
    else:
        click.echo(f"{game.spec} cannot be solved, so these are random openings of unknown value.", err=True)
        plies = plies or game.opening_plies
        openings = generate_openings(f"random:{plies}", game, seed)
    printed = 0
    for moves in islice(filter(None, openings), count):
        click.echo(" ".join(moves))
        printed += 1
    if printed < count:
        found = f"only {counted(printed, 'such opening')}" if printed else "no such opening"
        click.echo(f"Found {found} of {counted(plies, 'move')}. Another --plies may give more.", err=True)
        click.get_current_context().exit(0 if printed else 1)
