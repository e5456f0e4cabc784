"""This module defines the command `arena adapt`."""

import shlex
from pathlib import Path
from typing import Any

import click

from arena.bots import USUAL_SEARCH_SECONDS
from arena.cli.options import SECONDS, settings_from, settings_options
from arena.errors import InputError
from arena.text import printable, printable_lines

_A_DRAFT = 3


@click.command("adapt")
@click.argument("path")
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: adapter.py, or a main in the bot's language]",
)
@click.option(
    "--budget",
    type=SECONDS,
    default=USUAL_SEARCH_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="CPU time for the search.",
)
@settings_options("with_", "install", "sandbox", "memory", config=False)
def adapt_command(path: str, out: Path | None, budget: float, **options: Any) -> None:
    """Find how to call a bot that speaks no protocol, and write its adapter.

    PATH is a file, folder, repository, archive or notebook; PATH:function=NAME chooses among several bots.
    This runs the project's code. It exits 0 if the adapter is proven, and 3 if it is a draft to finish.
    """
    from arena.bots import holds_several, make_glue

    settings = settings_from([path], options)
    glue = make_glue(settings, budget)
    out = _write(out or Path(glue.file_name), glue.text, Path(glue.file_name).suffix)
    program = settings.engines[0].program
    flags = ["--with", settings.with_] if settings.with_ else []
    flags += [f"--{key}" for key in ("install", "sandbox") if getattr(settings, key)]
    # The search took the folder for one bot, as other commands do only if it has a name.
    is_split = out.suffix == ".py" and not settings.with_ and holds_several(settings.engines[0], settings)
    check = shlex.join(
        ["arena", "check", f"bot={program}" if is_split else program, "--adapter", str(out), *flags]
    )
    click.echo(printable_lines(f"{program} {glue.finding}"))
    if glue.is_proven:
        click.echo(printable(f"Wrote {out}, which is proven. Next: {check}"))
        return
    click.echo(printable(f"Wrote {out}, which is a draft. Finish it, then: {check}"))
    click.get_current_context().exit(_A_DRAFT)


def _write(path: Path, text: str, suffix: str) -> Path:
    """Write the glue, unless that would replace a file that the user may have edited."""
    if path.suffix != suffix:
        raise InputError(f"--out must name a {suffix} file for this bot, not {path}.")
    content = text.encode(errors="replace")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        if not path.is_file() or path.read_bytes() != content:
            raise InputError(f"{path} exists already, and was left as it is. Give another --out.") from None
    return path
