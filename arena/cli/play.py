"""`arena play`, in which people at the keyboard play engines or each other, game after game."""

import sys
from collections import Counter
from collections.abc import Container, Sequence
from contextlib import ExitStack, closing
from itertools import count, cycle, islice
from random import Random
from typing import Any, NamedTuple

import click
from msgspec import structs

from arena.bots import ready
from arena.cli.board import Narrator, draw, legend, search_summary, time_taken
from arena.cli.options import settings_from, settings_options
from arena.competitions.openings import generate_openings, resolve_openings
from arena.errors import ArenaError, InputError
from arena.games import Game, IllegalMoveError, State, load_game, parse_moves, replay
from arena.model import Conditions, Engine, Job, Limit
from arena.process.child import HostFaultError
from arena.protocols import RefusalError
from arena.protocols.search_output import LONGEST_TALK
from arena.referee.clock import Clock
from arena.referee.engine import Failure, Reply
from arena.referee.game import Seat, play_game, tell_the_others
from arena.referee.player import Player
from arena.rules.drawing import label_of
from arena.settings.entry import Entry
from arena.settings.options import Settings
from arena.settings.scopes import ONE_ENGINE
from arena.terminal import say, show
from arena.text import counted, listed, printable, printable_lines, quoted

LONGEST_LINE = 10_000
"""A line of input with this many bytes or more is refused."""
_DEFAULT_ENGINE = "alphabeta"
_RESIGNED = "resigned"
_COMMANDS = "Or type: moves (lists the legal ones), board, say TEXT, resign, quit, help."
_SLASH = "If a move has a command's name, put / before the command."


class Member(NamedTuple):
    """A person or an engine that takes part in the games, under the name that is shown for it."""

    name: str
    engine: Engine | None
    """The member's engine, or None if the member is a person."""


def require_room(game: Game, people: int, engines: int, seat: int) -> None:
    """Raise `InputError` if the game has too few seats for these people and engines, or lacks `seat`."""
    seats = f"{game.spec} has {game.seats} seats"
    if people + engines > game.seats:
        given = "1 person" if people == 1 else f"{people} people"
        given += f" and {counted(engines, 'engine')}" if engines else ""
        raise InputError(f"{seats}, too few for {given}.")
    if seat > game.seats:
        raise InputError(f"{seats}, so --seat must be from 1 to {game.seats}, not {seat}.")


def members_of(game: Game, people: int, engines: Sequence[Engine]) -> list[Member]:
    """Return a member for each seat: the people, then the engines, which repeat until the seats are full."""
    members = [Member("Human" if people == 1 else f"Human {number + 1}", None) for number in range(people)]
    seated = list(islice(cycle(engines), game.seats - people))
    for at, engine in enumerate(seated):
        copy = f" {at // len(engines) + 1}" if seated.count(engine) > 1 else ""
        members.append(Member(engine.name + copy, engine))
    return members


def seating_of(members: Sequence[Member], first_seat: int, games_played: int) -> list[Member]:
    """Return the members in the order of their seats for the next game.

    The first member has `first_seat` in the first game, and the first move passes on after each game.
    """
    opener = (games_played + 1 - first_seat) % len(members)
    return [*members[opener:], *members[:opener]]


def read_line() -> str:
    """Read one line of input, and echo it if it comes from a pipe, as a terminal would.

    Raise `EOFError` at the end of the input, and also, with a message, if the line is too long.
    """
    raw = sys.stdin.buffer.readline(LONGEST_LINE) if sys.stdin else b""
    line = raw.decode("utf-8-sig", errors="replace").strip()
    if not raw or not sys.stdin.isatty():
        show(printable(line, 200))
    if not raw:
        raise EOFError
    if len(raw) == LONGEST_LINE:
        raise EOFError(f"A line of input has {LONGEST_LINE:,} characters or more, so it is no move.")
    return line


def moves_named(state: State, line: str) -> list[str]:
    """Return the legal moves that the whole of `line` names, by their labels or as they are written."""
    typed, labels = " ".join(line.split()), {move: label_of(state, move) for move in state.legal_moves()}
    # A label is what the person sees, so it comes first. Capitals count only where they tell two apart.
    exact = [move for move, label in labels.items() if label == typed]
    loose = [move for move, label in labels.items() if label.casefold() == typed.casefold()]
    written = [move for move in labels if move == typed.lower()]
    return next((each for each in (exact, written, loose) if len(each) == 1), exact or loose)


