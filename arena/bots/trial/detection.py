"""This module detects a bot's protocol, from signs in its files or by probing a new process with each one.

The next probe starts as soon as the bot has read the last and gone idle, so silence costs no fixed wait.
Earlier probes stay open, in case the bot was only slow.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from time import monotonic

from arena.bots.base.bot import Bot
from arena.bots.base.bot_file import BOT_FILE
from arena.bots.base.problems import UnfitError, unfit
from arena.bots.base.signs import certain_protocol, signs_in
from arena.bots.base.sources import sources_of
from arena.bots.trial.first_move import hints_for, problem_at_start
from arena.model import Conditions, Engine, Evidence
from arena.model.problem import Advice, Problem
from arena.process.child import Listener
from arena.process.load import LoadMeter
from arena.protocols import ADAPTED, PROTOCOLS
from arena.protocols.base import Question
from arena.protocols.readiness import Activity, has_unread_input
from arena.referee.engine import Failure, start_child
from arena.text import listed, printable, printable_lines

_GLANCE = 0.01
_IDLE_ENOUGH = 0.05
_BUSY_ENOUGH = 3.0
"""After this many seconds, a bot that neither answers nor goes idle no longer holds up the next probe."""
_FLOOD = 1 << 20
WAYS = {"source": "from the source", "probe": "by probing", "search": "by a search"}


def detect(bot: Bot, as_it_is: Callable[[], Engine], conditions: Conditions) -> tuple[str, str]:
    """Return a bot's protocol and the key in `WAYS` of how it was detected, or raise `UnfitError`.

    `as_it_is` makes the engine to probe, and is called only if the files leave doubt.
    """
    files = bot.files
    if bot.recipe.home:  # Its folder may hold tests and tools that speak something else.
        named = [word for word in bot.recipe.words if word in bot.files]
        files = tuple(path for main in named for path in sources_of(main) if path in bot.files)
    if protocol := certain_protocol(files):
        return protocol, "source"
    called = [name for name in signs_in(files) if PROTOCOLS[name].launcher_flags and name != ADAPTED]
    engine = as_it_is()
    try:
        return probe(engine, conditions, patient=not called), "probe"
    except UnfitError:
        if called:
            return called[0], "source"
        raise


def detection_report(engines: Sequence[Engine]) -> list[str]:
    """Return a line for each protocol that was detected, which names the engines that speak it."""
    names: dict[tuple[str, str], list[str]] = {}
    for engine in engines:
        if engine.detected:
            kind = f"the adapter {engine.recipe.adapter}" if engine.recipe.adapter else engine.protocol
            way, reading = WAYS[engine.detected], engine.recipe.reading
            if reading and reading.basis == "documented":
                way += ", though too weak to prove it"
            names.setdefault(("the call" if engine.detected == "search" else kind, way), []).append(
                engine.name
            )
    return [f"Detected {protocol} {way}: {listed(bots)}." for (protocol, way), bots in names.items()]


class _Probe:
    """A probe sends one protocol's request to a new process of the bot, and listens for the answer."""

    def __init__(self, probing: "_Probing", protocol: str, question: Question) -> None:
        self.protocol, self.question = protocol, question
        self.child = start_child(probing.engine, probing.conditions)
        probing.cleanup.callback(self.child.end)
        self.output = Listener(self.child)
        self.matches = False
        self._answer = re.compile(question.answer)
        self._activity: Activity | None = None
        self._started = self._last_news = monotonic()
        self._startup = probing.conditions.startup
        self._delivered = False
        with suppress(OSError):
            os.write(self.child.stdin, question.request.encode())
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
        """Return whether the bot seems to have said all that it will in answer to this probe."""
        if self.over or self.overdue:
            return True
        if not self.has_read():
            self._last_news = monotonic()
            return False
        self._activity = self._activity or Activity(LoadMeter(self.child.guard_pid))
        return self._activity.idle_seconds() > _IDLE_ENOUGH or monotonic() - self._last_news > _BUSY_ENOUGH


