from pathlib import Path

import click


@click.command("show")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game_id", type=int)
@click.option("--brief", is_flag=True, help="Draw only the last position.")
def command(folder: Path, game_id: int, brief: bool) -> None:
    """Show a stored game, move by move.

    Each move comes with its time, the engine's evaluation and any table talk. A forfeit comes with its
    evidence. GAME_ID is the id that `arena export` gives.
    """
    from arena.cli.stored_game import show_game

    show_game(folder, game_id, every_board=not brief)
