"""Measure how much Elo simulated engines still lack after tuning, beside plain SPSA, TPE and CMA-ES.

TPE and CMA-ES need `pip install optuna cmaes`, and run only with --peers.
"""

import sys
from random import Random
from statistics import mean

import numpy as np

from arena.model import Sprt
from arena.model.kinds import Range
from arena.stats.sprt import STRONGER, PairedTest
from arena.stats.tuning import Tuner

BUDGETS = {2: 2000, 6: 5000, 20: 20_000}
SHAPES = ("bowl", "lopsided", "rotated")
DRAWS = 0.1


class Landscape:
    """A simulated engine's strength as a function of its options, each of which runs from 0 to 1.

    The defaults of 0.5 are 100 Elo below the best values.
    """

    def __init__(self, count, shape, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.best = 0.5 + rng.choice([-1, 1], count) * rng.uniform(0.15, 0.3, count)
        self.weights = np.exp(rng.uniform(0, np.log(10 if shape == "rotated" else 3), count))
        self.axes = np.linalg.qr(rng.normal(size=(count, count)))[0] if shape == "rotated" else np.eye(count)
        self.steeper = 3 if shape == "lopsided" else 1
        self.weights *= 100 / self.loss([0.5] * count)

    def loss(self, values):
        offsets = self.axes @ (np.asarray(values) - self.best)
        return float(self.weights @ (offsets**2 * np.where(offsets > 0, self.steeper, 1)))

    def score(self, first, second, games=2):
        lead = min(self.loss(first) - self.loss(second), 3000)
        expected = 1 / (1 + 10 ** (lead / 400))
        draws = DRAWS * 4 * expected * (1 - expected)
        luck = self.rng.random(games)
        return float(((luck < expected - draws / 2).sum() + (luck < expected + draws / 2).sum()) / 2 / games)


def ours(land, count, games, wide=1, start=None):
    start = [0.5] * count if start is None else start
    tuner, rng = Tuner([Range("", each, 0.5 - wide / 2, 0.5 + wide / 2) for each in start]), Random(1)
    for number in range(games // 2):
        trial = tuner.trial(number, rng)
        tuner.add(trial, land.score(*trial))
    return tuner.best()


def usual_spsa(land, count, games):
    values, pairs = np.full(count, 0.5), games // 2
    for number in range(1, pairs + 1):
        width = 0.05 * (pairs / number) ** 0.101
        gain = 0.002 * 0.05**2 * (1.1 * pairs / (0.1 * pairs + number)) ** 0.602
        signs = land.rng.choice([-1, 1], count)
        wins_less_losses = 4 * land.score(values + width * signs, values - width * signs) - 2
        values = np.clip(values + gain / width * wins_less_losses * signs, 0, 1)
    return values


def tpe(land, count, games):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
    names = [str(index) for index in range(count)]
    study.optimize(
        lambda trial: land.score([trial.suggest_float(name, 0, 1) for name in names], [0.5] * count, 100),
        games // 100,
    )
    return [study.best_params[name] for name in names]


def cma(land, count, games):
    from cmaes import CMA

    search = CMA(np.full(count, 0.5), 0.2, bounds=np.array([[0, 1]] * count), population_size=50, seed=1)
    for _ in range(games // 400):
        centre = search.mean.copy()
        search.tell([(each, -land.score(each, centre, 8)) for each in [search.ask() for _ in range(50)]])
    return search.mean


METHODS = {
    "arena": ours,
    "arena, ranges 10 times wider": lambda *given: ours(*given, wide=10),
    "arena, defaults already best": lambda land, *given: ours(land, *given, start=list(land.best)),
}
PEERS = {"SPSA, usual advice": usual_spsa, "Optuna's TPE": tpe, "CMA-ES": cma}


def left(method, count, shape, trials):
    lands = [Landscape(count, shape, seed) for seed in range(trials)]
    return mean(land.loss(method(land, count, BUDGETS[count])) for land in lands)


def false_gains(trials=1000):
    """Return the share of final tests that wrongly say "stronger" when no option matters.

    The tuned values then equal the defaults in strength, so only the test needs simulating.
    """
    land, wrong = Landscape(2, "bowl", 1), 0
    for _ in range(trials):
        test = PairedTest(Sprt())
        for number in range(1, 2001):
            for seat in (0, 1):
                test.add(number, seat, land.score(land.best, land.best, 1), number, number)
            if test.over:
                break
        wrong += test.verdict == STRONGER
    return wrong / trials


if __name__ == "__main__":
    print(f"Called stronger when no option matters: {false_gains():.1%}")
    print(f"Elo left ({', '.join(SHAPES)}) with {', '.join(map(str, BUDGETS))} options")
    for name, method in (METHODS | (PEERS if "--peers" in sys.argv else {})).items():
        cells = [
            " ".join(
                f"{left(method, count, shape, max(60 // count // (1 + 2 * (method is tpe)), 2)):5.1f}"
                for shape in SHAPES
            )
            for count in BUDGETS
        ]
        print(f"{name:30}", " | ".join(cells), flush=True)
