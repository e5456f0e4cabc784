import click

from arena.errors import InputError, unknown


@click.command("engine")
@click.argument("name")
def command(name: str) -> None:
    """Run a bundled engine for another program.

    The engine speaks UGI on standard input and output. `arena list engines` gives the names. A rung of the
    ladder, such as mcts-300, keeps its own limit whatever it is told.
    """
    import runpy
    from importlib import import_module
    from math import inf

    from arena.plan.rungs import RUNGS
    from arena.sdk import State, Turn, serve
    from arena_engines import ENGINES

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
