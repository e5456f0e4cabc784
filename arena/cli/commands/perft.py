import click

from arena.errors import InputError


@click.command("perft")
@click.argument("spec")
@click.argument("depth", type=click.IntRange(min=0))
@click.argument("moves", metavar="[MOVE]...", nargs=-1)
def command(spec: str, depth: int, moves: tuple[str, ...]) -> None:
    """Count move sequences, to check a bot's rules.

    Prints how many sequences of exactly DEPTH moves follow the given moves in the game SPEC.
    """
    from arena.games import IllegalMoveError, load_game, parse_moves, perft, replay

    game = load_game(spec)
    try:
        state = replay(game, parse_moves(game, " ".join(moves)))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    click.echo(perft(state, depth))
