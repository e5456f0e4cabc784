"""The state of a tuning's search follows from its stored games, for the scheduler and the answer alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from arena.competitions.schedule import rounds_for
from arena.competitions.tuning.forfeits import ForfeitsByValue
from arena.model import Engine, Record, Tournament, roles
from arena.model.kinds import Tuning, TuningCheck
from arena.stats.tuning import Trial, Tuner
from arena.text import printable

MOST_CHECK_GAMES = 4000
_FEWEST_CHECK_GAMES = 400
_MOST_POINTS_ON_A_PATH = 400


def defaults_of(run: Tournament) -> Engine:
    """Return the entrant that the command named, which keeps the engine's default values."""
    return next(engine for engine in run.engines if engine.role == roles.Player())


def most_check_games(run: Tournament) -> int:
    """Return the most games in which the tuned values are tested against the defaults."""
    return min(max(2 * rounds_for(run.games, 2), _FEWEST_CHECK_GAMES), MOST_CHECK_GAMES)


def last_check(run: Tournament, kind: Tuning) -> TuningCheck | None:
    """Return the check of the values that the run's whole budget leads to, if that check has begun."""
    return next((check for check in kind.checks if check.pairs == rounds_for(run.games, 2)), None)


def place_of_game(game_id: int) -> int:
    """Return the place of the pair that holds this game. Place 1 has games 1 and 2."""
    return (game_id + 1) // 2


def spell_options(options: dict[str, str]) -> str:
    return printable(",".join(f"{key}={value}" for key, value in options.items()), 200)


class Search:
    """A search feeds the tuning games to the tuner in their scheduled order, however they arrive."""

    def __init__(self, run: Tournament, kind: Tuning) -> None:
        self.tuner = Tuner(kind.ranges)
        self.budget = rounds_for(run.games, 2)
        """How many pairs of tuning games the run is to play."""
        self.trials = tuple(engine.id for engine in run.engines if engine.role == roles.Trial())
        """The ids of the two entrants that play the tuning games."""
        self.path: list[tuple[int, list[float]]] = []
        """Each point of the path holds a number of games played, and the options' values at that time."""
        self.forfeits = ForfeitsByValue()
        self._seed = run.conditions.seed
        self._ended_checks = [check for check in kind.checks if check.last_place]
        self._waiting = defaultdict[int, list[Record]](list)
        """These games, by place, wait for the other game of their pair or for earlier pairs."""
        self._forfeits, self._first_forfeit = Counter[str](), dict[str, str]()
        self._first_forfeit_id = 0

    def add(self, record: Record) -> None:
        """Take in a tuning game, and tell the tuner of every pair that is now due."""
        tuner, job = self.tuner, record.job
        if record.culprit:
            self._forfeits[record.end] += 1
            if not self._first_forfeit_id:
                self._first_forfeit, self._first_forfeit_id = job.options[record.culprit - 1], job.id
        self._waiting[place_of_game(job.id)].append(record)
        while len(self._waiting.get(place := self.place_of_pair(tuner.pairs), ())) == 2:
            pair = self._waiting.pop(place)
            self.forfeits.add(pair)
            if tuner.pairs % max(self.budget // _MOST_POINTS_ON_A_PATH, 1) == 0:
                self.path.append((2 * tuner.pairs, tuner.values.copy()))
            first, second = (
                [float(each[option.name]) for option in tuner.ranges] for each in self._options_in(pair[0])
            )
            score = sum(game.scores[game.job.players.index(self.trials[0])] for game in pair) / 2
            tuner.add(Trial(first, second), score)

    def place_of_pair(self, pair: int) -> int:
        """Return the place of the tuning pair with this number from 0. Earlier checks take up places too."""
        before = (check for check in self._ended_checks if check.pairs <= pair)
        return pair + 1 + sum(check.last_place - check.first_place + 1 for check in before)

    def options_for(self, pair: int) -> list[dict[str, str]]:
        """Return the two trial entrants' options for a pair: those of its stored game, or else new ones."""
        if stored := self._waiting.get(self.place_of_pair(pair)):
            return self._options_in(stored[0])
        return [self._as_options(values) for values in self.tuner.trial(pair, Random(f"{self._seed} {pair}"))]

    def best(self) -> dict[str, str]:
        """Return the best values so far, as options for the engine."""
        return self._as_options(self.tuner.best())

    def warnings(self) -> list[str]:
        """Return a sentence on the tuning games that were forfeited, or none if there were none."""
        if not self._forfeits:
            return []
        kinds = ", ".join(f"{count:,} {end}" for end, count in self._forfeits.items())
        first = spell_options(self._first_forfeit)
        game = self._first_forfeit_id
        return [f"Some tuning games were forfeited ({kinds}), the first with {first} in game {game}."]

    def _options_in(self, record: Record) -> list[dict[str, str]]:
        return [record.job.options[record.job.players.index(trial)] for trial in self.trials]

    def _as_options(self, values: Sequence[float]) -> dict[str, str]:
        return {each.name: each.text(value) for each, value in zip(self.tuner.ranges, values, strict=True)}
