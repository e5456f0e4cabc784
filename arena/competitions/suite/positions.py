"""Suites of positions: reading them, and judging the answers."""

import json
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from arena.errors import InputError
from arena.files import read_text
from arena.games import GridGame, IllegalMoveError, State, parse_moves, position_in, replay
from arena.games.sequences import LONGEST_LINE
from arena.solver import book
from arena.text import printable

if TYPE_CHECKING:
    from arena.solver.solving import Solver

LARGEST_SUITE = 64 << 20
MOST_POSITIONS = 200_000
BUNDLED = files("arena.solver") / "suite.txt"
_MOVE_SCORE = re.compile(r" (\w+)=(-?\d+)\b")
_MOST_STEPS_BACK = 200_000


class Question(NamedTuple):
    line: int
    state: State
    scores: dict[str, int]
    """By move, if the file has them all."""


def read_suite(path: str | None, game: GridGame) -> list[Question]:
    """Lines as `arena solve` reads and writes them, or Kaggle's `refmoves`."""
    if path is None and game.spec != book.GAME:
        raise InputError(f"the bundled suite is for {book.GAME}. Give --suite FILE for {game.spec}.")
    text, questions = BUNDLED.read_text("utf-8") if path is None else read_text(path, LARGEST_SUITE), []
    if text.count("\n") > MOST_POSITIONS:
        raise InputError(f"{path} has more than the limit of {MOST_POSITIONS:,} lines.")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if (
                found := _from_kaggle(line, game)
                if line.lstrip().startswith("{")
                else _from_moves(line, game)
            ):
                state, scores = found
                if state.scores:
                    raise IllegalMoveError("the game is over after these moves")
                known = set(state.legal_moves()) <= scores.keys()
                questions.append(
                    Question(number, state, {move: scores[move] for move in state.legal_moves() if known})
                )
        except IllegalMoveError as error:
            raise InputError(printable(f"{path}, line {number}: {error}")) from None
    if not questions:
        raise InputError(printable(f"{path}: there are no positions in this file."))
    return questions


def holding_moves(solver: "Solver", task: tuple[Question, Sequence[str | None]]) -> list[str]:
    """Moves that keep the position's value: all of them, unless every one of the answers does.

    A lost position has none, and there any move is right.
    """
    (_, state, scores), answers = task
    if scores:
        best = min(max(scores.values()), 1)
        return [move for move, score in scores.items() if score >= best >= 0]
    if (value := solver.score(state, weak=True)) < 0:
        return []
    if all(move and solver.move_bound(state, move, value) >= value for move in answers):
        return [move for move in answers if move]
    return [move for move in state.legal_moves() if solver.move_bound(state, move, value) >= value]


def _from_moves(line: str, game: GridGame) -> tuple[State, dict[str, int]] | None:
    if (moves := position_in(game, line)) is None:
        return None
    scores = {move: int(score) for move, score in _MOVE_SCORE.findall(line.partition("#")[0])}
    return replay(game, parse_moves(game, moves)), scores


def _from_kaggle(line: str, game: GridGame) -> tuple[State, dict[str, int]]:
    try:
        fields = json.loads(line[:LONGEST_LINE])
        cells, scores = (
            fields["board"],
            dict(zip(game.columns, map(int, fields.get("move score", ())), strict=False)),
        )
        if len(cells) != game.width * game.height or not set(cells) <= {0, 1, 2}:
            raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        raise IllegalMoveError(
            f"expected Kaggle's `board`, with {game.width * game.height} cells of 0, 1 or 2"
        ) from None
    columns = ["".join(map(str, cells[at :: game.width][::-1])).rstrip("0") for at in range(game.width)]
    order = next(_orders(tuple(columns), set()), None)
    if order is None:
        raise IllegalMoveError("no game leads to this board")
    return replay(game, [game.columns[at] for at in order]), scores


def _orders(columns: tuple[str, ...], tried: set[tuple[str, ...]]) -> Iterator[list[int]]:
    """Columns to play that fill these, each given from the bottom. Engines are told moves, not boards."""
    if not (discs := sum(map(len, columns))):
        yield []
    for at, column in enumerate(columns):
        earlier = (*columns[:at], column[:-1], *columns[at + 1 :])
        if column.endswith("21"[discs % 2]) and earlier not in tried and len(tried) < _MOST_STEPS_BACK:
            tried.add(earlier)
            yield from ([*order, at] for order in _orders(earlier, tried))
