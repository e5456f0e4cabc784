from pathlib import Path
from typing import Any

import click

from arena.cli.play_options import settings_from


@click.command("resume")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option("--games", metavar="N", help="Lengthen the run to this many games per pairing in all.")
@click.option("--jobs", metavar="N", help="Games at once.  [default: one per physical core]")
@click.option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
@click.option("--no-report", is_flag=True, help="Store the games, and skip ratings and charts.")
@click.option("--grade", is_flag=True, help="Judge every move against perfect play afterwards.")
@click.option("--quiet", is_flag=True, help="Show no progress.")
def command(folder: Path, engines: tuple[str, ...], **options: Any) -> None:
    """Finish a run, lengthen it, or add late entries.

    A comparison goes on with its test, and exits as `arena compare` does.
    """
    from arena.cli.display import display
    from arena.cli.ending import conclude
    from arena.runner.tournament import resume

    settings = settings_from(engines, options)
    conclude(resume(folder, settings, display(quiet=settings.quiet)), settings)
