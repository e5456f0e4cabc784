"""Measure what `arena mark` itself costs for each student, with small Python bots in the sandbox.

The cost is the CPU time of the whole machine, less the time on the engines' clocks and a bare start of each
bot, so the machine must be quiet. The arena's own process tree cannot be measured instead, because the time
of a bot that is ended in its sandbox is not added to its parent's.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from measuring import ARENA, judge, measure, query

BOT = """from arena.sdk import serve
def choose(state, turn):  # {}
    return turn.rng.choice(state.winning_moves() or state.legal_moves())
serve(choose)
"""


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def cost(students):
    with TemporaryDirectory() as name:
        (bots := Path(name, "bots")).mkdir()
        for number in range(students):
            (bots / f"student_{1000 + number}_{5000 + number}_bot.py").write_text(
                BOT.format(f"{name} {number}")
            )
        command = [
            *ARENA,
            "mark",
            "bots",
            "--against",
            "random=90,greedy=50",
            "--seed",
            "0",
            "--out",
            "marks",
        ]
        before = busy_seconds()
        whole = measure(command, Path(name))
        cpu_seconds = busy_seconds() - before
        starts = (Path(name, "marks/arena.log").read_text().count("started student") + students) / students
        [(thinking,)] = query(Path(name, "marks"), "SELECT sum(value) / 1000 FROM games, json_each(times_ms)")
        start = measure([sys.executable, "-c", "import arena.sdk"], Path(name)).cpu_seconds
    print(f"{students} students: {whole.seconds:.0f} s, {cpu_seconds:.0f} s of CPU, {starts:.1f} starts each")
    return cpu_seconds, starts * start + thinking / students


if __name__ == "__main__":
    (small, _), (large, their_own) = cost(30), cost(300)
    judge("CPU a student, less thinking and starts", large / 300 - their_own, at_most=0.5, unit=" s")
    judge("Ten times the class", large / small, at_most=12)
