"""Play a long run of sound and misbehaving engines, while killing the arena, its workers and its engines.

A leak shows only in a process that lives long, so the arena is spared after 40% of the games and its workers
after 70%. Misbehaving engines are restarted throughout. A new worker takes some seconds to start all its
engines, which looks like a leak in a much shorter run.

All but the two bundled engines are in the sandbox. The script exits 1 if any of its checks fails.
"""

import json
import shlex
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic, sleep

import click
import psutil
from measuring import ARENA, adopt_orphans, compiled, query, reap_orphans

HERE = Path(__file__).parent
FAULTY = HERE.parent / "tests/programs/faulty.py"
PAIRINGS = 10
ROWS = "SELECT id, players, scores, ending, moves, times_ms FROM games"
OVERLAP = 5_000
"""How many of the games already seen are read again at each look, since games are not stored in order."""


class Soak:
    def __init__(self, folder: Path, games: int, chance: Random) -> None:
        self.run = folder / "run"
        self.kills: Counter[str] = Counter()
        self.committed: set[int] = set()
        """A hash of each row that was ever seen in the database."""
        self.outlived = 0
        self.usage: dict[str, list[tuple[float, int]]] = {}
        """Samples of (megabytes, descriptors) for the arena and for its workers, each since its last kill."""
        self._folder = folder
        self._chance = chance
        instant = compiled(HERE / "instant.c", folder)
        # The faulty bot plays from a copy, because it writes into its own folder.
        faulty = shlex.join([sys.executable, "-I", "-S", str(shutil.copy(FAULTY, folder))])
        self._sound = {
            "c": "instant random 1",
            "random": "arena_engines.random",
            "greedy": "arena_engines.greedy",
        }
        engines = [f'c="{instant} random 1"', "random", "greedy"]
        engines += [f'faulty=ugi:"{faulty} any 0.02"', f'stubborn=ugi:"{faulty} stubborn"']
        limits = ["--movetime", "100", "--memory", "200", "--jobs", "2", "--sandbox"]
        # The same command starts the run if it was killed before it stored anything, and else resumes it.
        self._command = ["run", *engines, *limits, "--games", str(games // PAIRINGS), "--out", "run"]
        self._start()

    def wait_for(self, stored: int) -> None:
        while self._stored() < stored and self._arena.poll() is None:
            self._sample()
            sleep(0.05)

    def kill(self, victim: str) -> None:
        sleep(self._chance.uniform(0, 0.1))
        with suppress(sqlite3.Error):
            # Only the newest rows are read. Reading all takes so long that the run would outpace the kills.
            self.committed.update(
                map(hash, query(self.run, f"{ROWS} WHERE id > {len(self.committed) - OVERLAP}"))
            )
        if victim == "arena":
            self._arena.kill()
            self._ended()
            self.kills[victim] += 1
            self._start()
            return
        while self._arena.poll() is None:
            with suppress(psutil.Error):
                if found := self._engines() if victim == "engine" else self._workers():
                    name, process = self._chance.choice(found)
                    process.kill()
                    self.kills[name] += 1
                    self.usage["The workers"].clear()
                    return
            sleep(0.05)

    def finish(self) -> int:
        """Let the run end, resume it once more if games were left unplayed, and return its exit status."""
        self.wait_for(sys.maxsize)
        if status := self._ended():
            usage = self.usage
            self._start()
            status, self.usage = self._ended(), usage
        return status

    def _start(self) -> None:
        command = ["resume", "run"] if self._stored() else self._command
        self._arena = subprocess.Popen([*ARENA, *command, "--no-report", "--quiet"], cwd=self._folder)
        self.usage = {"The arena": [], "The workers": []}

    def _ended(self) -> int:
        status = self._arena.wait()
        for process in reap_orphans(2):
            self.outlived += 1
            with suppress(psutil.Error):
                process.kill()
        return status

    def _stored(self) -> int:
        with suppress(sqlite3.Error):
            return int(str(query(self.run, "SELECT count(*) FROM games")[0][0]))
        return 0

    def _engines(self) -> list[tuple[str, psutil.Process]]:
        return [
            (name, process)
            for process in psutil.Process(self._arena.pid).children(recursive=True)
            for name, mark in self._sound.items()
            if " ".join(process.cmdline()).endswith(mark)
        ]

    def _workers(self) -> list[tuple[str, psutil.Process]]:
        children = psutil.Process(self._arena.pid).children()
        return [("worker", child) for child in children if _has_guards(child)]

    def _sample(self) -> None:
        with suppress(psutil.Error):
            arena, workers = psutil.Process(self._arena.pid), [worker for _, worker in self._workers()]
            for name, processes in (("The arena", [arena]), ("The workers", workers)):
                megabytes = sum(process.memory_info().rss for process in processes) / 2**20
                self.usage[name].append((megabytes, sum(process.num_fds() for process in processes)))


def is_flat(name: str, usage: list[tuple[float, int]]) -> bool:
    """Return whether memory and descriptors held steady from the second fifth of the samples to the last."""
    fifth = len(usage) // 5
    (early_mb, early_files), (late_mb, late_files) = (
        [median(column) for column in zip(*part, strict=True)]
        for part in (usage[fifth : 2 * fifth], usage[-fifth:])
    )
    click.echo(
        f"{name}, early and late: {early_mb:.1f} and {late_mb:.1f} MB, "
        f"{early_files:.0f} and {late_files:.0f} descriptors"
    )
    # One engine that is being restarted makes a difference of four descriptors.
    return late_mb <= 1.1 * early_mb and late_files <= early_files + 4


def _has_guards(process: psutil.Process) -> bool:
    return any("guard.py" in " ".join(child.cmdline()) for child in process.children())


def broken_promises(soak: Soak, status: int, scheduled: int) -> list[str]:
    exported = subprocess.run([*ARENA, "export", soak.run], capture_output=True, check=True).stdout
    games = [json.loads(line) for line in exported.splitlines()]
    distinct = len({(game["round"], *game["players"]) for game in games})
    lost = len(soak.committed - set(map(hash, query(soak.run, ROWS))))
    forfeits = [(game["players"][game["culprit"] - 1], game) for game in games if game["culprit"]]
    killed = Counter(name for name, game in forfeits if "SIGKILL" in game["detail"])
    sound = Counter(name for name, _ in forfeits if name != "faulty")
    unjust = sum(count - min(killed[name], soak.kills[name]) for name, count in sound.items())
    for name, game in forfeits:
        if name != "faulty" and "SIGKILL" not in game["detail"]:
            click.echo(f"Round {game['round']}, {name}: {game['detail']}")
    click.echo(
        f"Kills: {soak.kills.total()} {dict(soak.kills)}\n"
        f"Games: {scheduled:,} scheduled, {len(games):,} stored, {distinct:,} distinct\n"
        f"Committed games lost or changed: {lost} of {len(soak.committed):,} seen before a kill\n"
        f"Void games played again: {(soak.run / 'arena.log').read_text().count(' is void: ')}\n"
        f"Forfeits by faulty: {dict(Counter(game['end'] for name, game in forfeits if name == 'faulty'))}\n"
        f"Forfeits by sound engines: {sound.total()}, of which {unjust} were not killed\n"
        f"Processes alive 2 s after an arena ended: {soak.outlived}"
    )
    promises = {
        "every game once": status == 0 and scheduled == len(games) == distinct,
        "no committed game lost": not lost,
        "no unjust forfeit": not unjust,
        "no process left": not soak.outlived,
        **{f"flat use by {name.lower()}": is_flat(name, usage) for name, usage in soak.usage.items()},
    }
    return [promise for promise, kept in promises.items() if not kept]


@click.command(help=__doc__)
@click.option("--games", default=200_000, show_default=True, help="A multiple of 20.")
@click.option("--kills", default=100, show_default=True)
@click.option("--seed", default=1, show_default=True, help="Chooses the moments and the victims.")
def main(games: int, kills: int, seed: int) -> None:
    adopt_orphans()
    chance, started = Random(seed), monotonic()
    with TemporaryDirectory() as folder:
        soak = Soak(Path(folder), games, chance)
        for moment in sorted(chance.randrange(games * 7 // 10) for _ in range(kills)):
            # Where two moments lie close together, the second kill comes while the arena is starting.
            soak.wait_for(moment)
            soak.kill(chance.choice(["worker", "engine", *["arena"] * (4 if moment < games * 0.4 else 0)]))
        broken = broken_promises(soak, soak.finish(), games)
    click.echo(f"Took {monotonic() - started:.0f} s")
    if broken:
        raise click.ClickException(f"broken: {', '.join(broken)}")


if __name__ == "__main__":
    main()
