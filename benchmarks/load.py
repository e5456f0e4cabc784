"""Check that sound engines neither lose on time nor are warned when a busy machine makes their moves late.

Each engine needs only 70% of its time for a move, so every late move is the machine's doing. The engines
think in their main thread, in a new thread, in two threads at once or in a new process. Half the games are in
the sandbox. The script needs Linux, and exits 1 if an engine is blamed.
"""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measuring import compiled

from arena.model import Conditions, Engine, Job, Limit, Record
from arena.model.game import Order
from arena.process.machine import usable_threads
from arena.referee import Referee

WAYS = ("main", "thread", "threads", "process")
SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"
"""A Python program that keeps one core busy until its parent ends, however that happens."""


@contextmanager
def spinning(count: int) -> Iterator[None]:
    # Some kernels share time between sessions, so each busy process gets its own session, as an engine does.
    command = [sys.executable, "-I", "-S", "-c", SPIN, str(os.getpid())]
    spinners = [subprocess.Popen(command, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def play(program: Path, way: str, sandbox: bool, movetime: int, late_moves: int) -> Counter[str]:
    command = (str(program), str(0.7 * movetime), way)
    common = {"program": str(program), "protocol": "ugi", "command": command, "visible": command[:1]}
    engines = tuple(Engine(name=name, limit=Limit(movetime=movetime), **common) for name in "ab")
    counts: Counter[str] = Counter()
    referee = Referee(
        Conditions(margin=0, sandbox=sandbox), lambda _: counts.update(["warnings"]), lambda _: False
    )
    try:
        while counts["void"] + counts["forfeits"] < late_moves:
            (outcome,) = referee.play_block(Order([Job(1, 1, (0, 1), ())], dict(enumerate(engines))))
            if isinstance(outcome, Record):
                counts["forfeits" if outcome.culprit else "in time"] += 1
            else:
                counts["void" if "held up" in outcome.reason else "other"] += 1
    finally:
        referee.close()
    return counts


@click.command(help=__doc__)
@click.option("--late-moves", default=2000, show_default=True)
@click.option("--movetime", default=20, show_default=True, help="Milliseconds, with no margin.")
@click.option("--spinners", default=1, show_default=True, help="Busy processes for each core.")
def main(late_moves: int, movetime: int, spinners: int) -> None:
    cases = list(product(WAYS, (False, True)))
    total: Counter[str] = Counter()
    with (
        TemporaryDirectory() as folder,
        spinning(spinners * len(usable_threads())),
        ProcessPoolExecutor(4) as pool,
    ):
        program = compiled(Path(__file__).with_name("thinker.c"), Path(folder))
        each = -(-late_moves // len(cases))
        for (way, sandbox), result in [
            (case, pool.submit(play, program, *case, movetime, each)) for case in cases
        ]:
            total += result.result()
            click.echo(f"{way}{', confined' if sandbox else ''}: {dict(result.result())}")
    late = total["void"] + total["forfeits"]
    click.echo(f"{late:,} late moves: {total['forfeits']} forfeits, {total['warnings']} warnings")
    if total["forfeits"] or total["warnings"]:
        raise click.ClickException("a sound engine was blamed")


if __name__ == "__main__":
    main()
