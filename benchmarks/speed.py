"""Measure what the arena itself costs a move, beside other runners and a bare exchange of lines in C.

Every runner plays the same number of 30-move games between two copies of an engine that answers at once, on
two jobs, start-up included. They take turns, and each figure is the median of the turns. The arena checks and
stores every game; the chess runners check their moves and write no PGN.
"""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic

import click
from measuring import ARENA, Cost, compiled, judge, measure, query

HERE = Path(__file__).parent
MOVES = 30
JOBS = 2
MODES = {"talk": "talking", "script": "silent"}
BINARY = click.Path(exists=True, dir_okay=False, resolve_path=True)
LIMITS = {
    "movetime": (["--movetime", 1000], "movetime=1", "st=1"),
    "tc": (["--tc", "60+1"], "tc=60+1", "tc=60+1"),
}
"""For each kind of limit, the arguments that give it to the arena, to c-chess-cli and to fastchess."""


class Bench:
    def __init__(self, folder: Path, limit: str, turns: int) -> None:
        self.folder = folder
        self.engine = compiled(HERE / "instant.c", folder)
        self._ping_pong = compiled(HERE / "ping_pong.c", folder)
        self._limits = LIMITS[limit]
        self._turns = turns

    def in_turns(self, runners: dict[str, Callable[[], Cost]]) -> dict[str, Cost]:
        turns = [{name: run() for name, run in runners.items()} for _ in range(self._turns)]
        return {
            name: Cost(*(median(turn[name][field] for turn in turns) for field in range(3)), "")
            for name in runners
        }

    def arena(self, games: int, *options: object, think_us: int = 0, mode: str = "script") -> Cost:
        run = self.folder / "run"
        engines = [f'{name}="{self.engine} {mode} {think_us}"' for name in "ab"]
        usual = ["--games", games, "--openings", "none", "--no-report", "--out", run, *self._limits[0]]
        cost = measure([*ARENA, "run", *engines, *usual, *options], self.folder)
        whole = f"SELECT count(*) FROM games WHERE ending = 'win' AND length(moves) = {2 * MOVES - 1}"
        if query(run, whole) != [(games,)]:
            raise click.ClickException("the arena did not store every game whole")
        shutil.rmtree(run)
        return cost

    def ping_pong(self, games: int) -> Cost:
        return measure([self._ping_pong, JOBS, games, MOVES, self.engine, "script"], self.folder)

    def c_chess_cli(self, binary: str, games: int, mode: str) -> Cost:
        engines = ["-engine", "name=a", "-engine", "name=b"]
        each = ["-each", f"cmd={self.engine} {mode}", self._limits[1]]
        return self._peer([binary, *each, *engines, "-games", games, "-concurrency", JOBS], "checkmate")

    def fastchess(self, binary: str, games: int, mode: str) -> Cost:
        engines = ["-engine", "name=a", "-engine", "name=b"]
        each = ["-each", f"cmd={self.engine}", f"args={mode}", self._limits[2]]
        quiet = ["-ratinginterval", 0, "-autosaveinterval", 0]
        return self._peer(
            [binary, *engines, *each, "-rounds", games // 2, "-concurrency", JOBS, *quiet], "mates"
        )

    def first_move(self) -> Cost:
        bell, run = self.folder / "bell", self.folder / "run"
        engines = [f'{name}="{self.engine} random {seed} {bell}"' for seed, name in enumerate("ab")]
        started = monotonic()
        measure([*ARENA, "run", *engines, "--no-report", "--out", run], self.folder)
        seconds = min(map(float, bell.read_text().split())) - started
        bell.unlink()
        shutil.rmtree(run)
        return Cost(seconds, 0, 0, "")

    def _peer(self, command: Sequence[object], sign_of_a_whole_game: str) -> Cost:
        cost = measure(command, self.folder)
        if sign_of_a_whole_game not in cost.output:
            raise click.ClickException(f"{command[0]} did not play its games to the end:\n{cost.output}")
        return cost


def move_loop(bench: Bench, games: int, c_chess_cli: str | None, fastchess: str | None) -> None:
    runners: dict[str, Callable[[], Cost]] = {"ping-pong": lambda: bench.ping_pong(games)}
    for mode, title in MODES.items():
        runners[f"arena, {title}"] = partial(bench.arena, games, "--jobs", JOBS, mode=mode)
        if c_chess_cli:
            runners[f"c-chess-cli, {title}"] = partial(bench.c_chess_cli, c_chess_cli, games, mode)
        if fastchess:
            runners[f"fastchess, {title}"] = partial(bench.fastchess, fastchess, games, mode)
    costs = bench.in_turns(runners)
    click.echo(f"{'':22}{'Moves a second':>16}{'CPU a move':>13}")
    for name, cost in costs.items():
        moves = games * MOVES
        click.echo(f"{name:22}{moves / cost.seconds:16,.0f}{cost.cpu_seconds / moves * 1e6:10.1f} µs")
    for title in ("talking", "silent"):
        for peer in ("c-chess-cli", "fastchess"):
            if theirs := costs.get(f"{peer}, {title}"):
                ratio = theirs.seconds / costs[f"arena, {title}"].seconds
                judge(f"Moves a second against {peer}, {title}", ratio, at_least=1)


def scaling(bench: Bench, games: int) -> None:
    costs = bench.in_turns(
        {
            "one": lambda: bench.arena(games, "--jobs", 1, think_us=2000),
            "two": lambda: bench.arena(games, "--jobs", 2, think_us=2000),
            "dask": lambda: bench.arena(games, "--jobs", 2, "--cluster", "local", think_us=2000),
        }
    )
    judge("Two jobs against one, 2 ms a move", costs["one"].seconds / costs["two"].seconds, at_least=1.85)
    judge("Dask against local, 2 ms a move", costs["two"].seconds / costs["dask"].seconds, at_least=0.85)


@click.command(help=__doc__)
@click.option("--c-chess-cli", type=BINARY, help="The path of its binary.")
@click.option("--fastchess", type=BINARY, help="The path of its binary.")
@click.option("--games", default=20_000, show_default=True, help="With engines that answer at once.")
@click.option("--thinking-games", default=600, show_default=True, help="With engines that think; 0 to skip.")
@click.option("--limit", type=click.Choice(list(LIMITS)), default="tc", show_default=True)
@click.option("--turns", default=3, show_default=True)
def main(
    c_chess_cli: str | None, fastchess: str | None, games: int, thinking_games: int, limit: str, turns: int
) -> None:
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), limit, turns)
        move_loop(bench, games, c_chess_cli, fastchess)
        first_move = bench.in_turns({"arena": bench.first_move})["arena"]
        judge("Command to first move", first_move.seconds, at_most=0.5, unit=" s")
        if thinking_games:
            scaling(bench, thinking_games)


if __name__ == "__main__":
    main()
