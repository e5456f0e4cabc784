"""The protocols that engines speak: one file each, behind `Protocol`."""

from arena.protocols.base import Protocol, RefusalError
from arena.protocols.ugi import Ugi

PROTOCOLS: dict[str, type[Protocol]] = {"ugi": Ugi}

__all__ = ["PROTOCOLS", "Protocol", "RefusalError"]
