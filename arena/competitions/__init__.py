"""The kinds of run: one file and one row each. Nothing else asks which kind a run is."""

from arena.competitions.adaptive import Adaptive
from arena.competitions.base import Competition
from arena.competitions.comparison.play import SequentialTest
from arena.competitions.contest import Contest
from arena.competitions.knockout import Knockout
from arena.competitions.marking.play import Marking
from arena.competitions.round_robin import Gauntlet, RoundRobin
from arena.competitions.sweep.play import AdaptiveSweep, GauntletSweep, RoundRobinSweep
from arena.competitions.track.play import Track
from arena.competitions.tuning import Tuning
from arena.model import Tournament
from arena.settings.options import Settings

KINDS: tuple[type[Competition], ...] = (
    Tuning,
    Marking,
    Track,
    Contest,
    SequentialTest,
    Knockout,
    *(RoundRobinSweep, GauntletSweep, AdaptiveSweep),
    Adaptive,
    Gauntlet,
    RoundRobin,
)
"""A run is of the first that it fits."""


def kind_of(run: Settings | Tournament) -> type[Competition]:
    return next((kind for kind in KINDS if kind.fits(run)), RoundRobin)


def competition_of(run: Tournament) -> Competition:
    return kind_of(run)(run)