class _Probing:
    """This holds all the probes of one engine, and decides from their answers which protocol it speaks."""

    def __init__(self, engine: Engine, conditions: Conditions, cleanup: ExitStack) -> None:
        self.engine, self.conditions, self.cleanup = engine, conditions, cleanup
        self.probes: list[_Probe] = []

    def ask(self, protocol: str, question: Question) -> _Probe:
        """Start a probe, and wait until it has settled or any probe has a conclusive answer."""
        self.probes.append(probe := _Probe(self, protocol, question))
        while True:
            self.listen(probe)
            if self._conclusive() or probe.has_settled():
                return probe

    def listen(self, latest: _Probe) -> None:
        for probe in self.probes:
            probe.listen(_GLANCE if probe is latest else 0)

    def verdict(self) -> str:
        if protocol := self._conclusive():
            return protocol
        answered = [probe.protocol for probe in self.probes if probe.matches and probe.has_settled()]
        harder = {name: question for name in answered if (question := PROTOCOLS[name].harder_question())}
        if len(harder) < 2:
            return answered[0] if answered else ""
        for name, question in harder.items():
            if self.ask(name, question).matches:
                return name
        summary = f"answers in {len(harder)} protocols, and which dialect it reads cannot be told."
        advice = Advice(f"Write {_prefixes(harder)} before it.", f"Name its `protocol` in an {BOT_FILE}.")
        raise unfit("protocol", summary, advice)

    def _conclusive(self) -> str:
        return next((each.protocol for each in self.probes if each.matches and each.question.conclusive), "")


def probe(engine: Engine, conditions: Conditions, *, patient: bool = True) -> str:
    """Return the protocol that the engine answers in, or raise `UnfitError`.

    If `patient` is set, a silent engine is given its whole time to start up.
    """
    questions = [(name, question) for name, kind in PROTOCOLS.items() if (question := kind.question())]
    questions.sort(key=lambda pair: pair[1].order)
    with ExitStack() as cleanup:
        probing = _Probing(engine, conditions, cleanup)
        try:
            for _, together in groupby(questions, lambda pair: pair[1].order):
                for name, question in together:
                    probing.ask(name, question)
                if protocol := probing.verdict():
                    return protocol
                # One that never read a line has not told the protocols apart.
                if not probing.probes[0].has_read():
                    patient = False
                    break
            while patient and (
                waiting := [each for each in probing.probes if not (each.over or each.overdue)]
            ):
                probing.listen(waiting[0])
                if protocol := probing.verdict():
                    return protocol
        except Failure as failure:
            raise UnfitError(problem_at_start(engine, failure)) from None
        raise UnfitError(_why_not(engine, conditions, probing.probes[0]))


def _prefixes(names: Iterable[str]) -> str:
    *others, last = (f"{name}:" for name in names)
    return f"{', '.join(others)} or {last}" if others else last


def _why_not(engine: Engine, conditions: Conditions, first: _Probe) -> Problem:
    """Describe why no protocol was detected, going by what became of the first probe."""
    had_read, crashed = first.has_read(), first.output.closed
    ending = first.child.end(1 if crashed else 0)
    said = engine.conceal(first.output.tail.decode(errors="replace")).splitlines()[-8:]
    evidence = Evidence(
        (f"> {first.question.request.strip()}", *(f"< {printable(line, 200)}" for line in said)),
        printable_lines(engine.conceal(ending.stderr)),
    )
    if ending.cause == "memory":
        return problem_at_start(engine, Failure("memory", f"used more than {conditions.memory} MB", evidence))
    detail = str(ending) if crashed else f"sent no `{first.protocol}ok` within {conditions.startup:g} s"
    advice = []
    if had_read:
        detail = f"answers in none of the protocols. Asked for {PROTOCOLS[first.protocol].title}, it {detail}"
        prefixes = _prefixes(name for name in PROTOCOLS if name != ADAPTED)
        advice.append(Advice(f"To try it as one kind of bot, write {prefixes} before it."))
    elif crashed:
        detail += " before it read a line"
        if ending.status == 0 and engine.recipe.language == "python":
            name, kind = next(pair for pair in PROTOCOLS.items() if pair[1].launcher_flags)
            advice.append(Advice(f"If it is a {kind.title} agent, write {name}: before it."))
    failure = Failure("crash" if crashed else "time", detail, evidence)
    return problem_at_start(engine, failure).with_advice(*hints_for(engine, failure, conditions), *advice)
