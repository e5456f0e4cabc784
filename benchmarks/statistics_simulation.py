"""Measure how often the intervals, the sequential test and the adaptive schedule are right.

    OMP_NUM_THREADS=1 python benchmarks/statistics_simulation.py

Games are drawn from known ratings and given to the arena's own code.
The script exits 1 if a target is missed.
"""

import math
from collections.abc import Iterator
from itertools import count, product
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri
from statistics_games import World, draw_chance, joined

from arena.competitions.comparison import COMPETITION
from arena.model import Sprt, Stage
from arena.stats.adaptive import next_step
from arena.stats.games import Flags, Floats, Games
from arena.stats.model import ELO, Model, contests_of
from arena.stats.ratings import PoolFit, fit_pool
from arena.stats.sprt import STRONGER, PairedTest, estimate

SIX = np.linspace(-150, 150, 6)
SCENARIOS = {
    "independent games": (World(SIX, openings=0), 10),
    "unbalanced openings": (World(SIX, imbalance=300), 10),
    "openings that suit engines": (World(SIX, affinity=150), 10),
    "deterministic, 8 openings": (
        World(SIX, imbalance=150, affinity=100, openings=8, deterministic=True),
        40,
    ),
    "four seats": (World(SIX, seat_advantage=(60, 30, 10, 0), affinity=100), 10),
    "one unbeaten engine": (World(np.append(SIX, 10_000)), 10),
}
"""The simulations that test the intervals, by name. Each is a world and the number of rounds to play."""
COVERAGE = (0.93, 0.99)
TESTS = (Sprt(), Sprt(elo1=50, model="normalized"))
FIELD = 30
ROUNDS = 10
SHARES_OF_THE_GAMES = {200: (0.5, 0.6, 0.65), 500: (0.3, 0.35, 0.4)}
"""The shares of a round robin's games at which an adaptive run is judged.

The key is the standard deviation of the true ratings. At the last share, the run must rank as well as the
round robin.
"""


class Line(NamedTuple):
    text: str
    met: bool | None = None


def errors(elo: Floats, truth: Floats, main: Flags) -> Floats:
    """Return how far each rating in the main group is from the truth, with the group's mean as zero."""
    difference = (elo - truth)[main]
    return np.asarray(np.abs(difference - difference.mean()))


def covered(fit: PoolFit, truth: Floats) -> list[bool]:
    """Return whether each interval in the main group contains the truth. A missing interval does not."""
    return list(errors(fit.elo, truth, fit.main) <= fit.margin[fit.main])


def naive_intervals(games: Games, main: Flags) -> tuple[Floats, Floats]:
    """Return the ratings, and the main group's 95% margins, as if every game were independent evidence."""
    parameters, inverse = Model(contests_of(games), len(main), prior=True).fit()
    members = np.flatnonzero(main)
    centre = np.eye(len(members)) - 1 / len(members)
    variance = (centre @ inverse[np.ix_(members, members)] @ centre).diagonal()
    return parameters[: len(main)] * ELO, ndtri(0.975) * np.sqrt(variance) * ELO


def interval_lines(trials: int, rng: np.random.Generator) -> Iterator[Line]:
    yield Line(f"95% intervals, {trials} trials each: how often they hold the truth, and their half-width")
    for name, (world, rounds) in SCENARIOS.items():
        truth = world.truth(rng)
        ours, naive, margins, naive_margins = [], [], [], []
        for _ in range(trials):
            games = world.play(world.round_robin(rounds), rng)
            fit = fit_pool(games, len(truth))
            elo, margin = naive_intervals(games, fit.main)
            ours += covered(fit, truth)
            naive += list(errors(elo, truth, fit.main) <= margin)
            margins += list(fit.margin[fit.main])
            naive_margins += list(margin)
        yield Line(
            f"  {name:<26} ours {np.mean(ours):.1%} (±{np.nanmean(margins):.0f})"
            f"   naive {np.mean(naive):.1%} (±{np.mean(naive_margins):.0f})",
            bool(COVERAGE[0] <= np.mean(ours) <= COVERAGE[1]),
        )


def pair_chances(lead: float) -> Floats:
    """Return the chances of each result of a pair of games on uneven openings, for a lead of `lead` Elo.

    Cell [i, j] is the chance of scoring i/2 when moving first and j/2 when moving second.
    """
    gift = 40 + 150 * ndtri(np.linspace(0.005, 0.995, 100))
    first, second = (
        np.array([1 - expected - draws / 2, draws, expected - draws / 2])
        for expected in (expit((lead + gift) / ELO), expit((lead - gift) / ELO))
        for draws in [draw_chance(expected)]
    )
    return np.asarray(first @ second.T / len(gift))


