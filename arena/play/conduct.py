"""Noticing an engine that works while it is not its turn."""

from collections.abc import Iterable
from time import perf_counter

from arena.play.player import Player
from arena.process.load import Sample, demand, spent_between

_ENOUGH_WATCHING = 0.5
"""Seconds off its turn that a judgement rests on."""
_BUSY_SHARE = 0.6
_RUNNING_SHARE = 0.05
"""On a busy machine even the way back from an answer to the next read can mean a long wait for a core."""


class IdleWatch:
    """Measures the engines that wait during a rival's long move. Instant moves cost nothing."""

    def __init__(self) -> None:
        self.watching: list[tuple[Player, Sample]] = []
        self._since = 0.0
        self._totals: dict[str, tuple[float, float, float]] = {}

    def start(self, waiting: Iterable[Player]) -> None:
        self.watching = [(player, player.channel.meter.sample()) for player in waiting]
        self._since = perf_counter()

    def stop(self) -> list[str]:
        """The names of the engines that have now been seen to keep a core busy."""
        elapsed = perf_counter() - self._since
        busy = []
        for player, before in self.watching:
            name = player.engine.name
            watched, demanded, ran = self._totals.pop(name, (0.0, 0.0, 0.0))
            spent = spent_between(before, player.channel.meter.sample())
            watched += elapsed
            demanded += demand(spent)
            ran += sum(usage.running for usage in spent.values())
            if watched < _ENOUGH_WATCHING:
                self._totals[name] = (watched, demanded, ran)
            elif demanded > _BUSY_SHARE * watched and ran > _RUNNING_SHARE * watched:
                busy.append(name)
        self.watching = []
        return busy
