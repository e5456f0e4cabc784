"""`arena play`: people and engines at one table, game after game."""

import secrets
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import count, cycle
from random import Random

from arena.cli.board import Screen, draw, legend
from arena.cli.narration import Narrator, search_summary, time_taken
from arena.cli.prompt import read_line, typed_moves
from arena.errors import ArenaError, InputError
from arena.games import Game, IllegalMoveError, State, load_game, replay
from arena.model import Conditions, Engine
from arena.plan.finding.entrants import enter
from arena.plan.openings import generate_openings, resolve_openings
from arena.plan.party import Member, gather, require_room, seated
from arena.plan.settings import Settings
from arena.play.opponent import Opponent
from arena.play.player import Failure
from arena.process.faults import HostFaultError
from arena.protocols import RefusalError
from arena.protocols.search_output import LONGEST_TALK
from arena.runner.admission import admit
from arena.text import counted, printable, printable_lines

_DEFAULT_ENGINE = "alphabeta"
_COMMANDS = "Or type: moves (lists the legal ones), board, say TEXT, resign, quit, help."


def sit_down(settings: Settings, people: int, first_seat: int) -> None:
    game = settings.load_game()
    require_room(game, people, len(settings.engines), first_seat)
    seed = secrets.randbelow(10**9) if settings.seed is None else settings.seed
    conditions = settings.conditions(game.spec, seed)
    source = resolve_openings(settings.openings or "none", game)
    party = gather(game, people, _engines(settings, conditions, people) if people < game.seats else ())
    openings = cycle(generate_openings(source, game, seed))
    screen, rng = Screen(), Random(seed)
    screen.print((game.spec, "bold"), f". {game.summary}.\n", _help(game))
    points = [0.0] * len(party)
    try:
        for played in range(settings.games) if settings.games else count():
            if played and not settings.games and not _wants_more(screen):
                break
            members = seated(party, first_seat, played)
            table = _Table(screen, members, replay(game, next(openings, ())))
            screen.print((f"\nGame {played + 1}", "bold"), "   ", table.narrator.seating())
            for member, score in zip(members, table.play(conditions, rng), strict=True):
                points[party.index(member)] += score
            totals = ", ".join(
                f"{printable(party[at].name)} {round(won, 2):g}" for at, won in enumerate(points)
            )
            screen.print(f"After {counted(played + 1, 'game')}: {totals}")
    except EOFError as end:
        if end.args:
            raise InputError(str(end)) from None
    except (HostFaultError, RefusalError) as fault:
        raise ArenaError(f"the game cannot go on: {fault}") from None


def _engines(settings: Settings, conditions: Conditions, people: int) -> Sequence[Engine]:
    game = load_game(conditions.game)
    entrants = enter(settings.engines or [_DEFAULT_ENGINE], conditions, settings.limit)
    require_room(game, people, len(entrants.engines), 1)
    entrants = admit(entrants, conditions)
    reasons = [f"{printable(bot.name)} {bot.reason}" for bot in entrants.unranked]
    if not entrants.engines:
        raise InputError("\n".join(["there is no engine that can play.", *reasons]))
    for reason in reasons:
        print(printable_lines(reason), file=sys.stderr)
    return entrants.engines


def _help(game: Game) -> str:
    return f"{game.notation}\n{_COMMANDS}\n{legend(game)}"


def _wants_more(screen: Screen) -> bool:
    while True:
        screen.print("Play again? [Y/n] ", end="")
        answer = read_line().lower()
        if answer in ("", "y", "yes", "n", "no", "q", "quit", "exit"):
            return answer[:1] in ("", "y")


class _Table:
    """One game. `EOFError` means that the people have left."""

    def __init__(self, screen: Screen, members: Sequence[Member], state: State) -> None:
        self.narrator = Narrator([member.name for member in members])
        self._screen, self._state = screen, state
        self._engines = {seat: member.engine for seat, member in enumerate(members, 1) if member.engine}
        self._people = set(range(1, len(members) + 1)) - self._engines.keys()
        self._opponents: dict[int, Opponent] = {}

    def play(self, conditions: Conditions, rng: Random) -> Sequence[float]:
        """The scores, by seat."""
        state, screen = self._state, self._screen
        if state.moves:
            screen.print(f"Opening: {' '.join(state.moves)}")
        with ExitStack() as running:
            try:
                for seat, engine in self._engines.items():
                    self._opponents[seat] = opponent = Opponent(engine, state.game, conditions)
                    running.callback(opponent.close)
                    opponent.sit(seat, rng.getrandbits(63))
                while not state.scores:
                    seat = state.to_move
                    if seat in self._opponents:
                        self._engine_moves(seat)
                    elif not self._person_moves(seat):
                        screen.print("Resigned: ", self.narrator.seat(seat))
                        return self._loss_for(seat)
            except Failure as failure:
                screen.print(self.narrator.forfeit(seat, failure.end, failure.detail, failure.evidence))
                return self._loss_for(seat)
        self._draw()
        screen.print(self.narrator.result(state.scores, len(state.moves)))
        return state.scores

    def _engine_moves(self, seat: int) -> None:
        reply = self._opponents[seat].reply(self._state)
        self._make(reply.move, time_taken(reply.time_ms), search_summary(reply.evaluation))
        if reply.talk:
            self._say(seat, reply.talk)

    def _person_moves(self, seat: int) -> bool:
        """False if they resign."""
        state, screen = self._state, self._screen
        self._draw()
        while True:
            due = f" ({state.status()})" if state.status() else ""
            screen.print(self.narrator.seat(seat), f"{due}> ", end="")
            line = read_line()
            if line.lower() == "resign":
                return False
            if self._obeys(line, seat):
                continue
            try:
                moves = typed_moves(state, line, self._people)
            except IllegalMoveError as error:
                screen.print(f"{error} Type moves to list the legal ones, or help.")
                continue
            for move in moves:
                self._make(move)
            if moves:
                return True

    def _obeys(self, line: str, seat: int) -> bool:
        """Whether `line` was a command."""
        word, _, rest = line.partition(" ")
        match word.lower():
            case "quit" | "exit":
                raise EOFError
            case "moves" | "legal" | "?":
                self._screen.print(" ".join(self._state.legal_moves()))
            case "board":
                self._draw()
            case "help":
                self._screen.print(_help(self._state.game))
            case "say" if rest:
                self._say(seat, printable(rest.strip(), LONGEST_TALK))
            case _:
                return False
        return True

    def _make(self, move: str, *remarks: str) -> None:
        state = self._state
        self._screen.print(self.narrator.move(len(state.moves) + 1, state.to_move, move, *remarks))
        state.play(move)

    def _say(self, speaker: int, text: str) -> None:
        self._screen.print(self.narrator.talk(speaker, text))
        for seat, opponent in self._opponents.items():
            if seat != speaker:
                opponent.hear(speaker, text)

    def _draw(self) -> None:
        self._screen.print("\n", draw(self._state), "\n")

    def _loss_for(self, loser: int) -> list[float]:
        seats = self._state.game.seats
        return [0 if seat == loser else 1 / (seats - 1) for seat in range(1, seats + 1)]
