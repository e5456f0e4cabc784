"""Finding a bot's protocol by speaking each one to it, in a new process every time.

The next probe starts as soon as the bot has read the last and gone idle, so silence costs no fixed wait.
Earlier probes stay open, in case the bot was only slow.
"""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from time import monotonic

from arena.games import State, load_game
from arena.model import Conditions, Engine, Evidence, Limit
from arena.play.hints import hints_for
from arena.play.player import Failure, start_child
from arena.play.trial import account_of
from arena.process.listener import Listener
from arena.process.load import Meter
from arena.protocols import PROTOCOLS, codingame, pons
from arena.protocols.four_in_a_row import FourInARow
from arena.protocols.positions import forced_positions
from arena.protocols.readiness import Activity, has_unread_input
from arena.protocols.riddles import Riddles
from arena.protocols.theaigames import TheAIGames
from arena.text import printable, printable_lines

_GLANCE = 0.01
_IDLE_ENOUGH = 0.05
_BUSY_ENOUGH = 3.0
"""Seconds after which a bot that neither answers nor rests no longer holds up the next probe."""
_FLOOD = 1 << 20
_CLOCK = Limit(bank=1000, increment=100)
_DIALECTS: dict[str, type[FourInARow]] = {"theaigames": TheAIGames, "riddles": Riddles}
_LINE_START = rb"(?m)^(?:[ \t\r\0]|\xef\xbb\xbf){0,99}"
*_PREFIXES, _LAST_PREFIX = (f"{name}:" for name in PROTOCOLS)


class UnrecognisedError(Exception):
    """The text follows the bot's name."""


class _Probe:
    """One process, one request, and the answer that would show the protocol."""

    def __init__(self, probing: "_Probing", protocol: str, request: str, answer: bytes) -> None:
        self.protocol = protocol
        self.child = start_child(probing.engine, probing.conditions, probing.hidden)
        probing.cleanup.callback(self.child.end)
        self.output = Listener(self.child)
        self.matches = False
        self._answer = re.compile(answer)
        self._activity: Activity | None = None
        self._started = self._last_news = monotonic()
        self._startup = probing.conditions.startup
        self._delivered = False
        with suppress(OSError):
            os.write(self.child.stdin, request.encode())
            self._delivered = True

    @property
    def over(self) -> bool:
        return self.output.closed or self.output.size > _FLOOD

    @property
    def overdue(self) -> bool:
        return monotonic() - self._started > self._startup

    def listen(self, seconds: float) -> None:
        if not self.over and self.output.listen(seconds):
            self.matches = bool(self._answer.search(self.output.tail))
            self._activity, self._last_news = None, monotonic()
        elif self.output.size > _FLOOD:
            self.child.end()

    def has_read(self) -> bool:
        # The pipe is also empty if the bot had gone before it was asked.
        return self._delivered and (self.child.stdin < 0 or not has_unread_input(self.child))

    def has_settled(self) -> bool:
        """Whether it seems to have said all that it will."""
        if self.over or self.overdue:
            return True
        if not self.has_read():
            self._last_news = monotonic()
            return False
        self._activity = self._activity or Activity(Meter(self.child.guard_pid))
        return self._activity.idle_seconds() > _IDLE_ENOUGH or monotonic() - self._last_news > _BUSY_ENOUGH


