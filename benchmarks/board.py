"""Measure in a real browser how soon `arena board` shows a person's move, and a position's exact values.

The targets, at the 95th percentile, are 100 ms for a move, and 1 s for the values from ply 8 on. The games
are random, and each move is made while the solver is at work or has just finished. It needs Chromium.
"""

import shutil
import subprocess
from random import Random
from statistics import median, quantiles

import click
from measuring import ARENA
from playwright.sync_api import Page, sync_playwright

from arena.games import load_game

FIRST_PLY = 8
_TARGETS_MS = {"a move": 100, "exact values": 1000}
_TIME_MOVE = """async ([move, ply, wantsValues]) => {
  const until = async (isDone) => { do await new Promise(requestAnimationFrame); while (!isDone()); };
  const isExact = (each) => /draw| in /.test(each.textContent);
  const hasGivenUp = () => document.getElementById("verdict").textContent.includes("Not everything");
  const started = performance.now();
  document.querySelector(`#legal [value="${move}"]`).click();
  await until(() => document.getElementById("board").dataset.ply === String(ply));
  const shown = performance.now() - started;
  if (!wantsValues) return [shown, null];
  await until(() => hasGivenUp() || [...document.querySelectorAll("#legal small")].every(isExact));
  return [shown, performance.now() - started];
}"""


def time_game(page: Page, rng: Random, times: dict[str, list[float]]) -> None:
    """Play one random game on the page, and add its times in milliseconds to `times`."""
    state = load_game("connect4").start()
    page.reload()
    page.wait_for_selector("#legal button")
    while not state.scores:
        state.play(move := rng.choice(state.legal_moves()))
        ply = len(state.moves)
        shown, solved = page.evaluate(_TIME_MOVE, [move, ply, ply >= FIRST_PLY and not state.scores])
        times["a move"].append(shown)
        if solved is not None:
            times["exact values"].append(solved)


@click.command(help=__doc__)
@click.option("--games", type=click.IntRange(min=2), default=30, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(games: int, seed: int) -> None:
    rng, times = Random(seed), {name: list[float]() for name in _TARGETS_MS}
    with subprocess.Popen([*ARENA, "board"], stdout=subprocess.PIPE, text=True) as board:
        try:
            assert board.stdout
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(board.stdout.readline().strip())
                for _ in range(games):
                    time_game(page, rng, times)
        finally:
            board.terminate()
    for name, each in times.items():
        high = quantiles(each, n=20, method="inclusive")[-1]
        figures = f"median {median(each):.0f} ms, 95th percentile {high:.0f} ms"
        click.echo(f"{name}: {figures} of {len(each)} (target {_TARGETS_MS[name]} ms)")


if __name__ == "__main__":
    main()
