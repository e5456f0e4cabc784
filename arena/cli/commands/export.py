import io
import sys
from pathlib import Path

import click


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["jsonl", "csv", "pgn"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="PGN is for games of two seats.",
)
def command(folder: Path, file_format: str) -> None:
    """Write a run's games to stdout."""
    from arena.store.export import export_run

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    export_run(folder, file_format, sys.stdout)
    sys.stdout.flush()
