"""The `random` engine, which plays any legal move."""

from arena.sdk import State, Turn, serve


def choose(state: State, turn: Turn) -> str:
    return turn.rng.choice(state.legal_moves())


if __name__ == "__main__":
    serve(choose, name="random", author="connect4-arena")
