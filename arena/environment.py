"""A Gymnasium environment, in which the other seats are an ENGINE or a function."""

import inspect
import operator
import weakref
from collections.abc import Callable
from functools import wraps
from itertools import islice
from random import Random
from typing import Any, ParamSpec, TypeVar

import gymnasium
import numpy as np
from msgspec import structs

from arena.bots import ready
from arena.competitions.openings import (
    BOOK,
    CHECKED_BEFORE_PLAY,
    book_openings,
    generate_openings,
    is_file,
    resolve_openings,
)
from arena.errors import ArenaError, InputError
from arena.games import Game, IllegalMoveError, State, replay
from arena.games.arrays import array_like, first_array
from arena.games.faults import StuckError, blaming_rules, fault_in
from arena.games.refereeing import referee_for
from arena.process.child import HostFaultError
from arena.protocols import RefusalError
from arena.referee.clock import Clock
from arena.referee.engine import Failure
from arena.referee.player import Player
from arena.settings.options import Settings
from arena.solver import book
from arena.text import printable

_MOST_OPENINGS_TRIED = 100
_MOVES_REHEARSED = 200
_Opening = tuple[str, ...]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _blaming(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Make an error inside a user's rules a `RulesError`. An opponent's illegal move is not their fault."""

    @wraps(function)
    def guarded(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        try:
            return function(*arguments, **keywords)
        except IllegalMoveError:
            raise
        except (Exception, SystemExit, StuckError):
            with blaming_rules():
                raise

    return guarded


@_blaming
def opening_drawer(game: Game, choice: str) -> Callable[[int], _Opening]:
    """Return a function that gives an opening for a game's seed. `choice` is a value of `--openings`."""
    source = resolve_openings(choice, game)
    if source == BOOK:
        openings = list(book_openings(book.PLIES, 0, value=0))
    elif source == "none" or is_file(source):
        openings = list(islice(generate_openings(source, game, 0), CHECKED_BEFORE_PLAY))
    elif next(generate_openings(source, game, 0), None) is None:
        raise InputError(f"{game.spec} has no undecided openings of the kind {source}.")
    else:
        return lambda seed: next(generate_openings(source, game, seed), ())
    return lambda seed: openings[seed % len(openings)]


class EngineSeats:
    """Plays every seat but the learner's with one engine.

    Each seat has a process, which is kept between games.
    """

    def __init__(self, game: Game, settings: Settings) -> None:
        entrants = ready(structs.replace(settings, game=game.spec))
        if len(entrants.engines) != 1:
            raise InputError(f"the opponent must be one engine that can play.{entrants.reasons}")
        self._conditions, [engine] = entrants.conditions, entrants.engines
        self._limits = [engine.limit] * game.seats
        self._players = [Player(engine, self._conditions) for _ in range(game.seats - 1)]

    def new_game(self, seed: int, opening: _Opening) -> None:
        self._seated: dict[int, Player] = {}
        self._seed, self._opening = seed, opening
        self._clock = Clock(self._limits, self._conditions)

    def play(self, state: State) -> None:
        """Make the engine's move in `state`. A seat is given its player at its first move of a game."""
        seat = state.to_move
        player = self._seated.get(seat) or self._players[len(self._seated)]
        try:
            if seat not in self._seated:
                self._seated[seat] = player
                player.new_game(seat, self._limits, lambda: self._seed + seat, opening=self._opening)
            player.play(state, self._clock)
        except (Failure, HostFaultError, RefusalError) as fault:
            self.close()
            reason = fault.explain() if isinstance(fault, Failure) else fault
            raise ArenaError(f"{printable(player.engine.name)} {reason}") from None

    def close(self) -> None:
        self._seated = {}
        for player in self._players:
            player.close()


class FunctionSeats:
    """Plays every seat but the learner's by calling a Python function for each move."""

    def __init__(self, function: Callable[..., Any]) -> None:
        needed = [
            each for each in inspect.signature(function).parameters.values() if each.default is each.empty
        ]
        self._function, self._takes_rng = function, len(needed) > 1
        self._rng = Random()

    def new_game(self, seed: int, opening: _Opening) -> None:
        if self._takes_rng:
            self._rng.seed(seed)

    def play(self, state: State) -> None:
        move = self._function(state.copy(), self._rng) if self._takes_rng else self._function(state.copy())
        move = move if isinstance(move, str) else state.game.actions[operator.index(move)]
        if state.game.version:
            state.require_legal(move)  # The referee's refusal would not list the legal moves.
        referee_for(state)(move)

    def close(self) -> None:
        pass


class Environment(gymnasium.Env[Any, Any]):
    """A Gymnasium environment in which a learner plays one seat of a game.

    An observation is `state.to_array()`, and an action is an index into `game.actions`. The reward is 1 for a
    win, -1 for a loss or an action that is not legal, and otherwise 0.
    """

    @_blaming
    def __init__(
        self,
        game: Game,
        others: EngineSeats | FunctionSeats,
        seat: int | None,
        draw_opening: Callable[[int], _Opening],
        first_seed: int | None,
    ) -> None:
        self._draw_opening, self._first_seed = draw_opening, first_seed
        self.game, self.state, self.seat = game, game.start(), seat or 1
        self._others, self._fixed_seat, self._actions = others, seat, game.actions
        self._first, self._numbers = first_array(game), {move: at for at, move in enumerate(game.actions)}
        if game.file:
            _rehearse(game, self._first)
        self.observation_space = _space_of(self.state, self._first)
        self.action_space = gymnasium.spaces.Discrete(len(self._actions))
        self._masks: dict[tuple[str, ...], Any] = {}
        weakref.finalize(self, others.close)

    @_blaming
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options:
            raise InputError("reset takes no options. Give `seat` or `openings` to arena.env.")
        super().reset(seed=self._first_seed if seed is None else seed)
        self._first_seed = None
        # After an opening from a file, the opponent may win before the learner has moved.
        for _ in range(_MOST_OPENINGS_TRIED):
            number, seat = divmod(int(self.np_random.random() * 2**50), self.game.seats)
            opening = self._draw_opening(number)
            self.state, self.seat = replay(self.game, opening), self._fixed_seat or seat + 1
            self._others.new_game(number, opening)
            start = self._others_play()
            if not self.state.scores:
                return start
        raise InputError("after these openings the game is over before the learner's first move.")

    @_blaming
    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            referee_for(self.state)(self._actions[action] if 0 <= action < len(self._actions) else "")
        except IllegalMoveError:
            observation, info = self._others_play()
            return observation, -1.0, True, False, info | {"illegal": True}
        (observation, info), scores = self._others_play(), self.state.scores
        reward = 0.0 if not scores or 0 not in scores else 1.0 if scores[self.seat - 1] else -1.0
        return observation, reward, scores is not None, False, info

    @_blaming
    def action_masks(self) -> Any:
        """Return an array of booleans that says, for each action, whether it is legal now."""
        return self._mask().astype(bool)

    def close(self) -> None:
        self._others.close()

    def _others_play(self) -> tuple[Any, dict[str, Any]]:
        """Let the other seats move until it is the learner's turn or the game ends.

        Return the observation and info.
        """
        state = self.state
        while not state.scores and state.to_move != self.seat:
            self._others.play(state)
        return array_like(self._first, state, self.seat), {"action_mask": self._mask().copy()}

    def _mask(self) -> Any:
        if (legal := tuple(self.state.legal_moves())) not in self._masks:
            if len(self._masks) > 4096:
                self._masks.clear()
            if unnumbered := set(legal).difference(self._numbers):
                sentence = f"`actions` leaves out the move {min(unnumbered)}."
                raise fault_in(type(self.game), "", sentence, self.state)
            self._masks[legal] = mask = np.zeros(len(self._actions), np.int8)
            mask[[self._numbers[move] for move in legal]] = 1
        return self._masks[legal]


def _rehearse(game: Game, first: Any) -> None:
    """Make the arrays of one random game, so that a game which has none is refused before training starts."""
    state, rng = game.start(), Random(0)
    while not state.scores and len(state.moves) < _MOVES_REHEARSED:
        referee_for(state)(rng.choice(state.legal_moves()))
        array_like(first, state)


def _space_of(state: State, array: Any) -> "gymnasium.spaces.Box":
    """Return the space of a game's arrays. One that defines its own may use any value of their type."""
    shape, kind = array.shape, array.dtype
    if type(state).to_array is State.to_array:
        highest = np.where(np.arange(shape[2]) < shape[2] - len(state.counters()), 1, 127) * np.ones(shape)
        return gymnasium.spaces.Box(0, highest.astype(np.int8), shape, np.int8)
    if kind.kind in "iu":
        return gymnasium.spaces.Box(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind)
    lowest, greatest = (0, 1) if kind.kind == "b" else (-np.inf, np.inf)
    return gymnasium.spaces.Box(lowest, greatest, shape, kind)
