"""Warnings about an engine that works or writes off its turn, or that searches past its limit."""

import math
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter

from arena.games import Game
from arena.games.sequences import movers
from arena.model import Evaluation, Limit, Record
from arena.process.load import Sample, demand, spent_between
from arena.referee.player import Player
from arena.text import printable, quoted

_ENOUGH_WATCHING = 0.5
"""How many seconds an engine is watched off its turn before its use of the processor is judged."""
_BUSY_SHARE = 0.6
"""An engine counts as busy if it ran, or waited for a core, for more than this share of that time."""
_SPARE_NODES = 100
"""How many nodes any engine may search beyond twice its limit, since it may look at each legal move."""
_RUNNING_SHARE = 0.05
"""A busy engine must also have really run for this share of the time.

On a crowded machine even an idle one can wait long for a core on its way back from an answer.
"""


class Warnings:
    """Watches the engines of a worker's games, and calls `warn` once for each kind of misconduct by each.

    Nothing is measured during an instant move, so those cost nothing.
    """

    def __init__(self, game: Game, warn: Callable[[str], None]) -> None:
        self._game, self._warn = game, warn
        self._warned: set[tuple[str, str]] = set()
        self._waiting: list[tuple[Player, Sample]] = []
        self._since = 0.0
        self._totals: dict[str, tuple[float, float, float]] = {}

    def long_move_began(self, waiting: Iterable[Player]) -> None:
        """Begin to measure the processor use of the players that are waiting for a slow move."""
        self._waiting = [(player, player.channel.meter.sample()) for player in waiting]
        self._since = perf_counter()

    def move_ended(self) -> None:
        """Add up what the waiting players used during the move, and warn of any that has kept busy."""
        elapsed = perf_counter() - self._since
        while self._waiting:
            player, before = self._waiting.pop()
            name = player.engine.name
            watched, demanded, ran = self._totals.pop(name, (0.0, 0.0, 0.0))
            spent = spent_between(before, player.channel.meter.sample())
            watched += elapsed
            demanded += demand(spent)
            ran += sum(usage.running for usage in spent.values())
            if watched < _ENOUGH_WATCHING:
                self._totals[name] = (watched, demanded, ran)
            elif demanded > _BUSY_SHARE * watched and ran > _RUNNING_SHARE * watched:
                self._once(name, "cpu", "uses the processor off its turn, which takes time from its rivals.")

    def game_ended(self, record: Record, players: Sequence[Player]) -> None:
        """Warn of any player that wrote off its turn, or that reported a search far past its limit."""
        self._waiting.clear()
        for seat, player in enumerate(players, 1):
            engine = player.engine
            if stray := player.channel.stray:
                line = quoted(stray.decode(errors="replace"))
                self._once(engine.name, "stray", f"wrote {line} off its turn. It was discarded.")
            # Only a clock can be enforced. For depth and nodes there is the engine's own word.
            if (
                not record.evals
                or engine.bundled
                or engine.limit.timed
                or (engine.name, "limit") in self._warned
            ):
                continue
            if any(
                movers(self._game, record.moves)[ply] == seat
                for ply in _past_limit(record.evals, engine.limit)
            ):
                self._once(
                    engine.name,
                    "limit",
                    f"reports searching well past its limit, {engine.limit}, which flatters its results. "
                    "A clock, such as --movetime, holds every engine.",
                )

    def _once(self, name: str, kind: str, remark: str) -> None:
        if (name, kind) not in self._warned:
            self._warned.add((name, kind))
            self._warn(f"{printable(name)} {remark}")


def _past_limit(evals: list[Evaluation | None], limit: Limit) -> list[int]:
    """Return the indexes of the moves whose reported search went further than `limit` can explain."""
    if limit.depth:
        # Engines differ by one in how they count, and some give a huge depth for a proven result.
        deepest = limit.depth + 1
        return [
            ply for ply, said in enumerate(evals) if said and (said.depth or 0) > deepest and not said.mate
        ]
    most = 2 * limit.nodes + _SPARE_NODES if limit.nodes else math.inf
    return [ply for ply, said in enumerate(evals) if said and (said.nodes or 0) > most]
