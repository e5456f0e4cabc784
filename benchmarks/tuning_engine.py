"""Tune a real engine with spoilt weights. Measure the Elo regained, and the pace beside `arena run`."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import ARENA, compiled, judge, measure, query

GAMES = 20_000
USUAL = ["--depth", "4", "--seed", "1", "--no-report", "--quiet"]


def pace(folder, *command):
    seconds = measure([*ARENA, *command, *USUAL, "--games", GAMES, "--out", command[0]], folder).seconds
    return query(folder / command[0], "SELECT count(*) FROM games")[0][0] / seconds


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        folder = Path(name)
        engine = str(compiled(Path(__file__).parent / "weighted.c", folder))
        tuning = pace(folder, "tune", engine)
        again = [*ARENA, "tune", engine, *USUAL, "--games", str(GAMES), "--out", "tune", "--json"]
        tuned = json.loads(subprocess.check_output(again, cwd=folder))["engine"]
        running = pace(folder, "run", tuned, f"twin={tuned.partition('=')[2]}")
        judge("Games a second, against a run", tuning / running, at_least=0.85)
        print(tuned)
        subprocess.run([*ARENA, "run", tuned, engine, *USUAL, "--games", "4000", "--out", "gain"], cwd=folder)
        subprocess.run([*ARENA, "rate", "gain"], cwd=folder)