def legal_list(state: State) -> str:
    """Return the legal moves as a person may type them. A label that two moves share comes with the move."""
    labels = {move: label_of(state, move) for move in state.legal_moves()}
    uses = Counter(labels.values())
    shown = [label if uses[label] == 1 else f"{label} ({printable(move)})" for move, label in labels.items()]
    return _joined(shown)


def _joined(labels: Sequence[str]) -> str:
    return (" | " if any(" " in each for each in labels) else " ").join(labels)


def typed_moves(state: State, line: str, people: Container[int]) -> list[str]:
    """Return the moves that a person typed in `line`.

    Raise `IllegalMoveError` unless each is legal and falls to one of the seats in `people`.
    """
    if len(named := moves_named(state, line)) > 1:
        raise IllegalMoveError(f"{quoted(line)} could be {listed(named, 'or')}.")
    if named:
        return named
    with_colon = parse_moves(state.game, ":".join(line.split()))
    if len(with_colon) == 1 and with_colon[0] in state.legal_moves():
        return with_colon
    moves, trial = parse_moves(state.game, line), state.copy()
    for move in moves:
        if not trial.scores and trial.to_move not in people:
            raise IllegalMoveError(f"{quoted(line)} reads as {len(moves)} moves, too many for your turn.")
        if move not in trial.legal_moves():
            place = f" in {quoted(line)}" if len(moves) > 1 else ""
            raise IllegalMoveError(f"{quoted(move)}{place} is not a legal move.")
        trial.play(move)
    return moves


def play_games(settings: Settings, people: int, first_seat: int) -> None:
    """Play games between `people` at the keyboard and the engines of `settings`, until the people stop."""
    settings, game = settings.with_seed(), settings.load_game()
    require_room(game, people, len(settings.engines), first_seat)
    conditions, engines = settings.conditions(), tuple[Engine, ...]()
    if people < game.seats:
        entrants = ready(
            structs.replace(settings, engines=settings.engines or (Entry(program=_DEFAULT_ENGINE),))
        )
        conditions, engines, game = entrants.conditions, entrants.engines, load_game(entrants.conditions.game)
        require_room(game, people, len(engines), 1)
        if not engines:
            raise InputError(f"there is no engine that can play.{entrants.reasons}")
        if entrants.unranked:
            say(entrants.reasons.strip())
    members, rng = members_of(game, people, engines), Random(conditions.seed)
    openings = cycle(
        generate_openings(resolve_openings(settings.openings or "none", game), game, conditions.seed)
    )
    show((game.spec, "bold"), f". {printable(str(game.summary)).rstrip('.')}.\n", _help(game))
    points = dict.fromkeys(range(len(members)), 0.0)
    try:
        for played in range(settings.games) if settings.games else count():
            if played and not settings.games and not _wants_more():
                break
            table = seating_of(members, first_seat, played)
            scores = _play_one(played + 1, table, replay(game, next(openings, ())), conditions, rng)
            for member, score in zip(table, scores, strict=True):
                points[members.index(member)] += score
            totals = ", ".join(
                f"{printable(members[at].name)} {round(won, 2):g}" for at, won in points.items()
            )
            show(f"After {counted(played + 1, 'game')}: {totals}")
    except EOFError as end:
        if end.args:
            raise InputError(str(end)) from None
    except Failure as failure:
        raise ArenaError(f"the game cannot go on: an engine {failure.explain()}") from None
    except (HostFaultError, RefusalError) as fault:
        raise ArenaError(f"the game cannot go on: {fault}") from None


