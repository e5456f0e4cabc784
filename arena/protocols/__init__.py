"""The protocols that engines speak: one file each, behind `Protocol`."""

from arena.protocols.base import Protocol, RefusalError
from arena.protocols.codingame import CodinGame
from arena.protocols.kaggle import Kaggle
from arena.protocols.pons import Pons
from arena.protocols.riddles import Riddles
from arena.protocols.theaigames import TheAIGames
from arena.protocols.uci import Uci
from arena.protocols.ugi import Ugi

PROTOCOLS: dict[str, type[Protocol]] = {
    "ugi": Ugi,
    "uci": Uci,
    "kaggle": Kaggle,
    "codingame": CodinGame,
    "theaigames": TheAIGames,
    "riddles": Riddles,
    "pons": Pons,
}
NOTATIONS = ("letters", "digits0", "digits1")
"""The ways in which a UGI engine may write columns."""

__all__ = ["NOTATIONS", "PROTOCOLS", "Protocol", "RefusalError"]
