"""The kinds of run, each with the parameters that its database stores.

A kind's tag names the module of `arena.competitions` that plans, schedules and presents it.
"""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple, Self

from msgspec import Struct, structs

from arena.model.roles import Challenger, Player, Role, Swept


class Sprt(Struct, frozen=True, kw_only=True):
    """A sequential test of whether a new engine leads an old one by `elo1`, or only by `elo0`."""

    elo0: float = 0.0
    elo1: float = 30.0
    alpha: float = 0.05
    """The risk of the verdict `stronger` when the true lead is `elo0`."""
    beta: float = 0.05
    """The risk of the verdict `not stronger` when the true lead is `elo1`."""
    model: str = "logistic"
    """The unit of `elo0` and `elo1`, which is `logistic` or `normalized` Elo."""
    allow_forfeits: bool = False
    """Whether the new engine may pass although it crashed or broke the rules."""
    verdict: str = ""
    """The verdict is `stronger` or `not stronger` once the games have shown it, and empty until then."""
    out_of_openings: bool = False
    """Whether the test stopped without a verdict because every opening had been used."""


class Range(NamedTuple):
    """The values that one of an engine's options may take while it is tuned."""

    name: str
    default: float
    low: float
    high: float
    whole: bool = False
    """Whether the option takes only whole numbers."""
    outside: float | None = None
    """The engine's own default, if that lies outside the range. `default` is then the nearest end."""

    def text(self, value: float) -> str:
        """Write a value of this option as the engine is to be sent it."""
        if self.whole:
            return str(round(value))
        # An engine refuses a value that rounding has carried past the end of its range.
        short = f"{value:.6g}"
        return short if self.low <= float(short) <= self.high else repr(min(max(value, self.low), self.high))


class TuningCheck(Struct, frozen=True, kw_only=True):
    """The games in which a tuning tests the values that it has found against the engine's defaults.

    Every pair of games in a tuning has a *place*, counted from 1, which gives the ids of its two games.
    """

    engine: int
    """The id of the entrant that has the tuned values."""
    pairs: int
    """How many pairs of tuning games had been played when the check began."""
    first_place: int
    last_place: int = 0
    """The place of the check's last pair of games, or 0 while the check is still being played."""
    out_of_openings: bool = False
    """Whether the check stopped without a verdict because every opening had been used."""
    round_offset: int = 0
    """Adding this to the place of one of the check's pairs gives the round of its games."""


class Question(Struct, frozen=True, array_like=True, gc=False):
    """One position of a suite."""

    line: int
    """The number of the position's line in the suite's file, from 1."""
    moves: str
    """The moves that lead to the position, with spaces between."""
    held: str | None = None
    """The moves that keep a win or a draw there, with spaces between, or None if the file does not say."""


class _Kind(Struct, frozen=True, kw_only=True, tag_field="kind"):
    @property
    def plays_games(self) -> bool:
        """Whether the run's records are games. If not, they are answers to positions, and are never rated."""
        return True

    @property
    def job_noun(self) -> str:
        """What messages call one of the run's jobs: `game`, or `position` in a run of a suite."""
        return "game" if self.plays_games else "position"

    @property
    def first_plays_all(self) -> bool:
        """Whether the run's first entrant sits at every table, so that the others never meet alone."""
        return False

    def check_roles(self, roles: Collection[Role]) -> None:
        """Raise `ValueError` if a stored run of this kind cannot have entrants in these roles."""

    def without_private_text(self) -> Self:
        """Return the parameters with no name, path or option that a published report must not show."""
        return self


class RoundRobin(_Kind, frozen=True, tag="round_robin"):
    """Every engine plays every other."""


class Gauntlet(_Kind, frozen=True, tag="gauntlet"):
    """The first engine plays each of the others."""

    @property
    def first_plays_all(self) -> bool:
        return True


class Adaptive(_Kind, frozen=True, tag="adaptive"):
    """After one round robin, the games go to the pairs of engines whose order is most in doubt."""


