"""The protocols that engines speak. Each has a file of its own and is a subclass of `Protocol`."""

from arena.protocols.adapted import Adapted
from arena.protocols.base import Protocol, RefusalError
from arena.protocols.codingame import CodinGame
from arena.protocols.four_in_a_row import Riddles, TheAIGames
from arena.protocols.kaggle import Kaggle
from arena.protocols.pons import Pons
from arena.protocols.uci import Uci
from arena.protocols.ugi import NOTATIONS, Ugi

PROTOCOLS: dict[str, type[Protocol]] = {
    "ugi": Ugi,
    "uci": Uci,
    "kaggle": Kaggle,
    "codingame": CodinGame,
    "theaigames": TheAIGames,
    "riddles": Riddles,
    "pons": Pons,
    "adapter": Adapted,
}
ADAPTED = "adapter"
"""The name of the protocol for a bot that is a function or a class, and is called through an adapter."""
NATIVE = "ugi"
"""The name of the protocol that the bundled engines speak."""

__all__ = ["ADAPTED", "NATIVE", "NOTATIONS", "PROTOCOLS", "Protocol", "RefusalError"]
