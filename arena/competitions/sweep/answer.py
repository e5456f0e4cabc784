"""A sweep's answer is a curve of rating against value."""

from typing import TYPE_CHECKING

from arena.analysis.answer import Answer
from arena.competitions.adaptive import AdaptivePresenter
from arena.competitions.presenter import FixedLengthPresenter
from arena.model import Sweep

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class SweepPresenter(FixedLengthPresenter[Sweep]):
    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        from arena.competitions.sweep.curve import compute_curve

        curve = compute_curve(results, standings, self.kind)
        return curve.answer if curve else None

    def games_owed(self, results: "Results") -> int:
        if self.kind.schedule == "adaptive":
            return AdaptivePresenter[Sweep](self.run).games_owed(results)
        return super().games_owed(results)