def chances_at(bound: float, model: str) -> Floats:
    """Return `pair_chances` for an engine whose lead is exactly `bound`, in the Elo of `model`."""

    def excess(lead: float) -> float:
        found = estimate([np.fliplr(pair_chances(lead)).trace(2 - cell) for cell in range(5)])
        return (found.elo if model == "logistic" else found.normalized_elo) - bound

    return pair_chances(brentq(excess, -500, 500))


def tested(test: Sprt, chances: Floats, rng: np.random.Generator) -> PairedTest:
    paired, rounds = PairedTest(test), count(1)
    while not paired.over:
        for cell in rng.choice(9, 64, p=chances.ravel()).tolist():
            number = next(rounds)
            for seat, halves in enumerate(divmod(cell, 3)):
                paired.add(number, seat, halves / 2, opening=number, moves=None)
    return paired


def sprt_lines(trials: int, rng: np.random.Generator) -> Iterator[Line]:
    yield Line(f"SPRT, {trials} trials each: wrong verdicts, against the risk ± 2 standard errors")
    for test, is_null in product(TESTS, (True, False)):
        truth, name, risk = (test.elo0, "alpha", test.alpha) if is_null else (test.elo1, "beta", test.beta)
        chances = chances_at(truth, test.model)
        runs = [tested(test, chances, rng) for _ in range(trials)]
        wrong = np.mean([(run.verdict == STRONGER) == is_null for run in runs])
        games = np.array([2 * len(run.path) for run in runs])
        allowed = 2 * math.sqrt(risk * (1 - risk) / trials)
        yield Line(
            f"  {test.model:<10} {test.elo0:g} to {test.elo1:g}, truth {truth:>2g}: {wrong:.1%}, "
            f"{name} {risk:.0%} ± {allowed:.1%}; {games.mean():.0f} games on average, "
            f"{np.mean(games > COMPETITION.usual_games):.1%} over {COMPETITION.usual_games}",
            abs(wrong - risk) <= allowed,
        )


def adaptive_runs(world: World, shares: tuple[float, ...], rng: np.random.Generator) -> Iterator[Games]:
    """Simulate one adaptive run, and yield its games as it reaches each share of the round robin's games."""
    games = world.play(world.round_robin(1), rng)
    for share in shares:
        while pairs_left := int(share * ROUNDS * math.comb(FIELD, 2)) - len(games) // 2:
            step, done = next_step(games, range(FIELD), pairs_left), int(games.round.max())
            stage = Stage(
                first_round=done + 1, last_round=done + step.rounds, engines=FIELD, tables=step.tables
            )
            games = joined(games, world.play(stage, rng))
        yield games


def adaptive_lines(trials: int, rng: np.random.Generator) -> Iterator[Line]:
    yield Line(f"Adaptive, {FIELD} engines, {trials} trials: pairs in the wrong order, and coverage")
    for spread, shares in SHARES_OF_THE_GAMES.items():
        wrong: list[list[int]] = [[] for _ in range(len(shares) + 1)]
        held: list[list[bool]] = [[] for _ in wrong]
        for _ in range(trials):
            world = World(rng.normal(0, spread, FIELD))
            stronger = world.ratings[:, None] > world.ratings
            runs = [world.play(world.round_robin(ROUNDS), rng), *adaptive_runs(world, shares, rng)]
            for index, games in enumerate(runs):
                fit = fit_pool(games, FIELD)
                wrong[index].append(int((stronger & (fit.elo[:, None] <= fit.elo)).sum()))
                held[index] += covered(fit, world.ratings)
        names = [
            f"{2 * ROUNDS}-game round robin",
            *(f"adaptive, {share:.2f} of its games" for share in shares),
        ]
        for name, pairs, hits in zip(names, wrong, held, strict=True):
            # An adaptive run's intervals must still contain the truth, but may err on the wide side.
            met = sum(pairs) <= sum(wrong[0]) and bool(np.mean(hits) >= COVERAGE[0])
            yield Line(
                f"  sd {spread}, {name:<28} {np.mean(pairs):5.2f} ± {np.std(pairs) / math.sqrt(trials):.2f}"
                f"   covers {np.mean(hits):.1%}",
                met if name == names[-1] else None,
            )


@click.command(help=__doc__)
@click.option("--interval-trials", default=500, show_default=True, help="0 skips the part.")
@click.option("--sprt-trials", default=1000, show_default=True)
@click.option("--adaptive-trials", default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(interval_trials: int, sprt_trials: int, adaptive_trials: int, seed: int) -> None:
    missed = False
    parts = ((interval_lines, interval_trials), (sprt_lines, sprt_trials), (adaptive_lines, adaptive_trials))
    for part, trials in parts:
        for line in part(trials, np.random.default_rng(seed)) if trials else ():
            click.echo(line.text + ("" if line.met is None else "   ok" if line.met else "   MISSED"))
            missed |= line.met is not None and not line.met
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
