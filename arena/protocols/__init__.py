"""The protocols that engines speak: one file each, behind `Protocol`."""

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
NATIVE = "ugi"
"""What the bundled engines speak."""

__all__ = ["ADAPTED", "NATIVE", "NOTATIONS", "PROTOCOLS", "Protocol", "RefusalError"]
