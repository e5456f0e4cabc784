"""The two ways in which a game can go wrong."""


class EngineFaultError(Exception):
    """The engine's own fault, for which it forfeits. `end` is one of `arena.model.FORFEITS`."""

    def __init__(self, end: str, detail: str) -> None:
        super().__init__(detail)
        self.end = end
        self.detail = detail


class HostFaultError(Exception):
    """The machine's fault. The game is void."""