def _play_one(
    number: int, table: Sequence[Member], state: State, conditions: Conditions, rng: Random
) -> Sequence[float]:
    """Play one game from `state`, and return each seat's score. Raise `EOFError` if the people quit."""
    narrator, seats = Narrator([member.name for member in table]), list[Seat]()
    show((f"\nGame {number}", "bold"), "   ", narrator.seating())
    shown = state.game.start()  # This stays a move behind the game, since a label is of the position before.

    def follow(move: str) -> str:
        label = label_of(shown, move)
        shown.play(move)
        return label

    if opening := [follow(move) for move in state.moves]:
        show("Opening: ", _joined(opening))
    # People have no clock, and some protocols must give one for every seat.
    usual = next((member.engine.limit for member in table if member.engine), Limit())
    limits = [member.engine.limit if member.engine else usual for member in table]
    people = _People(narrator, seats)

    def watch(after: State, seat: int, reply: Reply) -> None:
        remarks = time_taken(reply.time_ms), search_summary(reply.evaluation)
        show(narrator.move(len(after.moves), seat, follow(reply.move), *remarks))
        if reply.talk:
            show(narrator.talk(seat, reply.talk))

    with ExitStack() as running:
        for seat, member in enumerate(table, 1):
            if member.engine:
                seats.append(player := running.enter_context(closing(Player(member.engine, conditions))))
                player.new_game(seat, limits, lambda: rng.getrandbits(63), opening=state.moves)
            else:
                seats.append(people)
        job = Job(number, number, tuple(range(len(table))), ())
        record = play_game(job, state, seats, Clock(limits, conditions), watch)
    if not record.culprit:
        show("\n", draw(state), "\n\n", narrator.result(record.scores, len(state.moves)))
    elif record.end == _RESIGNED:
        show("Resigned: ", narrator.seat(record.culprit))
    else:
        show(narrator.forfeit(record.culprit, record.end, record.detail, record.evidence))
    return record.scores


def _help(game: Game) -> str:
    commands = f"{_COMMANDS}\n{_SLASH}" if game.version else _COMMANDS
    return "\n".join(filter(None, [printable_lines(str(game.notation)), commands, legend(game)]))


def _wants_more() -> bool:
    while True:
        show("Play again? [Y/n] ", end="")
        answer = read_line().lower()
        if answer in ("", "y", "yes", "n", "no", "q", "quit", "exit"):
            return answer[:1] in ("", "y")


class _People:
    """Makes the moves of every seat that a person has, by reading them from the keyboard."""

    def __init__(self, narrator: Narrator, seats: Sequence[Seat]) -> None:
        self._narrator, self._seats = narrator, seats
        self._typed: list[str] = []

    def play(self, state: State, clock: Clock) -> Reply:
        if not self._typed:
            show("\n", draw(state), "\n")
        while not self._typed:
            due = f" ({printable(str(state.status()))})" if state.status() else ""
            show(self._narrator.seat(state.to_move), f"{due}> ", end="")
            self._obey(read_line(), state)
        state.play(move := self._typed.pop(0))
        return Reply(move)

    def hear(self, seat: int, text: str) -> None:
        """Do nothing, since the people have already seen the remark on the screen."""

    def _obey(self, line: str, state: State) -> None:
        word, _, rest = line.removeprefix("/").partition(" ")
        match "" if moves_named(state, line) else word.lower():
            case "quit" | "exit":
                raise EOFError
            case "resign" if not rest:
                raise Failure(_RESIGNED, "")
            case "moves" | "legal" | "?":
                show(legal_list(state))
            case "board":
                show("\n", draw(state), "\n")
            case "help":
                show(_help(state.game))
            case "say" if rest:
                show(self._narrator.talk(state.to_move, text := printable(rest.strip(), LONGEST_TALK)))
                tell_the_others(self._seats, state.to_move, text)
            case _:
                try:
                    people = [number for number, seat in enumerate(self._seats, 1) if seat is self]
                    self._typed = typed_moves(state, line, people)
                except IllegalMoveError as error:
                    show(f"{error} Type moves to list the legal ones, or help.")


@click.command("play")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@click.option(
    "--people",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    show_default=True,
    help="People at the keyboard.",
)
@click.option(
    "--seat",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    show_default=True,
    help="Your seat in the first game.",
)
@settings_options(
    *ONE_ENGINE,
    "seed",
    games=("Games to play.", "ask after each"),
    openings=("none, auto, random:PLIES, or a file with one a line.", "none"),
)
def play_command(engines: tuple[str, ...], people: int, seat: int, **options: Any) -> None:
    """Play against engines, or against each other.

    The ENGINEs fill the seats that people leave, and repeat if there are too few. With none, alphabeta
    plays. The first move passes on from game to game.
    """

    settings = settings_from(engines, options)
    for_engines = [key for key in ONE_ENGINE if key != "game" and options[key] is not None]
    if for_engines and not settings.engines and people == settings.load_game().seats:
        raise InputError(f"--{for_engines[0]} is for engines, and people fill every seat.")
    play_games(settings, people, seat)
