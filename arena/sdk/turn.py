"""`Turn`, which tells a bot everything about one move except the position."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from math import inf, isnan
from random import Random
from time import monotonic
from typing import Any

from arena.text import printable, printable_lines

_SECONDS_WITH_NO_LIMIT = 1.0
_SECONDS_BETWEEN_POLLS = 0.005
_MOVES_TO_PLAN_FOR = 12
_BANK_RESERVE_MS = 50
_LONGEST_TALK = 200
_LARGEST_FRACTIONAL = 100_000
_PART_OF_A_LINE = r".{1,10000}(?: |$)|.{10000}"
"""A long line is cut at a space if it has one, since half of a secret would not be recognised and hidden."""
LONGEST_ANSWER = 40_000


class UnavailableError(Exception):
    """Raise this in `choose` if a service that the bot needs is unavailable. The game is void, and not lost.

    `retry_seconds` is how long the service asked to be left alone, if it did. `tokens` is what it charged for
    the call that failed.
    """

    def __init__(self, reason: str = "", retry_seconds: float = 0, tokens: int = 0) -> None:
        super().__init__(reason)
        self.retry_seconds, self.tokens = retry_seconds, tokens


class Turn:
    """The limits and options for one move, with ways to report on the search and to talk to the table.

    `serve` makes one for each move, and passes it to `choose(state, turn)`. A search should call
    `should_stop` often, and also keep within `depth` if that is set. If no limit is given, it gets one
    second.
    """

    def __init__(
        self,
        go: Sequence[str],
        seat: int,
        rng: Random,
        options: Mapping[str, Any],
        send: Callable[[str], None],
        interrupted: Callable[[bool], bool],
        heard: Sequence[tuple[int, str]] = (),
        paid: Sequence[str] = (),
    ) -> None:
        self._started = monotonic()
        self._next_poll = self._started + _SECONDS_BETWEEN_POLLS
        self._send, self._interrupted = send, interrupted
        self._stopped = False
        self._paid = list(paid)
        numbers = _numbers(go)
        self.seat = seat
        """The seat that the bot is playing, counting from 1."""
        self.rng = rng
        """A `random.Random` that is seeded afresh for each game, so that a run can be repeated."""
        self.options = options
        """The current value of each option by name: the bot's own, and `Game`, `Seed` and `TableTalk`."""
        self.heard = list(heard)
        """What the other seats have said since the bot's last move, as (seat, text)."""
        self.infinite = "infinite" in go
        """Whether the search is to go on until it is stopped."""
        self.is_trial = "trial" in go
        """Whether a bot with a service is only being tried out before a run, and should spend little."""
        self.depth = numbers.get("depth")
        """How many plies deep the bot may search, or None if there is no such limit."""
        self.nodes = numbers.get("nodes")
        """How many positions the bot may search, or None if there is no such limit."""
        self.seconds = _seconds_to_spend(numbers, seat)
        """How many seconds to think for, with a safety reserve taken off, or None if there
        is no time limit.
        """
        if self.seconds is None and self.depth is None and self.nodes is None and not self.infinite:
            self.seconds = _SECONDS_WITH_NO_LIMIT
        self.deadline = inf if self.seconds is None else self._started + self.seconds
        """The value of `time.monotonic()` at which to answer, or infinity if there is no time limit."""

    def should_stop(self, nodes: int = 0) -> bool:
        """Return whether the search must stop now. This is cheap enough to call at every node.

        It must stop if time is up, if `nodes`, the number searched so far, has reached the limit, or if
        `stop` came.
        """
        now = monotonic()
        if now >= self._next_poll and not self._stopped:
            self._next_poll = now + _SECONDS_BETWEEN_POLLS
            self._stopped = self._interrupted(self.infinite)
        return self._stopped or now >= self.deadline or (self.nodes is not None and nodes >= self.nodes)

    def say(self, text: str) -> None:
        """Send a remark to the other seats. The arena passes on and stores at most 200 characters a move.

        Nothing is sent if the option `TableTalk` is off.
        """
        if self.options.get("TableTalk", True):
            self._send(f"info say {printable(' '.join(str(text).split()), _LONGEST_TALK)}")

    def log(self, text: str) -> None:
        """Add text, which may have many lines, to the log of this move."""
        lines = printable_lines(str(text)).split("\n")
        parts = (part for line in lines for part in re.findall(_PART_OF_A_LINE, line) or [""])
        self._send("\n".join(f"info string {part}" for part in parts))

    def paid_for(self, ask: Callable[[], tuple[str, int]]) -> str:
        """Return the text of a service's next answer. `ask` gets one, and returns its text and its tokens.

        If this move was broken off before, the answers that were paid for then come first, in their order and
        without a call of `ask`. Raises `ValueError` for a text of more than 40,000 characters.
        """
        from urllib.parse import quote_plus, unquote_plus  # Most bots start sooner without it.

        if self._paid:
            return unquote_plus(self._paid.pop(0))
        text, tokens = ask()
        kept = text[:LONGEST_ANSWER].encode(errors="replace").decode()
        self._send(f"info paid {max(int(tokens), 0)} {quote_plus(kept)}")
        if len(text) > LONGEST_ANSWER:
            raise ValueError(f"an answer may have {LONGEST_ANSWER:,} characters, and this has {len(text):,}")
        return kept

    def count_illegal(self) -> None:
        """Tell the arena that one of the service's answers held no legal move, which the report counts."""
        self._send("info illegal")

    def report(
        self,
        *,
        depth: int | None = None,
        nodes: int | None = None,
        score: float | None = None,
        mate: int | None = None,
        pv: Sequence[str] = (),
    ) -> None:
        """Tell the arena what the search has found so far, as a UGI `info` line. Every argument is optional.

        `depth` is in plies, `nodes` is the number of positions searched, and `pv` is the line of moves
        expected. `score` is from the bot's own point of view, so higher is better. `mate` is the number of
        plies to a forced win, or minus the number to a forced loss, and is sent in place of `score`.
        """
        fields = {"depth": depth, "nodes": nodes, "time": (monotonic() - self._started) * 1000}
        words = [f"{key} {_whole(value)}" for key, value in fields.items() if value is not None]
        if mate is not None:
            words.append(f"score mate {_whole(mate)}")
        elif score is not None and not isnan(score):
            words.append(f"score cp {_whole(score)}")
            if abs(score) < _LARGEST_FRACTIONAL and float(score) % 1:
                # Other programs read only whole scores, and skip words that they do not know.
                words.append(f"value {float(score):.6g}")
        self._send(" ".join(["info", *words, *(["pv", *pv] if pv else [])]))


def _whole(number: float) -> int:
    """Round a number to an integer within ±2**53.

    Searches often score a win as infinity, which UGI cannot say.
    """
    return round(max(-(2**53), min(2**53, float(number))))


def _numbers(go: Sequence[str]) -> dict[str, int]:
    return {
        go[index - 1]: max(0, int(word))
        for index, word in enumerate(go)
        if index and len(word) < 30 and word.removeprefix("-").isdecimal()
    }


def _seconds_to_spend(numbers: Mapping[str, int], seat: int) -> float | None:
    """Return how many seconds a seat should think for, given the numbers of `go`, or None
    if none is a time.
    """
    allowances = []
    if "movetime" in numbers:
        allowances.append(0.92 * numbers["movetime"] - 2)
    if f"p{seat}time" in numbers:
        bank = numbers[f"p{seat}time"]
        spare = max(0, bank - _BANK_RESERVE_MS)
        share = spare / (numbers.get("movestogo") or _MOVES_TO_PLAN_FOR)
        allowances.append(min(share + 0.8 * numbers.get(f"p{seat}inc", 0), bank / 2) - 1)
    return max(0, min(allowances)) / 1000 if allowances else None