class Knockout(_Kind, frozen=True, tag="knockout"):
    """The winner of each match goes on to the next, until one engine is left."""


class Sweep(_Kind, frozen=True, kw_only=True, tag="sweep"):
    """One program is entered once for each of several values of a limit or an option."""

    name: str
    """The name of the program, with which the name of each of its entrants begins."""
    key: str
    """The limit or option that is swept, spelt as in an ENGINE argument."""
    values: tuple[str, ...]
    schedule: Literal["roundrobin", "gauntlet", "adaptive"] = "roundrobin"

    @property
    def first_plays_all(self) -> bool:
        return self.schedule == "gauntlet"

    def check_roles(self, roles: Collection[Role]) -> None:
        if any(isinstance(role, Swept) and role.value not in self.values for role in roles):
            raise ValueError("an engine has a value that is not the sweep's")

    def without_private_text(self) -> Self:
        values = tuple(
            value if re.fullmatch(r"[-+.\de]+|true|false", value) else f"value {number}"
            for number, value in enumerate(self.values, 1)
        )
        return structs.replace(self, name="", values=values)


class Comparison(_Kind, frozen=True, kw_only=True, tag="comparison"):
    """A new engine plays an old one until a sequential test has its verdict."""

    test: Sprt = Sprt()

    def check_roles(self, roles: Collection[Role]) -> None:
        if Challenger() not in roles:
            raise ValueError("the engine that it tests is missing")


class Tuning(_Kind, frozen=True, kw_only=True, tag="tuning"):
    """An engine plays itself at nudged values of its options, and the best values are then tested."""

    test: Sprt = Sprt()
    keys: tuple[str, ...] = ()
    """The options that the command asks to tune, each as `KEY` or `KEY=LOW..HIGH`. They become `ranges`."""
    ranges: tuple[Range, ...] = ()
    checks: tuple[TuningCheck, ...] = ()
    """The run has one check for each number of games that it was played to, since it can be lengthened."""

    def check_roles(self, roles: Collection[Role]) -> None:
        if Player() not in roles:
            raise ValueError("the engine that it tests is missing")

    def without_private_text(self) -> Self:
        return structs.replace(self, keys=(), ranges=())


class Track(_Kind, frozen=True, tag="track"):
    """Each checkpoint of a network plays the rungs of the ladder that are nearest to it."""


class Marking(_Kind, frozen=True, tag="marking"):
    """Each person's bot plays fixed opponents, until it has clearly passed or missed each one's bar."""


class Contest(_Kind, frozen=True, tag="contest"):
    """People upload bots while the run lasts, and it plays until their order is settled."""

    is_limit_given: bool = False
    """Whether the host gave the limit, so that networks search. In an earlier release's contest none does."""


class Suite(_Kind, frozen=True, kw_only=True, tag="suite"):
    """Each engine is asked for one move in each of a list of positions."""

    source: str
    """What the report calls the file that the positions came from."""
    questions: tuple[Question, ...]
    solved: tuple[str, ...] = ()
    """The solver's `held` for each question that has none, in order, as far as it has got.

    Where every engine's answer holds, this has just those answers, since no other move is ever shown.
    """

    @property
    def plays_games(self) -> bool:
        return False

    @property
    def is_judged(self) -> bool:
        """Whether the moves that hold are known for every position."""
        return len(self.solved) >= sum(question.held is None for question in self.questions)

    def right_moves(self) -> list[list[str]]:
        """Return the moves that hold in each position of a suite that `is_judged`. A lost one has none."""
        solved = iter(self.solved)
        return [(next(solved) if each.held is None else each.held).split() for each in self.questions]


Kind = (
    RoundRobin
    | Gauntlet
    | Adaptive
    | Knockout
    | Sweep
    | Comparison
    | Tuning
    | Track
    | Marking
    | Contest
    | Suite
)
TestedKind = Comparison | Tuning
"""A run of one of these kinds ends with the verdict of a sequential test."""
