import runpy

import click

from arena.errors import InputError, unknown


@click.command("engine")
@click.argument("name")
def command(name: str) -> None:
    """Run a bundled engine for another program.

    The engine speaks UGI on standard input and output. `arena list engines` gives the names.
    """
    from arena_engines import ENGINES

    if name not in ENGINES:
        raise InputError(unknown("engine", name, ENGINES))
    runpy.run_module(f"arena_engines.{name}", run_name="__main__")
