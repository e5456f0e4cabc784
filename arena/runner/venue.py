"""Where one sitting's games are played."""

from pathlib import Path

from msgspec import Struct

from arena.backends.base import Backend
from arena.backends.local import LocalBackend
from arena.model import Setup, Tournament
from arena.process.machine import usable_cores
from arena.process.sandbox import require_sandbox
from arena.text import counted


class Venue(Struct, frozen=True):
    """No part of a run: it may differ when the run is resumed."""

    jobs: int | None = None

    def open(self, tournament: Tournament, folder: Path) -> Backend:
        if tournament.conditions.sandbox:
            require_sandbox()
        setup = Setup(tournament.engines, tournament.conditions, private=(str(folder.resolve()),))
        return LocalBackend(setup, self.jobs or usable_cores())

    def warning(self, tournament: Tournament) -> str | None:
        """What is unfair about playing the run here."""
        cores = usable_cores()
        if (self.jobs or 0) <= cores or not any(engine.limit.timed for engine in tournament.engines):
            return None
        return (
            f"{self.jobs} games at once on {counted(cores, 'core')} leave the engines less time than their "
            "clocks say, and games may be void. Lower --jobs, or use --depth or --nodes."
        )
