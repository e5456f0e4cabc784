"""Measure how busy a run keeps a slow language model, and the memory that this takes. It needs Linux.

The model is the tests' mock on loopback, whose answers each take a second.
"""

import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep

import click
import psutil
from measuring import ARENA, adopt_orphans, judge, reap_orphans

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from model_service import ModelService, says

SECONDS_AN_ANSWER = 1.0


def tree_megabytes() -> float:
    """Return the proportional set size of all our descendants, which counts shared pages once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def measure_run(title: str, models: int, games: int, jobs: int) -> None:
    asked: list[float] = []

    def script(request):
        if not request.is_trial:
            asked.append(monotonic())
        move = random.Random(request.prompt).choice(request.legal)
        return says(f"{'Let me think. ' * 100}\nFinal answer: {move}", seconds=SECONDS_AN_ANSWER)

    with ModelService(script) as service, TemporaryDirectory() as folder:
        engines = [service.engine(model="one"), service.engine(model="two") if models == 2 else "greedy"]
        options = ["--games", str(games), "--jobs", str(jobs), "--seed", "1", "--no-report", "--out", "run"]
        with (path := Path(folder, "output")).open("w") as output:
            began, peak = monotonic(), 0.0
            run = subprocess.Popen(
                [*ARENA, "run", *engines, *options], cwd=folder, stdout=output, stderr=output
            )
            while run.poll() is None:
                sleep(0.2)
                if int((monotonic() - began) * 5) % 10 == 0:  # Reading the sizes is itself costly.
                    peak = max(peak, tree_megabytes())
            seconds = monotonic() - began
        said = path.read_text()
        reap_orphans(2)
    if run.returncode:
        raise click.ClickException(said)
    # The first quarter of the answers has the start of the processes, and the last has the last few games.
    first, last = len(asked) // 4, 3 * len(asked) // 4
    steady, whole, most = (
        (last - first) / (asked[last] - asked[first]),
        len(asked) / seconds,
        jobs / SECONDS_AN_ANSWER,
    )
    click.echo(f"{title}: {games} games, {len(asked):,} answers, {seconds:.0f} s")
    judge(f"  Steady state, {steady:.1f} answers a second", 100 * steady / most, at_least=85, unit="%")
    judge(f"  Whole run, {whole:.1f} answers a second", 100 * whole / most, at_least=85, unit="%")
    judge("  Peak memory", peak / 1000, at_most=3, unit=" GB")
    click.echo(f"  Warning about cores: {'YES' if ' core' in said else 'none'}")


@click.command(help=__doc__)
@click.option("--games", default=1000, show_default=True, help="Games against greedy. Two models play 40%.")
@click.option("--jobs", default=32, show_default=True, help="Games at once.")
@click.option("--only", type=click.Choice(["greedy", "models"]), help="Measure only this pairing.")
def main(games: int, jobs: int, only: str | None) -> None:
    adopt_orphans()
    if only != "models":
        measure_run("One model against greedy", 1, games, jobs)
    if only != "greedy":
        measure_run("Two models", 2, 2 * max(games // 5, 1), jobs)


if __name__ == "__main__":
    main()
