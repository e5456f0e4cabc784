"""This module works out what a comparison has shown: the path of its test, the gap in Elo, and the
verdict.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from arena.analysis.answer import Answer, Plot, Series
from arena.competitions.comparison.forfeits import Forfeits, count_forfeits
from arena.model import Sprt
from arena.stats.games import NO_OPENING, Games
from arena.stats.intervals import WIDEST_MARGIN, sweep_bound
from arena.stats.ratings import PoolFit, fit_pool
from arena.stats.sprt import NOT_STRONGER, STRONGER, PairedTest, bounds
from arena.store.results import Results
from arena.text import counted, printable

UNDECIDED = "undecided"
EXIT_STATUS = {STRONGER: 0, NOT_STRONGER: 3, UNDECIDED: 4}
_FAILED = 1
_ONE_SIDED_ELO = -200


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """A verdict holds a test's result.

    Its figures are the new engine's, over the pairs that the test used.
    """

    new: str
    old: str
    test: Sprt
    verdict: str
    """The verdict in words is `stronger`, `not stronger` or `undecided`."""
    path: tuple[float, ...]
    """The path holds the log-likelihood ratio after each pair of games."""
    lower: float
    upper: float
    counts: tuple[int, ...]
    """How many pairs of games gave the new engine 0, 0.5, 1, 1.5 and 2 points."""
    more_games: int | None
    """About how many more games a verdict needs.

    None if there is one, or if more games would not bring it.
    """
    left_out: int
    """How many stored games were played after the test had ended, and so do not count."""
    fields: dict[str, object]
    claim: str
    evidence: str
    details: tuple[str, ...]
    """These lines give the score and the state of the test, and are shown before the sentence."""
    forfeits: Forfeits
    failed: bool
    """Whether the new engine's forfeits fail it, whatever the verdict."""

    @property
    def sentence(self) -> str:
        verdict = f"{self.claim}: {self.evidence}."
        if self.failed:
            return " ".join([self._failure, f"On the score alone: {verdict}", *self._forfeits_by_old()])
        return " ".join([verdict, *self._forfeits_by_new(), *self._forfeits_by_old()])

    @property
    def answer(self) -> Answer:
        named = self.evidence.startswith(f"{printable(self.new, 80)} ")  # A name keeps its case.
        support = f"{self.evidence[0] if named else self.evidence[0].upper()}{self.evidence[1:]}."
        support += f" {printable(self.new, 80)} is the new bot, and {printable(self.old, 80)} the old."
        remarks = []
        if self.left_out:
            support += (
                f" The tables and charts also count {counted(self.left_out, 'game')} played after that."
            )
            remarks.append(f"The test leaves out {counted(self.left_out, 'game')} played past its verdict.")
        plot = Plot(
            "llr",
            "The path of the test",
            "The log-likelihood ratio after each pair of games. A bound ends the test.",
            "Games played",
            "Log-likelihood ratio",
            [Series(range(0, 2 * len(self.path) + 1, 2), [0, *self.path])],
            bounds=[(self.lower, "Not stronger"), (self.upper, "Stronger")],
        )
        headline, warnings = f"{self.claim}.", self._forfeits_by_new()
        if self.failed:
            headline, support = self._failure, f"On the score alone: {self.claim}. {support}"
            warnings = [f"{self._failure} To go by the score alone, add --allow-forfeits."]
        elif self.forfeits.by_engine[1]:
            headline = f"{self.claim}, counting forfeits by {printable(self.old, 80)}."
        return Answer(
            headline,
            " ".join([support, *self._forfeits_by_old()]),
            self.sentence,
            self.details,
            tuple(remarks),
            exit_status=_FAILED if self.failed else EXIT_STATUS[self.verdict],
            plots=(plot,) if self.path else (),
            fields=self.fields | {"failure": self._failure} if self.failed else self.fields,
            warnings=(*warnings, *self._forfeits_by_old()),
        )

    @property
    def _failure(self) -> str:
        return f"{printable(self.new, 80)} fails, as it forfeited {self.forfeits.tally(0)}."

    def _forfeits_by_new(self) -> list[str]:
        if not self.forfeits.by_engine[0]:
            return []
        return [f"{printable(self.new, 80)} forfeited {self.forfeits.tally(0)}."]

    def _forfeits_by_old(self) -> list[str]:
        if not self.forfeits.by_engine[1]:
            return []
        return [self.forfeits.gift(printable(self.new, 80), printable(self.old, 80))]


