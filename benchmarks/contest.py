"""Measure a contest's fairness, its speed when it is large and watched, and what it loses when killed.

The script needs httpx and the sandbox.
"""

import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from measuring import ARENA, judge, query
from msgspec import structs

from arena.competitions.admission import admit
from arena.model import Job, Record
from arena.stats.games import Games
from arena.stats.pairing import NO_ESTIMATES, Estimates, next_pairings
from arena.stats.ratings import fit_pool
from arena.store.inbox import Inbox
from arena.store.writer import RunWriter

BOT = "from arena.sdk import serve\nserve(lambda state, turn: turn.rng.choice(state.legal_moves()))  # {}\n"
PEOPLE = 8


def final_rank(seed, habit):
    """Simulate a contest, and return the final rank of person 0, whose strength is in the middle.

    `habit` says when and how often person 0 submits. Everybody else submits once, in turn.
    """
    rng = Random(seed)
    strengths = [0, *np.linspace(-150, 150, PEOPLE - 1)]
    others = rng.sample(range(1, PEOPLE), PEOPLE - 1)
    order = {
        "early": [0, *others],
        "late": [*others, 0],
        "near-copies": [*others[:4], 0, 0, *others[4:], 0, 0],
    }[habit]
    current, rows, pairs, estimates = {}, [], Counter(), NO_ESTIMATES
    for version, person in enumerate(order):
        current[person] = version
        while chosen := next_pairings(list(current.values()), estimates, pairs, 40):
            for table in chosen * 5:
                pairs[table] += 1
                for one, other in (table, table[::-1]):
                    won = rng.random() < 1 / (
                        1 + 10 ** ((strengths[order[other]] - strengths[order[one]]) / 400)
                    )
                    rows.append(((one, other), (1.0 * won, 1.0 - won), pairs[table] + sum(table)))
            players, scores, rounds = map(np.array, zip(*rows, strict=True))
            moves = np.arange(len(rows)) * 2 + 1
            games = Games(
                players=players, scores=scores, culprit=0 * rounds, round=rounds, opening=rounds, moves=moves
            )
            if len(np.unique(players)) == version + 1:
                fit = fit_pool(games, version + 1, with_gaps=True)
                estimates = Estimates(dict(enumerate(fit.elo)), fit.gap_margin)
    return 1 + sum(estimates.elo[each] > estimates.elo[current[0]] for each in current.values())


def fairness():
    for habit in ("early", "late", "near-copies"):
        ranks = [final_rank(seed, habit) for seed in range(80)]
        print(f"{habit}: mean rank {np.mean(ranks):.2f} ± {1.96 * np.std(ranks) / len(ranks) ** 0.5:.2f}")


@contextmanager
def site(folder):
    command = [*ARENA, "serve", folder, "greedy", "mcts:movetime=10", "--port", "0", "--upload-rate", "1000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.kill()


def upload(client, token, mark):
    files, headers = {"file": ("bot.py", BOT.format(mark))}, {"Authorization": f"Bearer {token}"}
    return client.post("/api/submissions", files=files, headers=headers).raise_for_status().json()["id"]


def wait_for_rating(client, name):
    while f'"name":"{name}"' not in client.get("/api/standings").text:
        time.sleep(0.2)


def fill(folder):
    """Fill a contest with 200 people of ten versions each, and a million made-up games.

    Every version is a copy of one real upload. It gets 20 games against each of 25 versions that were
    current when it came.
    """
    rng, inbox = Random(1), Inbox(folder)
    engine, versions = inbox.engine(1), []
    for number in range(2000):
        person = f"p{number % 200}"
        versions.append(structs.replace(engine, name=person, person=person, play_version=number + 2))
        inbox.add(person, "bot.py", b"-", 100)
        inbox.settle(inbox.waiting()[0], versions[-1], "")
    with RunWriter.open(folder) as writer:
        run, first = writer.tournament, max(writer.stored_ids()) + 1
        writer.update(admit(run, versions))
        ids, elo = count(first), [rng.gauss(0, 200) for _ in range(2003)]
        openings = list(product("abcdefg", repeat=3))
        for new in range(3, 2003):
            rivals = rng.sample([each for each in range(max(new - 199, 0), max(new, 200)) if each != new], 25)
            writer.add(
                Record(Job(next(ids), 1, (one, other), moves), [*moves], [None] * 3, (won, 1 - won), "win")
                for rival in rivals
                for moves in openings[(new + rival) % 64 :][:10]
                for one, other in ((new, rival), (rival, new))
                for won in [float(rng.random() < 1 / (1 + 10 ** ((elo[other] - elo[one]) / 400)))]
            )


def large(folder):
    first, token = Inbox(folder).invite(["first", "newcomer"])
    with site(folder) as client:
        started = time.monotonic()
        upload(client, first, 0)
        wait_for_rating(client, "first")
        judge("First rating in a new contest", time.monotonic() - started, at_most=30, unit=" s")
    fill(folder)
    with site(folder) as client, ThreadPoolExecutor(50) as pool:
        wait_for_rating(client, "p0")
        waits, watching = [], True

        def watch(number):
            time.sleep(number / 50)
            while watching:
                asked = time.monotonic()
                client.get("/api/standings").raise_for_status()
                waits.append(time.monotonic() - asked)
                client.get("/api/live").raise_for_status()
                time.sleep(1)

        watchers, started = pool.map(watch, range(50)), time.monotonic()
        upload(client, token, 1)
        wait_for_rating(client, "newcomer")
        judge("First rating among a million games", time.monotonic() - started, at_most=30, unit=" s")
        watching = False
        list(watchers)
    judge("Standings, 95th percentile", 1000 * np.percentile(waits, 95), at_most=100, unit=" ms")
    print("Time forfeits:", query(folder, "SELECT count(*) FROM games WHERE ending = 'time'")[0][0])


def kills(folder):
    rng, accepted, seen, [token] = Random(1), [], set(), Inbox(folder).invite(["ann"])
    for number in range(50):
        with site(folder) as client:
            accepted.append(upload(client, token, number))
            time.sleep(rng.uniform(0, 2))
            with suppress(Exception):
                seen.update(query(folder, "SELECT id, moves FROM games"))
    with site(folder) as client:
        client.get("/api/standings")
        while Inbox(folder).waiting():
            time.sleep(0.5)
    kept = {each.id for each in Inbox(folder).of_person("ann") if each.status != "refused"}
    lost = seen - set(query(folder, "SELECT id, moves FROM games"))
    print(f"50 kills lost {len(set(accepted) - kept)} of 50 uploads and {len(lost)} of {len(seen):,} games")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("fairness", "large", "kills"):
        with TemporaryDirectory() as name:
            fairness() if part == "fairness" else {"large": large, "kills": kills}[part](Path(name))
