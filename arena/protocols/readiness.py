"""Fixed positions for trying a bot out, and a way to tell when a bot with no handshake has started."""

import fcntl
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random
from time import perf_counter

from arena.games import Game, State
from arena.process.channel import Channel
from arena.process.child import Child, EngineFaultError, HostFaultError
from arena.process.load import LoadMeter, demand, spent_between

_GAMES_SEARCHED = 100
_LONGEST_GAME = 600
_MOST_BRANCHES = 50_000
"""In a game that is not bundled, the search ends once its positions have had this many legal moves."""
_GLANCE = 0.005
_IDLE_SHARE = 0.1
_IDLE_ENOUGH = 0.015
_LONGEST_WARM_UP = 0.5
"""The seconds for which a bot may stay busy, off the clock, once it has read its first lines."""


def positions_where(game: Game, wanted: Callable[[State], object]) -> Iterator[State]:
    """Play 100 random games, and yield from each the first position, if any, for which `wanted` is true.

    Positions in the middle of a player's turn are skipped. The games are the same every time, and avoid any
    move that would end them. In a user's game that is wide or long there are fewer.
    """
    branches = 0
    for seed in range(_GAMES_SEARCHED):
        rng = Random(seed)
        state = game.start()
        while len(state.moves) < _LONGEST_GAME:
            if not state.mid_turn and wanted(state):
                yield state
                break
            if game.may_be_slow and (branches := branches + len(state.legal_moves())) > _MOST_BRANCHES:
                return
            if (following := _going_on(state, rng)) is None:
                break
            state = following


def _going_on(state: State, rng: Random) -> State | None:
    """Return the position after a random move that does not end the game, or None if every move does."""
    moves = state.legal_moves()
    if state.game.may_be_slow:
        rng.shuffle(moves)
        return next((each for each in map(state.after, moves) if not each.scores), None)
    unfinished = [each for each in map(state.after, moves) if not each.scores]
    return rng.choice(unfinished) if unfinished else None


def forced_positions(game: Game, count: int) -> list[State]:
    """Return up to `count` positions that have only one legal move, which is a different move in each.

    Only a bot that follows the game finds them all.
    """
    found: dict[str, State] = {}
    for state in positions_where(game, lambda state: len(state.legal_moves()) == 1):
        found.setdefault(state.legal_moves()[0], state)
        if len(found) == count:
            break
    return list(found.values())


def has_unread_input(child: Child) -> bool:
    """Say whether the process has yet to read some of what it was sent.

    This is always false where a pipe cannot tell, as on macOS. There only idleness shows that a bot is ready.
    """
    try:
        waiting = fcntl.ioctl(child.stdin, termios.FIONREAD, bytes(4))
    except OSError:
        return False
    return int.from_bytes(waiting, sys.byteorder) > 0


class Activity:
    """Watches a bot's use of the processor, to tell when it has gone idle."""

    def __init__(self, meter: LoadMeter) -> None:
        self.queued = 0.0
        """The seconds for which the bot has wanted a core and had none, since the watching began."""
        self._meter = meter
        self._sample = self._meter.sample()
        self._sampled = self._last_busy = perf_counter()

    def idle_seconds(self) -> float:
        """Take a sample, and return for how many seconds the bot has neither run nor waited for a core.

        Very light activity, such as that of a runtime's timers, counts as idle.
        """
        sample, now = self._meter.sample(), perf_counter()
        spent = spent_between(self._sample, sample)
        if any(usage.state == b"R" for usage in spent.values()):
            self.queued += max(now - self._sampled - sum(usage.running for usage in spent.values()), 0.0)
        wants_a_core = any(usage.state in (b"R", b"D") for usage in sample.values())
        if wants_a_core or demand(spent) > _IDLE_SHARE * (now - self._sampled):
            self._last_busy = now
        self._sample, self._sampled = sample, now
        return now - self._last_busy


def introduce(channel: Channel, lines: str) -> None:
    """Send lines that get no answer, and wait until the bot has read them and waits for more."""
    channel.send(lines.encode())
    child = channel.child
    # A bot that is not ready within the time to start up is left for its first move's clock to judge.
    with suppress(EngineFaultError, HostFaultError):
        while has_unread_input(child) and not child.has_ended(_GLANCE):
            channel.finish()
        activity = Activity(channel.meter)
        patience = _LONGEST_WARM_UP if sys.platform == "linux" else 10 * _LONGEST_WARM_UP
        give_up = channel.finish() + patience
        while activity.idle_seconds() < _IDLE_ENOUGH and channel.finish() < give_up + activity.queued:
            if child.has_ended(_GLANCE):
                return