def compute_verdict(results: Results, test: Sprt, *, timed: bool = True) -> Verdict:
    """Compare the first of two engines with the second. `timed` is whether the first has a clock."""
    paired = replayed_test(results.games, test)
    entered = np.isin(results.games.round, paired.rounds)
    games = results.games.where(entered)
    names = [printable(name, 80) for name in results.names]
    lower, upper = bounds(test)
    fit = fit_pool(games, 2, anchors={1: 0}) if len(games) else None
    # How far play went past the verdict depends on the machine, so no forfeit there may count.
    kept = results.games.round <= (paired.rounds[-1] if paired.over else math.inf)
    forfeits = count_forfeits(results.games.where(kept), results.ends[kept])
    failed = forfeits.show_a_fault(timed=timed) and not test.allow_forfeits
    counts = {
        name: ends.total() for name, ends in zip(results.names, forfeits.by_engine, strict=True) if ends
    }
    details = [_score(games, paired, *names)]
    details.append(
        f"LLR {paired.llr:.2f}, with bounds {lower:.2f} and {upper:.2f}, "
        f"for {test.elo1:g} against {test.elo0:g} {_unit(test)}."
    )
    if fit and paired.verdict == STRONGER and test.elo0 >= 0 and fit.elo[0] < fit.margin[0]:
        details.append("The test needs fewer games than the interval, which still reaches below 0.")
    behind = fit and paired.verdict == NOT_STRONGER and _is_clearly_behind(paired, fit)
    if fit and behind and -fit.elo[0] < fit.margin[0] <= WIDEST_MARGIN:
        details.append("So many lost pairs are not chance, though the interval still reaches above 0.")
    claim, evidence = _conclusion(games, paired, fit, *names)
    return Verdict(
        new=results.names[0],
        old=results.names[1],
        test=test,
        verdict=paired.verdict or UNDECIDED,
        path=tuple(paired.path),
        lower=lower,
        upper=upper,
        counts=tuple(paired.counts),
        more_games=paired.more_games,
        left_out=int((~kept).sum()),
        fields=_fields(paired, fit, len(games)) | {"forfeits": counts},
        forfeits=forfeits,
        failed=failed,
        claim=claim,
        evidence=evidence,
        details=tuple(details),
    )


def _fields(paired: PairedTest, fit: PoolFit | None, games: int) -> dict[str, object]:
    elo, margin = (float(fit.elo[0]), float(fit.margin[0])) if fit else (math.nan, math.nan)
    margin = margin if margin <= WIDEST_MARGIN else math.nan
    figures = {"elo": elo, "low": elo - margin, "high": elo + margin, "games": games, "llr": paired.llr}
    known = {key: round(value, 3) if math.isfinite(value) else None for key, value in figures.items()}
    return {"verdict": paired.verdict or UNDECIDED, **known}


def replayed_test(games: Games, test: Sprt) -> PairedTest:
    paired = PairedTest(test)
    seats = games.players.argmin(axis=1)
    columns = (games.round, seats, games.scores[np.arange(len(games)), seats], games.opening, games.moves)
    for number, seat, score, opening, moves in zip(*(column.tolist() for column in columns), strict=True):
        paired.add(number, seat, score, None if opening == NO_OPENING else opening, moves)
    return paired


def _unit(test: Sprt) -> str:
    return "Elo" if test.model == "logistic" else "normalized Elo"


