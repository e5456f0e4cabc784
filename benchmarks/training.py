"""Check the intervals of `arena track` in simulation, and measure the speed of `arena.env`.

If PettingZoo is installed, its Connect Four environment is measured too.
"""

from random import Random
from time import process_time

import numpy as np

import arena
from arena.analysis.scale import rating_of
from arena.bots import RATINGS
from arena.competitions.track.play import next_rungs
from arena.stats.games import Games

RUNGS = dict(enumerate(RATINGS["connect4"].values()))
BOT = len(RUNGS)


def tracked(elo, rng):
    rows, rating, number = [], None, 0
    while len(rows) < 200:
        rungs, rounds = next_rungs(RUNGS, rating and rating.elo, len(rows) // 2, 100)
        for number in range(number + 1, number + 1 + rounds):  # noqa: B020
            for rung in rungs:
                for seats in ((BOT, rung), (rung, BOT)):
                    won = rng.random() < 1 / (1 + 10 ** ((RUNGS[rung] - elo) / 400))
                    rows.append((seats, [float(won == (each == BOT)) for each in seats], number))
        players, scores, rounds = map(np.array, zip(*rows, strict=True))
        games = Games(
            players=players,
            scores=scores,
            culprit=0 * rounds,
            round=rounds,
            opening=rounds,
            moves=np.arange(len(rows)) * 2 + 1,
        )
        rating = rating_of(games, BOT, RUNGS)
    return rating


def intervals():
    rng, held, widths = Random(1), [], {}
    for elo in np.linspace(0, max(RUNGS.values()), 20):
        ratings = [tracked(elo, rng) for _ in range(30)]
        held += [each.low <= elo <= each.high for each in ratings]
        widths[elo] = np.mean([each.high - each.elo for each in ratings])
    print(
        f"{np.mean(held):.1%} of {len(held)} held; ±{min(widths.values()):.0f} to "
        f"±{max(widths.values()):.0f} Elo"
    )


def our_steps(rng, games):
    env, steps = arena.env("connect4", lambda state: rng.choice(state.legal_moves())), 0
    for _ in range(games):
        (_, info), done = env.reset(), False
        while not done:
            _, _, done, _, info = env.step(rng.choice(info["action_mask"].nonzero()[0]))
            steps += 1
    return steps


def their_steps(rng, games):
    """Play random games in PettingZoo, and return the number of steps: a move and its reply, as in ours."""
    from pettingzoo.classic import connect_four_v3

    env, moves = connect_four_v3.env(), 0
    for _ in range(games):
        env.reset()
        for _ in env.agent_iter():
            observation, _, done, _, _ = env.last()
            env.step(None if done else rng.choice(observation["action_mask"].nonzero()[0]))
            moves += not done
    return moves / 2


def rate(play):
    play(Random(1), 1)
    started = process_time()
    return play(Random(1), 2000) / (process_time() - started)


if __name__ == "__main__":
    intervals()
    ours, theirs = rate(our_steps), rate(their_steps)
    print(f"{ours:,.0f} steps a second against {theirs:,.0f}: {ours / theirs:.1f} times")
