"""This module chooses where games are played, and how many a worker gets at once. Neither is stored."""

from collections.abc import Sequence
from importlib.util import find_spec
from time import monotonic

from msgspec import structs

from arena.backends.base import Backend
from arena.backends.cluster import LOCAL_CLUSTER
from arena.backends.local import LocalBackend
from arena.competitions.open_run import OpenRun
from arena.errors import InputError, missing_extra
from arena.model import Engine
from arena.model.kinds import Contest
from arena.process.machine import usable_cores
from arena.referee.lineup import MOST_LIVE_ENGINES
from arena.settings.options import Settings
from arena.text import counted

_SECONDS_A_BLOCK = 0.4
"""A block lasts long enough that handing it out costs nothing, yet leaves a stopped run balanced."""
_MOST_GAMES = 2000
_GAMES_TO_REPAY_A_START = 10


class BlockSize:
    """This works out how many rounds go into a block, from the measured pace of the games."""

    def __init__(self, engines: int, games_per_round: int) -> None:
        self._games_per_round = games_per_round
        self.engines_come_and_go = engines > MOST_LIVE_ENGINES
        self._fewest_games = _GAMES_TO_REPAY_A_START if self.engines_come_and_go else 1
        self._since = monotonic()
        self._finished = 0
        self._games_a_second = 0.0

    def count(self, finished: int) -> None:
        self._finished += finished
        elapsed = monotonic() - self._since
        if self._finished and elapsed > _SECONDS_A_BLOCK / 4:
            self._games_a_second = (self._games_a_second + self._finished / elapsed) / 2
            self._since, self._finished = monotonic(), 0

    def rounds(self, slots: int, tables: int, rounds_left: int) -> int:
        games = min(max(self._games_a_second * _SECONDS_A_BLOCK / slots, self._fewest_games), _MOST_GAMES)
        # Near the end, blocks shrink so that no worker is left to finish alone.
        fair_share = tables * rounds_left // (2 * slots)
        return max(min(int(-(-games // self._games_per_round)), fair_share), 1)


def require_backend(settings: Settings) -> None:
    if settings.cluster and not find_spec("distributed"):
        raise InputError(missing_extra("--cluster", "Dask", "cluster"))


def open_backend(settings: Settings, run: OpenRun) -> Backend:
    conditions, pace = run.tournament.conditions, (settings.pace or 0) / 1000 if run.spectator else None
    if isinstance(run.tournament.kind, Contest):
        conditions = structs.replace(conditions, logs="submissions")
    if not settings.cluster:
        return LocalBackend(conditions, settings.jobs or usable_cores(), pace)
    from arena.backends.cluster.backend import ClusterBackend

    return ClusterBackend(conditions, run.tournament.playing, settings.cluster, settings.jobs, run.say, pace)


def leaves_a_core(settings: Settings) -> bool:
    """Return whether a core of this machine stays free while as many games as possible are played."""
    return settings.cluster not in (None, LOCAL_CLUSTER) or 0 < (settings.jobs or 0) < usable_cores()


def crowding(settings: Settings, engines: Sequence[Engine]) -> str:
    """Return a warning if timed engines are to play more games at once than there are cores, or else ""."""
    cores, local = usable_cores(), settings.cluster in (None, LOCAL_CLUSTER)
    if not local or (settings.jobs or 0) <= cores or not any(engine.limit.timed for engine in engines):
        return ""
    return (
        f"{settings.jobs} games at once on {counted(cores, 'core')} leave the engines less time than their "
        "clocks say, and games may be void. Lower --jobs, or use --depth or --nodes."
    )