class _Probing:
    def __init__(
        self, engine: Engine, conditions: Conditions, hidden: Sequence[str], cleanup: ExitStack
    ) -> None:
        self.engine, self.conditions, self.hidden, self.cleanup = engine, conditions, hidden, cleanup
        self.probes: list[_Probe] = []

    def ask(self, protocol: str, request: str, answer: bytes) -> _Probe:
        """Start a probe, and wait until it has settled or one has its answer."""
        self.probes.append(probe := _Probe(self, protocol, request, answer))
        while True:
            self.listen(probe)
            if self.handshake() or probe.has_settled():
                return probe

    def listen(self, latest: _Probe) -> None:
        for probe in self.probes:
            probe.listen(_GLANCE if probe is latest else 0)

    def handshake(self) -> str:
        """The protocol of an answer that nothing else would give."""
        return next(
            (p.protocol for p in self.probes if p.matches and p.protocol in ("ugi", "uci", "pons")), ""
        )

    def verdict(self) -> str:
        if protocol := self.handshake():
            return protocol
        answered = [probe.protocol for probe in self.probes if probe.matches and probe.has_settled()]
        if _DIALECTS.keys() <= set(answered):
            return self._dialect()
        return answered[0] if answered else ""

    def ask_dialect(self, name: str, states: Sequence[State], answer: bytes) -> _Probe:
        dialect = _DIALECTS[name]
        request = dialect.introduction(states[0].game, states[0].to_move, _CLOCK)
        return self.ask(name, request + "".join(dialect.turn(state, _CLOCK.bank) for state in states), answer)

    def _dialect(self) -> str:
        """A bot that names a column in both may be reading the board in only one."""
        states = forced_positions(load_game("connect4"), 3)
        columns = [b"%d" % (ord(state.legal_moves()[0]) - ord("a")) for state in states]
        answer = b"(?s)" + b".{0,9999}?".join(rb"place_disc %s\s" % column for column in columns)
        for name in _DIALECTS:
            if self.ask_dialect(name, states, answer).matches:
                return name
        raise UnrecognisedError(
            "answers with `place_disc`, but which dialect it reads cannot be told. "
            "Write theaigames: or riddles: before it."
        )


def probe(engine: Engine, conditions: Conditions, hidden: Sequence[str], *, patient: bool = True) -> str:
    """The protocol that the engine answers in. If `patient`, a silent one has the whole time to start up."""
    with ExitStack() as cleanup:
        probing = _Probing(engine, conditions, hidden, cleanup)
        try:
            first = probing.ask("ugi", "ugi\n", _LINE_START + rb"ugiok\s")
            # One that never read a line has not told the protocols apart.
            protocol = probing.handshake() or (first.has_read() and _try_the_others(probing, patient))
        except Failure as failure:
            raise UnrecognisedError(account_of(engine, failure)) from None
        if protocol:
            return protocol
        raise UnrecognisedError(_why_not(engine, conditions, first))


def _try_the_others(probing: _Probing, patient: bool) -> str:
    game = load_game("connect4")
    line = pons.line_of(pons.easy_position(game))
    for question in (
        ("uci", "uci\n", _LINE_START + rb"uciok\s"),
        ("pons", f"{line}\n", _LINE_START + line.encode() + rb"( +-?[0-9]+)+\s"),
    ):
        probing.ask(*question)
        if protocol := probing.verdict():
            return protocol
    for dialect in _DIALECTS:
        probing.ask_dialect(dialect, [game.start()], _LINE_START + rb"place_disc [0-6]\s")
    if not (protocol := probing.verdict()):
        # Exactly one line, since a program that answers every line with a number is no CodinGame bot.
        request = codingame.introduction(1) + codingame.turn(load_game(codingame.GAME).start())
        probing.ask("codingame", request, rb"\A\s*[0-8]( [^\n]*)?\r?\n\s*\Z")
    while not (protocol := protocol or probing.verdict()) and patient:
        if not (waiting := [each for each in probing.probes if not (each.over or each.overdue)]):
            break
        probing.listen(waiting[0])
    return protocol


def _why_not(engine: Engine, conditions: Conditions, first: _Probe) -> str:
    had_read, crashed = first.has_read(), first.output.closed
    ending = first.child.end(1 if crashed else 0)
    said = first.output.tail.decode(errors="replace").splitlines()[-8:]
    evidence = Evidence(
        ("> ugi", *(f"< {printable(line, 200)}" for line in said)), printable_lines(ending.stderr)
    )
    if ending.cause == "memory":
        return account_of(engine, Failure("memory", f"used more than {conditions.memory} MB", evidence))
    detail = str(ending) if crashed else f"sent no `ugiok` within {conditions.startup:g} s"
    if had_read:
        detail = f"answers in none of the protocols. Asked for UGI, it {detail}"
    elif crashed:
        detail += " before it read a line"
        detail += ". If it is a Kaggle agent, write kaggle: before it" * (
            ending.status == 0 and engine.recipe.language == "python"
        )
    failure = Failure("crash" if crashed else "time", detail, evidence)
    hints = hints_for(engine, failure, conditions)
    hints += [
        f"To try it as one kind of bot, write {', '.join(_PREFIXES)} or {_LAST_PREFIX} before it."
    ] * had_read
    return account_of(engine, failure, " ".join(hints))
