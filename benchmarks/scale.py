"""Measure large runs on two jobs: a million games, fifty Python engines, and two hundred engines."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measuring import ARENA, Cost, compiled, judge, measure, query

HERE = Path(__file__).parent


def random_engines(engine: Path, count: int) -> list[str]:
    return [f'e{seed}=ugi:"{engine} random {seed}"' for seed in range(1, count + 1)]


def play(folder: Path, engines: list[str], *options: object) -> tuple[Cost, int]:
    """Play a run, and return what it cost and how many games it stored."""
    shutil.rmtree(folder / "run", ignore_errors=True)
    cost = measure([*ARENA, "run", *engines, "--jobs", 2, "--out", "run", "--nodes", 1, *options], folder)
    [(games,)] = query(folder / "run", "SELECT count(*) FROM games WHERE culprit IS NULL")
    return cost, int(str(games))


def many_games(folder: Path, engine: Path, games: int) -> None:
    sizes = []
    for asked in (games // 10, games):
        run, stored = play(folder, random_engines(engine, 5), "--games", asked // 10, "--no-report")
        costs = {"run": run} | {name: measure([*ARENA, name, "run"], folder) for name in ("rate", "report")}
        sizes.append(costs)
        figures = ", ".join(
            f"{name} {cost.seconds:.1f} s in {cost.peak_mb:.0f} MB" for name, cost in costs.items()
        )
        page_mb = (folder / "run/report.html").stat().st_size / 1e6
        click.echo(f"{stored:,} games: {figures}; report.html {page_mb:.1f} MB")
    small, large = sizes
    judge("Memory of the runner", large["run"].peak_mb, at_most=200, unit=" MB")
    judge("arena rate", large["rate"].seconds, at_most=10, unit=" s")
    judge("arena report", large["report"].seconds, at_most=60, unit=" s")
    judge("Memory of arena report", large["report"].peak_mb / 1024, at_most=2, unit=" GB")
    for name in large:
        judge(
            f"Time of {name} for ten times the games", large[name].seconds / small[name].seconds, at_most=12
        )


def many_python_engines(folder: Path) -> None:
    cost, games = play(folder, [f"bot{number}=random" for number in range(50)], "--no-report")
    # Each engine is also started once before the run, to be tried out.
    starts = (folder / "run/arena.log").read_text().count(": started ") + 50
    click.echo(f"50 Python engines: {games:,} games and {starts:,} starts in {cost.seconds:.0f} s")
    judge("Engine starts for ten games", 10 * starts / games, at_most=1)


def many_engines(folder: Path, engine: Path) -> None:
    cost, games = play(folder, random_engines(engine, 200), "--games", 2)
    click.echo(
        f"200 engines: {games:,} games played and reported in {cost.seconds:.0f} s and {cost.peak_mb:.0f} MB"
    )


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["games", "python", "engines"]))
@click.option("--games", default=1_000_000, show_default=True)
def main(parts: tuple[str, ...], games: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        engine = compiled(HERE / "instant.c", folder)
        if "games" in parts or not parts:
            many_games(folder, engine, games)
        if "python" in parts or not parts:
            many_python_engines(folder)
        if "engines" in parts or not parts:
            many_engines(folder, engine)


if __name__ == "__main__":
    main()
