import shlex

import click

from arena.plan.starters import STARTERS, copy_starter
from arena.text import printable


@click.command("new")
@click.argument("path")
@click.option(
    "--lang",
    type=click.Choice(list(STARTERS), case_sensitive=False),
    help="The language.  [default: by PATH's extension, else python]",
)
def command(path: str, lang: str | None) -> None:
    """Write a starter bot that already plays.

    PATH is a new file, or a folder to put a main file in.
    """
    written = copy_starter(path, lang)
    word = printable(shlex.quote(f"./{written}" if written.startswith("-") else written))
    click.echo(f"Wrote {printable(written)}. Next:\n  arena check {word}\n  arena run {word} greedy")