def _score(games: Games, paired: PairedTest, new: str, old: str) -> str:
    scores = games.scores[games.players == 0]
    wins, draws, losses = (int((scores == score).sum()) for score in (1, 0.5, 0))
    return (
        f"{new} against {old}: {wins:,} won, {draws:,} drawn, {losses:,} lost. "
        f"Pairs that scored 0, 0.5, 1, 1.5 and 2: {', '.join(map(str, paired.counts))}."
    )


def _conclusion(games: Games, paired: PairedTest, fit: PoolFit | None, new: str, old: str) -> tuple[str, str]:
    if fit is None:
        return "Undecided", "the first pair of games has not been played"
    played = counted(len(games), "game")
    if paired.only_replays:
        return (
            f"Undecided after {played}",
            f"{new} and {old} only replay the same two games, move for move, "
            "so vary them with --openings auto",
        )
    if paired.verdict:
        kept = paired.verdict == STRONGER and paired.test.elo0 < 0 and paired.test.elo1 <= 0
        opening = "Nothing was lost, as far as the test can tell. " if kept else ""
        return f"{opening}{new} is {_claim(paired, fit, old)}", f"after {played}, {_gap(fit, 'it')}"
    outlook = f"at this rate a verdict needs about {paired.more_games:,} more games"
    if paired.test.out_of_openings:
        outlook += ", but the openings have run out, so give more with --openings random:PLIES or a file"
    return f"Undecided after {played}", f"{_gap(fit, new)}; {outlook}"


def _claim(paired: PairedTest, fit: PoolFit, old: str) -> str:
    """Word what a verdict shows. It rules one bound out, but does not show that the gap reaches the other."""
    test, unit = paired.test, _unit(paired.test)
    if paired.verdict == STRONGER:
        if test.elo0 < 0:
            return f"stronger than {old}, or less than {-test.elo0:g} {unit} weaker"
        return f"stronger than {old}" + (f" by more than {test.elo0:g} {unit}" if test.elo0 else "")
    if test.elo1 > 0 and _is_clearly_behind(paired, fit):
        return f"weaker than {old}"
    if test.elo1 > 0:
        far_behind = fit.elo[0] < -test.elo1
        return f"not stronger than {old}" + ("" if far_behind else f" by the {test.elo1:g} {unit} tested for")
    return f"weaker than {old}" + (f" by more than {-test.elo1:g} {unit}" if test.elo1 else "")


def _is_clearly_behind(paired: PairedTest, fit: PoolFit) -> bool:
    """Whether the new engine's interval lies below 0, or it lost too many of the decided pairs for chance.

    The second is a sign test, for games so few and one-sided that the interval is wide or missing.
    """
    if fit.winning_seat or fit.elo[0] >= 0:
        return False
    if fit.margin[0] <= WIDEST_MARGIN and fit.elo[0] + fit.margin[0] < 0:
        return True
    lost, won = sum(paired.counts[:2]), sum(paired.counts[3:])
    return bool(fit.elo[0] < _ONE_SIDED_ELO and bdtr(won, lost + won, 0.5) < 0.025)


def _gap(fit: PoolFit, new: str) -> str:
    elo, margin = float(fit.elo[0]), float(fit.margin[0])
    if fit.winning_seat:
        return f"seat {fit.winning_seat} won every game, whoever sat there"
    if not fit.main.all():
        bound = sweep_bound(len(np.unique(fit.cluster)))
        size = "" if bound is None else f" (a gap of more than {bound:.0f} Elo)"
        return f"{new} {'won' if elo > 0 else 'lost'} every game{size}"
    gap = f"{new} is at {round(elo):+d} Elo"
    if not margin <= WIDEST_MARGIN:
        return f"{gap}, with too few openings for an interval"
    return f"{gap} (95% interval {round(elo - margin):+d} to {round(elo + margin):+d})"
