"""`arena solve` and `arena book`."""

import io
import secrets
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from time import perf_counter
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import click

from arena.cli.options import SECONDS, game_option
from arena.competitions.openings import generate_openings
from arena.competitions.proven_openings import proven_openings, usual_plies
from arena.errors import ArenaError, InputError
from arena.files import decode, say_assumption
from arena.games import GridGame, IllegalMoveError, State, parse_moves, position_in, replay
from arena.games.sequences import LONGEST_LINE
from arena.process.machine import usable_cores
from arena.rules.accepting import accept
from arena.solver import is_solvable, solvable
from arena.terminal import say
from arena.text import counted

if TYPE_CHECKING:
    from arena.solver.solving import Solver

_MOST_BAD_LINES = 1000
"""After this many bad lines in a row, the input is taken to be something other than positions."""
_NO_MOVES = ' \t\r\n\f\xa0";\ufeff\x1a'
_VALUES = {"win": 1, "draw": 0, "loss": -1}


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `arena solve`, each named after its flag."""

    weak: bool
    columns: bool
    no_book: bool
    cold: bool
    stats: bool
    budget: float | None
    table: int
    jobs: int | None


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """Yield each line of the input as soon as it comes, so that a program can hold a dialogue.

    A line that is too long is cut short.
    """
    head = cast(io.BufferedReader, stream).peek()
    # What has arrived may stop inside a character. A line feed of UTF-16 or UTF-32 has zeros beside it.
    whole = head[: len(head) // 4 * 4] if b"\0" in head else head.rpartition(b"\n")[0] or head
    decoded = decode(whole, "the input")
    if decoded.is_assumed:
        say_assumption("the input")
    stream.read(len(decoded.byte_order_mark))
    text = io.TextIOWrapper(stream, decoded.encoding, errors="replace")
    while line := text.readline(LONGEST_LINE + 1):
        yield line
        while len(line) > LONGEST_LINE and not line.endswith("\n"):
            line = text.readline(LONGEST_LINE + 1)


def solve_lines(game: GridGame, lines: Iterable[str], request: Request) -> int:
    """Print the score of the position on each line, or what is wrong with it, and return the exit status."""
    from arena.solver.searcher import new_table
    from arena.solver.solving import Solver

    solver = Solver(
        game, new_table(request.table), use_book=not request.no_book, threads=request.jobs or usable_cores()
    )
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
            say(f"Error: line {number}: {error}")
            status = max(status, error.exit_status)
            bad_lines += isinstance(error, InputError)
        if bad_lines == _MOST_BAD_LINES:
            raise InputError(f"{bad_lines:,} lines in a row are no positions, so the rest were not read.")
    return status


def _positions(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield each line that holds a position, with its number.

    Comments are left out, and so are empty lines that merely end a file.
    """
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


def _position(game: GridGame, line: str) -> tuple[str, State]:
    """Return a line's moves as text and the state that they reach, and refuse an illegal or finished game."""
    try:
        text = position_in(game, line) or ""
        state = replay(game, parse_moves(game, text))
    except IllegalMoveError as error:
        raise InputError(str(error)) from None
    if state.scores:
        raise InputError("the game is over after these moves")
    return text, state


def _answer(solver: "Solver", state: State, request: Request) -> str:
    """Solve a position, and return what is printed after it: the score, and whatever else was asked for."""
    from arena.solver.searcher import StoppedError, after_cpu_seconds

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


@click.command("solve")
@click.argument("positions", nargs=-1, metavar="[POSITION]...")
@game_option
@click.option("--weak", is_flag=True, help="Only win, draw or loss: 1, 0 or -1. Faster.")
@click.option("--columns", is_flag=True, help="Add the score of every legal move, as a=-2 b=0 ...")
@click.option("--no-book", is_flag=True, help="Search even the first moves of the standard game.")
@click.option("--cold", is_flag=True, help="Clear the table, untimed, before each position.")
@click.option("--stats", is_flag=True, help="Add the nodes and microseconds.")
@click.option("--budget", type=SECONDS, metavar="SECONDS", help="Give up on a position after this CPU time.")
@click.option(
    "--table",
    type=click.IntRange(16, 1 << 20),
    default=64,
    show_default=True,
    metavar="MB",
    help="The table's size.",
)
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Threads for a long search; one a core."
)
def solve_command(positions: tuple[str, ...], spec: str, **options: Any) -> None:
    """Print `POSITION SCORE` for each position, given as arguments or one a line on standard input.

    A position is its moves, such as 4453 or d d e c; an empty line is the empty board. The score is for the
    player to move: 0 is a draw, 1 a win with their last disc, 2 with the one before, and a loss is negative.
    A bad line gets a message, the rest go on, and the exit status is 2.
    """

    game = solvable(accept(spec), "no scores")
    if not positions and sys.stdin.isatty():
        say("Type a position a line, such as 4453. Ctrl-D ends.")
    status = solve_lines(game, positions or read_lines(sys.stdin.buffer), Request(**options))
    click.get_current_context().exit(status)


@click.command("book")
@game_option
@click.option(
    "--count",
    type=click.IntRange(1, 10**9),
    default=100,
    show_default=True,
    metavar="N",
    help="Openings to print.",
)
@click.option("--plies", type=click.IntRange(1, 400), metavar="N", help="Their length; 8 on the 7x6 board.")
@click.option(
    "--value",
    type=click.Choice(list(_VALUES), case_sensitive=False),
    help="Only those with this value for the player to move.",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Fixes which, and their order.")
@click.option(
    "--budget",
    type=SECONDS,
    default=5,
    show_default=True,
    metavar="SECONDS",
    help="CPU time for one position.",
)
def book_command(
    spec: str, count: int, plies: int | None, value: str | None, seed: int | None, budget: float
) -> None:
    """Print openings of proven value, one a line, for --openings FILE.

    By default they are drawn with perfect play; won ones follow if those run out. No two
    reach the same position or its mirror image. A game that cannot be solved gets random openings.
    """

    game = accept(spec)
    seed = secrets.randbelow(10**9) if seed is None else seed
    if value or is_solvable(game):
        rules = solvable(game, "--value needs perfect play")
        plies = plies or usual_plies(rules)
        openings = proven_openings(rules, plies, _VALUES.get(value or ""), seed, budget)
    else:
        say(f"{game.spec} cannot be solved, so these are random openings of unknown value.")
        plies = plies or game.opening_plies
        openings = generate_openings(f"random:{plies}", game, seed)
    printed = 0
    for moves in islice(filter(None, openings), count):
        click.echo(" ".join(moves))
        printed += 1
    if printed < count:
        found = f"only {counted(printed, 'such opening')}" if printed else "no such opening"
        say(f"Found {found} of {counted(plies, 'move')}. Another --plies may give more.")
        click.get_current_context().exit(0 if printed else 1)
