"""These commands list the games, count their move sequences, and run a bundled engine for another program."""

import runpy
from importlib import import_module
from math import inf
from textwrap import fill

import click

from arena.bots import RATINGS, RUNGS
from arena.errors import InputError, missing_extra, unknown
from arena.games import IllegalMoveError, parse_moves, replay
from arena.games.openspiel_specs import playable_names
from arena.games.sequences import perft
from arena.games.specs import GAMES
from arena.rules.accepting import accept
from arena.sdk import State, Turn, serve
from arena_engines import ENGINES


@click.command("list")
@click.argument("kind", metavar="games|engines")
def list_command(kind: str) -> None:
    """List the games with their options, or the bundled engines."""

    if kind == "engines":
        for name, summary in ENGINES.items():
            click.echo(f"{name:<11}{summary}")
        click.echo("\nThe ladder, with each rung's Elo at connect4. A rung's name is an ENGINE too.")
        for name, elo in RATINGS["connect4"].items():
            click.echo(f"{name:<15}{elo:>5}  {RUNGS[name].engine}:{RUNGS[name].limit}")
    elif kind == "games":
        for name, rules in GAMES.items():
            click.echo(f"{name:<11}{rules.summary}")
            for key, option in rules.options.items():
                setting = f"{key}={option.write(option.default)}"
                click.echo(f"{'':<13}{setting:<15} {option.valid}")
        click.echo(f"{'openspiel':<11}A game of OpenSpiel's, such as openspiel:hex,board_size=7")
        click.echo(fill(_openspiel_names(), 100, initial_indent=" " * 13, subsequent_indent=" " * 13))
        click.echo("\nA game of your own is a file: `arena new --game-file FILE.py` writes one.")
    else:
        raise InputError(unknown("list", kind, ["games", "engines"]))


def _openspiel_names() -> str:
    try:
        return ", ".join(playable_names())
    except InputError:
        return missing_extra("It", "open_spiel", "openspiel")


@click.command("engine")
@click.argument("name")
def engine_command(name: str) -> None:
    """Run a bundled engine for another program.

    The engine speaks UGI on standard input and output. `arena list engines` gives the names. A rung of the
    ladder, such as mcts-300, keeps its own limit whatever it is told.
    """

    if name in ENGINES:
        runpy.run_module(f"arena_engines.{name}", run_name="__main__")
        return
    if name not in RUNGS:
        raise InputError(unknown("engine", name, {**ENGINES, **RUNGS}))
    engine, limit = import_module(f"arena_engines.{RUNGS[name].engine}"), RUNGS[name].limit

    def choose(state: State, turn: Turn) -> str:
        turn.depth, turn.nodes = limit.depth or None, limit.nodes or None
        turn.seconds, turn.deadline = None, inf
        return str(engine.choose(state, turn))

    serve(choose, name=name, author="connect4-arena", new_game=engine.new_game)


@click.command("perft")
@click.argument("spec")
@click.argument("depth", type=click.IntRange(min=0))
@click.argument("moves", metavar="[MOVE]...", nargs=-1)
def perft_command(spec: str, depth: int, moves: tuple[str, ...]) -> None:
    """Count move sequences, to check a bot's rules.

    Prints how many sequences of exactly DEPTH moves follow the given moves in the game SPEC.
    """

    game = accept(spec)
    try:
        state = replay(game, parse_moves(game, " ".join(moves)))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    click.echo(perft(state, depth))
