"""`arena solve`: lines in, scores out."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import BinaryIO, cast

import click

from arena.errors import ArenaError, InputError
from arena.games import Connect4, IllegalMoveError, State, parse_moves, position_in, replay
from arena.games.sequences import LONGEST_LINE
from arena.solver.searcher import StoppedError, after_cpu_seconds, new_table
from arena.solver.solving import Solver
from arena.textfile import encoding_of

_MOST_BAD_LINES = 1000
"""In a row. Past that the input is something other than positions."""
_NO_MOVES = ' \t\r\n\f\xa0";\ufeff\x1a'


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
    for number, line in _positions(lines):
        try:
            text, state = _position(game, line)
            answer = _answer(solver, state, request)
            # A score that would be read back as a column gets a sign.
            sign = "" if position_in(game, f"{text} {answer}") == text else "+"
            click.echo(f"{text} {sign}{answer}")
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
        if moves.strip(_NO_MOVES):
            yield from ((earlier, "") for earlier in empty)
            empty, any_position = [], True
            yield number, line
        elif not comment and number == 1:
            yield number, ""
        elif not comment and any_position and not empty:
            empty.append(number)


def _position(game: Connect4, line: str) -> tuple[str, State]:
    try:
        text = position_in(game, line) or ""
        state = replay(game, parse_moves(game, text))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    if state.scores:
        raise InputError("the game is over after these moves")
    return text, state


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
