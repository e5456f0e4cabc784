"""This module reads a suite of positions from a file, and finds the right moves in a position."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

from arena.errors import InputError
from arena.files import read_text
from arena.games import GridGame, IllegalMoveError, State, parse_moves, position_in, replay
from arena.games.sequences import LONGEST_LINE
from arena.model.kinds import Question, Suite
from arena.solver import book
from arena.text import printable

if TYPE_CHECKING:
    from arena.solver.solving import Solver

LARGEST_SUITE = 64 << 20
MOST_POSITIONS = 200_000
BUNDLED = files("arena.solver") / "suite.txt"
_MOVE_SCORE = re.compile(r" (\w+)=(-?\d+)\b")
_MOST_STEPS_BACK = 200_000


def read_suite(path: str | None, game: GridGame) -> Suite:
    """Read the suite in the file at `path`, or the bundled one if that is None.

    A line is a position as `arena solve` reads or writes it, or one of Kaggle's `refmoves`. Raise
    `InputError` for a file that is too large, has no positions, or has a line that is not a game in play.
    """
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
                questions.append(Question(number, " ".join(state.moves), _held_by_scores(state, scores)))
        except IllegalMoveError as error:
            raise InputError(printable(f"{path}, line {number}: {error}")) from None
    if not questions:
        raise InputError(printable(f"{path}: there are no positions in this file."))
    return Suite(
        source=printable(os.path.basename(path)) if path else "the bundled suite", questions=tuple(questions)
    )


def _held_by_scores(state: State, scores: dict[str, int]) -> str | None:
    """Return the moves that keep a win or a draw by the file's scores, or None if any move lacks one."""
    legal = state.legal_moves()
    if not set(legal) <= scores.keys():
        return None
    best = min(max(scores[move] for move in legal), 1)
    return " ".join(move for move in legal if scores[move] >= best >= 0)


def holding_moves(solver: "Solver", task: tuple[State, Sequence[str | None]]) -> list[str]:
    """Solve a position, given with the engines' answers, and return the moves that keep a win or a draw.

    An answer is None if the engine failed. If every answer holds, only those are returned, which saves
    solving the other moves. A lost position has no such move.
    """
    state, answers = task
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
    """Yield orders of play, as indexes of columns, that lead to a board, since an engine must be told moves.

    Each of `columns` has its discs from the bottom up. `tried` collects the boards that have been searched.
    """
    if not (discs := sum(map(len, columns))):
        yield []
    for at, column in enumerate(columns):
        earlier = (*columns[:at], column[:-1], *columns[at + 1 :])
        if column.endswith("21"[discs % 2]) and earlier not in tried and len(tried) < _MOST_STEPS_BACK:
            tried.add(earlier)
            yield from ([*order, at] for order in _orders(earlier, tried))
