"""A problem is the reason why a bot cannot play, kept as a value so that it can be worded for each reader.

To report a new kind of problem, add a word to `Kind` and write `raise unfit(kind, summary, advice)` where it
is found. Tables, feedback pages, `arena check` and a contest's site all word it from these fields.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, structs

from arena.model.game import Evidence

Reader = Literal["host", "entrant"]
"""The host typed the command and can pass flags. An entrant, such as a student, can only change their bot."""

Kind = Literal[
    "no work",  # Somebody on the roster has no submission that is surely theirs.
    "files",  # The bot's files are missing, unreadable, too large or no program.
    "main",  # It has no main file that speaks a protocol, or several that could be meant.
    "archive",  # Its archive or notebook cannot be unpacked.
    "runtime",  # This machine lacks its interpreter or compiler.
    "build",  # It does not compile, or its own build fails.
    "packages",  # The packages that it declares cannot be installed.
    "settings",  # It was given a setting or an option that does not apply to it.
    "shape",  # It is Python code, and the arena cannot tell how to call it.
    "several",  # It holds several bots, and somebody must choose one.
    "refusal",  # It works, but not with this game or these options.
    "protocol",  # It does not answer as a protocol requires.
    "illegal",  # It makes an illegal move.
    "time",  # It does not answer in time.
    "crash",  # Its process ends.
    "memory",  # It uses too much memory.
    "unknown",  # The run does not record the kind.
]


class Advice(Struct, frozen=True, omit_defaults=True):
    """This is advice that differs by reader, usually because the host's version names a flag."""

    host: str
    """The sentences that the host is told."""
    entrant: str = ""
    """The sentences that an entrant is told instead, or empty if an entrant can do nothing about it."""


class Problem(Struct, frozen=True, omit_defaults=True):
    """A problem says why a bot cannot play, what to do about it, and what shows it."""

    kind: Kind
    summary: str
    """What went wrong, as a sentence that follows the bot's name. Everybody reads it, so it names no flag."""
    advice: tuple[str | Advice, ...] = ()
    """What to do about it. Advice that is a plain string is for every reader."""
    evidence: Evidence = Evidence()
    """The last lines that the bot exchanged with the arena, and its error output."""
    command: str = ""
    """The command that started the bot, or empty if it was not started. Only the host sees it."""
    folder: str = ""
    """The working directory of that command. Only the host sees it."""
    tool: str = ""
    """What to call the compiler or build that failed, at the start of a line, or empty if none did."""
    tool_output: tuple[str, ...] = ()
    """The lines that the failing compiler or build wrote."""
    when_run: "Problem | None" = None
    """What went wrong when the bot was run as a program, if that is only part of the problem."""

    def advice_for(self, reader: Reader) -> str:
        """Return the advice that this reader can follow, as one line of sentences."""
        texts = (
            each if isinstance(each, str) else each.host if reader == "host" else each.entrant
            for each in self.advice
        )
        return " ".join(filter(None, texts))

    def headline(self, reader: Reader) -> str:
        """Return the summary followed by this reader's advice, which is all that a table shows."""
        return " ".join(filter(None, [self.summary, self.advice_for(reader)]))

    def details(self, reader: Reader, most: int = 8) -> list[str]:
        """Return the lines that go below the headline, with at most `most` of each part of the evidence."""
        if self.when_run:
            headline = self.when_run.headline(reader)
            how = f"Run as a program, {'' if headline.startswith('its ') else 'it '}{headline}"
            return [how, *self.when_run.details(reader, most)]
        lines = []
        if self.command and reader == "host":
            lines += [f"Command: {self.command}", f"Folder: {self.folder}"]
        if self.tool:
            lines += [f"{self.tool} says:", *(f"  {line}" for line in self.tool_output)]
        return [*lines, *self.evidence.excerpt(most)]

    def text(self, reader: Reader) -> str:
        """Return the whole account for this reader: the headline, with the details indented below it."""
        return "\n  ".join([self.headline(reader), *self.details(reader)])

    def own_output(self) -> list[str]:
        """Return the lines that the bot or its compiler wrote, without those exchanged with the arena."""
        if self.when_run:
            return [self.details("entrant")[0], *self.when_run.own_output()]
        return [*self.tool_output, *self.evidence.stderr.splitlines()]

    def with_advice(self, *advice: str | Advice) -> "Problem":
        """Return the problem with this advice after its own."""
        return structs.replace(self, advice=(*self.advice, *advice))

    def rewritten(self, change: Callable[[str], str]) -> "Problem":
        """Return the problem with `change` applied to its summary, its advice and its tool's output."""
        advice = (
            change(each) if isinstance(each, str) else Advice(change(each.host), change(each.entrant))
            for each in self.advice
        )
        output = tuple(map(change, self.tool_output))
        return structs.replace(self, summary=change(self.summary), advice=tuple(advice), tool_output=output)
