"""The program `python -P -m arena_engines.llm`."""

from arena.sdk import serve
from arena_engines.llm.options import OPTIONS
from arena_engines.llm.player import Player

if __name__ == "__main__":
    player = Player()
    serve(player.choose, name="llm", author="connect4-arena", options=OPTIONS, load=player.load, service=True)
