"""The kit for writing a bot in Python: pass `serve` a function that chooses a move.

    from arena.sdk import serve

    serve(lambda state: state.legal_moves()[0])

The function gets the position as a `State` and, if it takes a second argument, the limits as a `Turn`. The
package also has all that a game of your own is made from, starting with `Game` and `BoardState`. It needs
only the standard library, so that it runs under the bot's own Python.
"""

import os
import sys

# A bot's folder comes first on the path, and bots are often called random.py. So the standard library is put
# first while the SDK is imported.
_path = sys.path[:]
sys.path.sort(key=lambda entry: not entry.startswith(os.path.dirname(os.__file__)) or "-packages" in entry)
try:
    from arena.games import Connect4, Game, GridGame, IllegalMoveError, State
    from arena.games.base import Description
    from arena.games.board import BoardState
    from arena.games.connect4 import Connect4State
    from arena.games.discs import DiscState, note_position
    from arena.games.options import Flag, Number, Subset
    from arena.games.popout import PopOut, PopOutState
    from arena.games.specs import load_game_or_file as load_game
    from arena.sdk.options import Choice, Real, Spin
    from arena.sdk.server import serve
    from arena.sdk.turn import Turn, UnavailableError
finally:
    sys.path[:] = _path

__all__ = [
    "BoardState",
    "Choice",
    "Connect4",
    "Connect4State",
    "Description",
    "DiscState",
    "Flag",
    "Game",
    "GridGame",
    "IllegalMoveError",
    "Number",
    "PopOut",
    "PopOutState",
    "Real",
    "Spin",
    "State",
    "Subset",
    "Turn",
    "UnavailableError",
    "load_game",
    "note_position",
    "serve",
]
