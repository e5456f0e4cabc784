"""The protocols that engines speak: one file each, behind `Protocol`."""

from arena.protocols.base import Protocol, RefusalError
from arena.protocols.uci import Uci
from arena.protocols.ugi import Ugi

PROTOCOLS: dict[str, type[Protocol]] = {"ugi": Ugi, "uci": Uci}

__all__ = ["PROTOCOLS", "Protocol", "RefusalError"]
