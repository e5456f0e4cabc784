"""This module checks a user's rules by playing seeded random games, as `arena check --game` does."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from arena.games import Game, IllegalMoveError, State, replay
from arena.games.faults import blaming_rules, fault_in
from arena.games.refereeing import play_checked, require_outcome
from arena.games.watch import MOST_TRAILS, TRAIL
from arena.rules import positions
from arena.rules.drawing import drawing_of
from arena.rules.elsewhere import appearances_elsewhere
from arena.rules.positions import Appearance, appearance_of, fault
from arena.text import counted, listed


class Effort(NamedTuple):
    """An effort bounds a check by counts, so that the same rules get the same verdict on any machine."""

    games: int
    moves: int
    """No further game is begun once the games have tried this many moves."""
    branches: int
    """No further position is examined once those before it have this many legal moves in all."""


QUICK, THOROUGH = Effort(40, 3000, 1500), Effort(2000, 150_000, 40_000)
_GAMES_ELSEWHERE = 4
_MOST_MOVES_RETRACED = 300
_MOVES_COPIED_EARLY = 6
_RETRACES_FOR_CHANCE = 40
_TRIES_TO_GO_ON = 10
_MOST_TRIES_IN_OPENSPIEL = 2000
"""After this many tries an OpenSpiel game is no longer drawn out, since crazyhouse could last for ever."""
_OTHER_MOVES = 12
_WIDE = 40
"""A move counts once more for each this many legal moves beside it, since making it usually lists them."""


def steps_of(game: Game, effort: Effort) -> Iterator[tuple[str, Callable[[], str]]]:
    """Yield the name of each step of the check with its function. Call them in order, until one fails.

    A step returns what it found, or raises `RulesError`.
    """
    check = _Check(game, effort)
    steps = {
        "starts": check.start,
        "copies are independent": check.copy_early,
        "every game ends with valid scores": check.play_games,
        "the same moves give the same position": check.retrace,
        "legal moves": check.legality,
        "keys": check.keys,
        "shortcuts agree with the rules": check.shortcuts,
        "the board can be shown": check.display,
    }
    for name, step in steps.items():
        yield name, partial(_blaming, step)


def _blaming(step: Callable[[], str]) -> str:
    with blaming_rules():
        return step()


class _Check:
    def __init__(self, game: Game, effort: Effort) -> None:
        self._game, self._effort, self._rng = game, effort, random.Random(1)
        self._lines: list[list[str]] = []
        self._sample: list[State] = []
        self._movers: set[int] = set()
        self._weight = 1
        """How many times a move counts against the effort, in the widest game so far."""

    def start(self) -> str:
        game = self._game
        state: object = game.start()
        if not isinstance(state, State) or state is game.start():
            raise fault_in(type(game), "start", "`start` must return a new State each time.")
        if missing := [name for name in ("game", "moves", "to_move", "scores") if not hasattr(state, name)]:
            raise fault_in(type(state), "__init__", f"a state must set {listed(missing)}.")
        if (state.game, state.moves, state.to_move, state.scores) != (game, [], 1, None):
            raise fault_in(
                type(game),
                "start",
                "the first position must have this game as `game`, [] as `moves`, 1 as `to_move` and None as "
                "`scores`. Seats count from 1, and chance makes no moves.",
            )
        require_outcome(state)
        sentences: object = game.rules()
        if not isinstance(sentences, list) or not all(isinstance(each, str) for each in sentences):
            raise fault_in(type(game), "rules", "`rules` must return a list of sentences.")
        return f"{game.seats} seats, and {counted(len(positions.legal_moves_of(state)), 'first move')}"

    def copy_early(self) -> str:
        """Test copying before the games rely on it, so that a bad copy is not taken for another fault."""
        state = self._game.start()
        while len(state.moves) < _MOVES_COPIED_EARLY and (legal := positions.legal_moves_of(state)):
            positions.check_copy(state)
            play_checked(state, self._rng.choice(legal))
        return ""

    def play_games(self) -> str:
        effort, tried, draws = self._effort, 0, 0
        endings, others = list[State](), list[State]()
        while len(self._lines) < effort.games and tried * self._weight < effort.moves:
            # Every other game is drawn out, since random play seldom reaches a full board or a move limit.
            states, cost = self._play_one(_TRIES_TO_GO_ON if len(self._lines) % 2 else 1)
            self._lines.append(list(states[-1].moves))
            tried, draws = tried + cost, draws + (1 not in (states[-1].scores or ()))
            width = sum(len(state.legal_moves()) for state in states) // len(states)
            self._weight = max(self._weight, 1 + width // _WIDE)
            endings += states[-3:]
            others += self._rng.sample(states, min(len(states), 6))
        for states in (endings, others):
            branches = 0
            while states and branches < effort.branches / 2:
                self._sample.append(state := states.pop())
                branches += (len(state.legal_moves()) + 1) * self._weight
        self._sample.sort(key=lambda state: len(state.moves))  # The shortest example is the clearest.
        if idle := set(range(1, self._game.seats + 1)) - self._movers:
            raise fault(self._sample[-1], "play", f"seat {min(idle)} never has a move, in any game.")
        lengths = sorted(map(len, self._lines))
        return f"{counted(len(lengths), 'game')} of {lengths[0]:,} to {lengths[-1]:,} moves, {draws:,} drawn"

    def _play_one(self, tries: int) -> tuple[list[State], int]:
        """Play a random game, trying up to `tries` moves at each turn for one that does not end it.

        Return some of its positions, with the last three, and how many moves were tried.
        """
        states, tried = [self._game.start()], 0
        while legal := positions.legal_moves_of(states[-1]):
            self._movers.add(states[-1].to_move)
            if not self._game.file and tried > _MOST_TRIES_IN_OPENSPIEL:
                tries = 1
            for move in self._rng.sample(legal, min(len(legal), tries)):
                play_checked(child := states[-1].copy(), move)
                tried += 1
                if child.scores is None:
                    break
            states.append(child)
            if len(states) > _MOST_MOVES_RETRACED:  # Each holds its moves, so a long game's would be large.
                del states[self._rng.randrange(len(states) - 3)]
        return states, tried

    def retrace(self) -> str:
        most = min(_MOST_MOVES_RETRACED, self._effort.moves // (10 * self._weight))
        lines = [line[:most] for line in self._lines]
        for state in self._sample:
            positions.check_copy(state)
        seen = [_retrace(self._game, line) for line in lines[: max(len(lines) // 4, _GAMES_ELSEWHERE)]]
        if not self._game.file:
            return ""
        for ours, theirs in zip(
            seen, appearances_elsewhere(self._game, lines[:_GAMES_ELSEWHERE]), strict=False
        ):
            for here, there in zip(ours, theirs, strict=False):
                if field := here.difference(there):
                    raise _chance(self._game, here.moves, f"another process gets another `{field}`")
        return "in a copy, in a new game and in another process"

    def legality(self) -> str:
        known = sorted({move for line in self._lines for move in line})
        for state in self._sample:
            others = self._rng.sample(known, min(len(known), _OTHER_MOVES))
            positions.check_legality(state, [*state.moves[-2:], *others])
        return counted(len(self._sample), "position")

    def keys(self) -> str:
        seen: dict[Hashable, Appearance] = {}
        # Near the start, different orders of moves soon meet in one position.
        nearby = [self._game.start()]
        for state in nearby:
            if len(nearby) * self._weight < self._effort.branches / 3:
                nearby += positions.children_of(state).values()
        children = (child for state in self._sample for child in positions.children_of(state).values())
        for state in (*nearby, *self._sample, *children):
            positions.check_key(state, seen)
        return counted(len(seen), "different position")

    def shortcuts(self) -> str:
        for state in self._sample:
            positions.check_shortcuts(state)
        return ""

    def display(self) -> str:
        for state in (self._game.start(), *self._sample):
            positions.check_display(state)
        shape = drawing_of(self._game).shape
        return "in a frame" if shape == "frame" else f"as {shape}"


def _retrace(game: Game, line: Sequence[str]) -> list[Appearance]:
    """Play the moves in two states and in a chain of copies, and return what all showed along the way."""
    state, again, copied, seen = game.start(), game.start(), game.start(), list[Appearance]()
    for move in (*line, None):
        seen.append(shown := appearance_of(state))
        if field := appearance_of(again).difference(shown):
            raise _chance(game, shown.moves, f"a second game gets another `{field}`")
        if field := appearance_of(copied).difference(shown):
            # The two games may have agreed by luck.
            if any(appearance_of(replay(game, shown.moves)) != shown for _ in range(_RETRACES_FOR_CHANCE)):
                raise _chance(game, shown.moves, f"a second game gets another `{field}`")
            raise fault(
                state, "copy", f"the same moves give another `{field}` if copies are made on the way."
            )
        if move is None:
            break
        if move not in shown.legal_moves:
            raise _chance(game, shown.moves, f"the move {move} is legal in one game and not in the next")
        play_checked(copied.copy(), shown.legal_moves[-1])  # A search would try other moves too.
        copied = copied.copy()
        for each in (state, again, copied):
            play_checked(each, move)
    return seen


def _chance(game: Game, moves: Sequence[str], finding: str) -> Exception:
    state = game.start()
    state.moves = list(moves)
    return fault_in(
        type(state if moves else game),
        ("make" if hasattr(state, "make") else "play") if moves else "start",
        f"the same moves must always give the same position, but {finding}. The arena plays no game of "
        "chance. To shuffle a board, use random.Random(SEED) with an option as the seed. Sort any set of "
        "moves, keep nothing that changes on the game or in a global, and read no environment variable.",
        state,
    )


def examine_failure(state: State, stderr: str) -> None:
    """Raise `RulesError` if the rules are at fault where a bot has just failed.

    They are tried in `state`, and in the positions that the bot's `stderr` says it was looking at. So a bot
    can blame the rules only by showing a fault that is really there.
    """
    trails = [line[len(TRAIL) :].split() for line in stderr.splitlines() if line.startswith(TRAIL)]
    with blaming_rules():
        for moves in (state.moves, *trails[-MOST_TRAILS:]):
            reached = [state.game.start()]
            dice = random.getstate()
            with suppress(IllegalMoveError):
                for move in moves:
                    play_checked(child := reached[-1].copy(), move)
                    reached = [reached[-1], child]
            for _ in range(_RETRACES_FOR_CHANCE if random.getstate() != dice else 0):
                _retrace(state.game, reached[-1].moves)
            for position in reached:
                positions.check_legality(position, ())
                positions.check_copy(position)
                positions.check_key(position, {})
                positions.check_shortcuts(position)
                positions.check_display(position)
