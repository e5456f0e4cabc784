"""The rules of the games. They need only the standard library, so that they run under a bot's own Python."""

from arena.games.base import Game, IllegalMoveError, State
from arena.games.connect4 import Connect4
from arena.games.grid import GridGame
from arena.games.roundfour import RoundFour, RoundFourState
from arena.games.sequences import parse_moves, perft, position_in, replay
from arena.games.specs import GAMES, load_game

__all__ = [
    "GAMES",
    "Connect4",
    "Game",
    "GridGame",
    "IllegalMoveError",
    "RoundFour",
    "RoundFourState",
    "State",
    "load_game",
    "parse_moves",
    "perft",
    "position_in",
    "replay",
]
