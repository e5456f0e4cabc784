"""Where one sitting's games are played."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from arena.backends.base import Backend
from arena.backends.cluster import LOCAL_CLUSTER
from arena.backends.local import LocalBackend
from arena.errors import InputError
from arena.model import Setup, Tournament
from arena.process.machine import usable_cores
from arena.process.sandbox import require_sandbox
from arena.text import counted


class Venue(Struct, frozen=True):
    """No part of a run: it may differ when the run is resumed."""

    jobs: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.cluster and not find_spec("distributed"):
            raise InputError('--cluster needs Dask. In the arena\'s checkout, run: pip install ".[cluster]"')

    @property
    def options(self) -> list[str]:
        """What a command needs in order to play in the same place."""
        return ["--cluster", self.cluster] if self.cluster else []

    def open(self, tournament: Tournament, folder: Path, say: Callable[[str], None]) -> Backend:
        setup = Setup(tournament.engines, tournament.conditions, private=(str(folder.resolve()),))
        if self.cluster:
            from arena.backends.cluster.backend import ClusterBackend

            return ClusterBackend(setup, self.cluster, self.jobs, say)
        if tournament.conditions.sandbox:
            require_sandbox()
        return LocalBackend(setup, self.jobs or usable_cores())

    def warning(self, tournament: Tournament) -> str | None:
        """What is unfair about playing the run here."""
        if self.cluster not in (None, LOCAL_CLUSTER):
            return None
        cores = usable_cores()
        if (self.jobs or 0) <= cores or not any(engine.limit.timed for engine in tournament.engines):
            return None
        return (
            f"{self.jobs} games at once on {counted(cores, 'core')} leave the engines less time than their "
            "clocks say, and games may be void. Lower --jobs, or use --depth or --nodes."
        )
