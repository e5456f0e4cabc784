"""Monte Carlo tree search."""

import gc

from arena.sdk import serve
from arena_engines.plain_mcts import choose

if __name__ == "__main__":
    # The tree has no cycles, and a collection of a large one could overrun the clock.
    gc.disable()
    serve(choose, name="mcts", author="connect4-arena")
