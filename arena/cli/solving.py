"""`arena solve`: lines in, scores out."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import BinaryIO, cast

import click

from arena.errors import ArenaError, InputError
from arena.games import Connect4, IllegalMoveError, State, parse_moves, replay
from arena.solver.searcher import StoppedError, after_cpu_seconds, new_table
from arena.solver.solving import Solver
from arena.textfile import encoding_of

LONGEST_LINE = 10_000
_MOST_BAD_LINES = 1000
"""In a row. Past that the input is something other than positions."""
_WITH_SCORE = re.compile(r"(\d{2,}|[a-t]{2,})[\s,;]+[+-]?[12]?\d", re.IGNORECASE)
_SPREADSHEET_PUNCTUATION = str.maketrans('";\ufeff\x1a', "    ")


@dataclass(frozen=True, kw_only=True)
class Request:
    weak: bool
    columns: bool
    no_book: bool
    cold: bool
    stats: bool
    budget: float | None
    table: int


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Each as soon as it comes, so that a program can hold a dialogue. An overlong one is cut short."""
    encoding = encoding_of(cast(io.BufferedReader, stream).peek())
    text = io.TextIOWrapper(stream, encoding or "utf-8", errors="replace")
    while line := text.readline(LONGEST_LINE + 1):
        yield line
        while len(line) > LONGEST_LINE and not line.endswith("\n"):
            line = text.readline(LONGEST_LINE + 1)


def solve_lines(game: Connect4, lines: Iterable[str], request: Request) -> int:
    """Returns the exit status."""
    solver = Solver(game, new_table(request.table), use_book=not request.no_book)
    status = bad_lines = 0
    for number, text in _positions(lines):
        try:
            click.echo(f"{text} {_answer(solver, _state(game, text), request)}")
            bad_lines = 0
        except ArenaError as error:
            click.echo(f"Error: line {number}: {error}", err=True)
            status = max(status, error.exit_status)
            bad_lines += isinstance(error, InputError)
        if bad_lines == _MOST_BAD_LINES:
            raise InputError(f"{bad_lines:,} lines in a row are no positions, so the rest were not read.")
    return status


def _positions(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """By line. Comments are left out, and so are empty lines that merely end a file."""
    empty: list[int] = []
    any_position = False
    for number, line in enumerate(lines, 1):
        moves, comment, _ = line.partition("#")
        if len(moves.rstrip("\n")) <= LONGEST_LINE:
            moves = " ".join(moves.translate(_SPREADSHEET_PUNCTUATION).split())
        if moves:
            yield from ((earlier, "") for earlier in empty)
            empty, any_position = [], True
            yield number, scored[1] if (scored := _WITH_SCORE.fullmatch(moves)) else moves
        elif not comment and number == 1:
            yield number, ""
        elif not comment and any_position and not empty:
            empty.append(number)


def _state(game: Connect4, text: str) -> State:
    if len(text) > LONGEST_LINE:
        raise InputError(f"too long. The limit is {LONGEST_LINE:,} characters.")
    try:
        state = replay(game, parse_moves(game, text))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    if state.scores:
        raise InputError("the game is over after these moves")
    return state


def _answer(solver: Solver, state: State, request: Request) -> str:
    if request.cold:
        solver.forget()
    solver.searcher.allow(after_cpu_seconds(request.budget) if request.budget else None)
    first_node, started = solver.searcher.nodes, perf_counter()
    try:
        if request.columns:
            scores = {move: solver.move_score(state, move, weak=request.weak) for move in state.legal_moves()}
            fields = [max(scores.values()), *(f"{move}={score}" for move, score in scores.items())]
        else:
            fields = [solver.score(state, weak=request.weak)]
    except StoppedError:
        raise ArenaError(f"not solved within the budget of {request.budget:g} s") from None
    if request.stats:
        fields += [solver.searcher.nodes - first_node, round((perf_counter() - started) * 1e6)]
    return " ".join(map(str, fields))
