"""Play `perfect` against bitbully, which also plays perfectly, and measure the memory that `perfect` takes.

PYTHON is an interpreter that has bitbully 0.0.79 installed. Equal numbers of the openings are won, drawn and
lost.
"""

import json
import shlex
import subprocess
import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measuring import ARENA, judge

from arena.competitions.openings import book_openings

PLIES = 8


def peak_megabytes() -> float:
    """Return the peak memory of `perfect` in megabytes, after long searches that fill its table."""
    command = [sys.executable, "-P", "-m", "arena_engines.perfect"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        for moves in ("d", "a g", "c c e"):
            print(f"position startpos moves {moves}\ngo nodes 5000000", file=engine.stdin, flush=True)
            next(line for line in engine.stdout if line.startswith("bestmove"))
        return int(Path(f"/proc/{engine.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, dir_okay=False))
@click.option("--games", type=click.IntRange(6), default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(python: str, games: int, seed: int) -> None:
    sources = {value: book_openings(PLIES, seed, value) for value in (1, 0, -1)}
    values = {next(sources[value]): value for value in islice(cycle(sources), games // 2)}
    rival = shlex.join([str(Path(python).absolute()), str(Path(__file__).with_name("bitbully_bot.py"))])
    with TemporaryDirectory() as folder:
        Path(folder, "book").write_text("\n".join(map(" ".join, values)))
        options = [
            f"--games={games}",
            "--depth=42",
            "--hang=600",
            "--openings=book",
            "--out=run",
            "--no-report",
        ]
        subprocess.run([*ARENA, "run", "perfect", f"bitbully=ugi:{rival}", *options], cwd=folder, check=True)
        lines = subprocess.check_output([*ARENA, "export", "run"], cwd=folder).splitlines()
    margins: Counter[int] = Counter()
    for game in map(json.loads, lines):
        seat = game["players"].index("perfect")
        due = values[tuple(game["opening"])] * (-1 if seat else 1)
        margins[round(2 * game["scores"][seat]) - 1 - due] += 1
    click.echo(f"{margins[0]} of {len(lines)} games ended with the opening's value")
    judge("Games below the opening's value", margins[-1] + margins[-2], at_most=0)
    judge("Peak memory", peak_megabytes(), at_most=300, unit=" MB")


if __name__ == "__main__":
    main()
