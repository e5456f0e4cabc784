"""The `halfgreedy` engine, which tosses a coin for each move to play as `greedy` or as `random`."""

from arena.sdk import State, Turn, serve
from arena_engines import greedy, random
from arena_engines.heuristics import heuristic_for


def choose(state: State, turn: Turn) -> str:
    return greedy.choose(state, turn) if turn.rng.random() < 0.5 else random.choose(state, turn)


if __name__ == "__main__":
    serve(choose, name="halfgreedy", author="connect4-arena", new_game=heuristic_for)
